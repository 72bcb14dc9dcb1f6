/* Finds the command, parses its options, and turns its outcome into an exit status. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/help.h"
#include "sim/cli/terminal.h"
#include "sim/scenario/names.h"

#define X(name) extern const struct command name##_command;
COMMANDS
#undef X

static int by_rank(const void *left, const void *right)
{
    return (*(const struct command *const *)left)->rank -
           (*(const struct command *const *)right)->rank;
}

const struct command *const *all_commands(void)
{
#define X(name) &name##_command,
    static const struct command *commands[] = {COMMANDS NULL};
#undef X
    qsort((void *)commands, G_N_ELEMENTS(commands) - 1, sizeof(void *), by_rank);
    return commands;
}

static void refuse_unknown(const char *what, const char *typed, GPtrArray *names, const char *help,
                           GError **error)
{
    g_ptr_array_add(names, NULL);
    const char *meant = nearest_name(typed, (const char *const *)names->pdata);
    if (meant != NULL) {
        error_set(error, ERROR_INPUT, "unknown %s '%s'; did you mean '%s'?", what, typed, meant);
    }
    error_set(error, ERROR_INPUT, "unknown %s '%s'; see `%s --help`", what, typed, help);
}

static const struct command *find_command(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct command *const *command = all_commands(); *command != NULL; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        g_ptr_array_add(names, (char *)(*command)->name);
    }
    refuse_unknown("command", name, names, "locksim", error);
    return NULL;
}

/* Refuses whatever still looks like an option, and takes out the "--" that ends them. */
static bool sift_arguments(const struct command *command, GArray *options, int *argc, char **argv,
                           GError **error)
{
    for (int i = 1; i < *argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            memmove((void *)&argv[i], (void *)&argv[i + 1], ((*argc)-- - i) * sizeof *argv);
            break;
        }
        if (argv[i][0] == '-' && argv[i][1] != '\0') {
            g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
            for (guint j = 0; j < options->len; j++) {
                const char *name = g_array_index(options, GOptionEntry, j).long_name;
                g_ptr_array_add(names, g_strconcat("--", name, NULL));
            }
            g_autofree char *typed = g_strndup(argv[i], strcspn(argv[i], "="));
            g_autofree char *help = g_strconcat("locksim ", command->name, NULL);
            refuse_unknown("option", typed, names, help, error);
            return false;
        }
    }
    return true;
}

static bool count_arguments(const struct command *command, int given, char **arguments,
                            GError **error)
{
    g_auto(GStrv) words = g_strsplit(command->arguments != NULL ? command->arguments : "", " ", -1);
    int room = (int)g_strv_length(words);
    if (given < room && words[given][0] != '[') {
        return error_set(error, ERROR_INPUT, "%s needs %s; see `locksim %s --help`", command->name,
                         words[given], command->name);
    }
    if (given > room && (room == 0 || strstr(words[room - 1], "...") == NULL)) {
        return error_set(error, ERROR_INPUT, "unexpected argument '%s'; see `locksim %s --help`",
                         arguments[room], command->name);
    }
    return true;
}

/* Takes the text. */
static enum exit_status print(char *text)
{
    fputs(text, stdout);
    g_free(text);
    return EXIT_AS_EXPECTED;
}

static enum exit_status invoke(const struct command *command, int argc, char **argv, GError **error)
{
    gboolean wants_help = false;
    const GOptionEntry help[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "", NULL}, {0}};
    g_autoptr(GArray) options = command_options(command);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, (const GOptionEntry *)options->data, NULL);
    g_option_context_add_main_entries(context, help, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error)) {
        (*error)->code = ERROR_INPUT;
        return EXIT_INCONCLUSIVE;
    }
    if (wants_help) {
        return print(help_for(command));
    }
    return sift_arguments(command, options, &argc, argv, error) &&
                   count_arguments(command, argc - 1, argv + 1, error)
               ? command->run(argc, argv, error)
               : EXIT_INCONCLUSIVE;
}

static enum exit_status dispatch(int argc, char **argv, GError **error)
{
    static const char *const asks_help[] = {"--help", "-h", "help", NULL};
    if (strcmp(argv[0], "--version") == 0) {
        return print(g_strdup("locksim " LOCKSIM_VERSION "\n"));
    }
    bool wants_help = g_strv_contains(asks_help, argv[0]);
    if (wants_help && argc == 1) {
        return print(help_overview());
    }
    const struct command *command = find_command(argv[wants_help], error);
    if (command == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    return wants_help ? print(help_for(command)) : invoke(command, argc, argv, error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        g_autofree char *overview = help_overview();
        fputs(overview, stderr);
        return ERROR_INPUT;
    }
    /* A command that is printed for replay then starts as this one did. */
    g_set_prgname(argv[0]);
    /* A limit on file size is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    /* Whoever started us may have ignored it, and children could then not be waited for. */
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(GError) error = NULL;
    enum exit_status status = dispatch(argc - 1, argv + 1, &error);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&error, ERROR_RUN, "cannot write to standard output: %s", g_strerror(errno));
    }
    if (error != NULL) {
        terminal_complain("%s", error->message);
        return error->code == ERROR_INPUT ? ERROR_INPUT : ERROR_RUN;
    }
    return status;
}
