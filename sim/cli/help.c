#include "sim/cli/help.h"

#include <string.h>

#include "sim/cli/options.h"

#define PURPOSE "test whether a Redis lock survives pauses, crashes and partitions"
#define EXIT_STATUSES                                                                              \
    "0 as expected, 1 not as expected, 2 bad usage or input, 3 could not run or inconclusive."

/* Ranks ascend, so the hidden commands come first. */
static const struct command *const *listed_commands(void)
{
    const struct command *const *command = all_commands();
    while ((*command)->rank == 0) {
        command++;
    }
    return command;
}

static const GOptionEntry *first_of(const GArray *options)
{
    return (const GOptionEntry *)options->data;
}

GArray *command_options(const struct command *command)
{
    GArray *options = g_array_new(true, false, sizeof(GOptionEntry));
    for (const GOptionEntry *own = command->options; own != NULL && own->long_name != NULL; own++) {
        g_array_append_vals(options, own, 1);
    }
    for (int bit = 0; shared_options[bit].long_name != NULL; bit++) {
        if (command->shared_options >> bit & 1) {
            g_array_append_vals(options, &shared_options[bit], 1);
        }
    }
    return options;
}

static char *usage_of(const struct command *command)
{
    return g_strjoin(" ", command->name, command->arguments, NULL);
}

static char *spelling_of(const GOptionEntry *option)
{
    char letter[] = {'-', option->short_name, ',', ' ', '\0'};
    return g_strconcat(option->short_name != '\0' ? letter : "", "--", option->long_name,
                       option->arg_description != NULL ? " " : NULL, option->arg_description, NULL);
}

char *help_overview(void)
{
    GString *text = g_string_new("locksim: " PURPOSE "\n\nUsage: locksim COMMAND [OPTION...]\n\n");
    for (const struct command *const *next = listed_commands(); *next != NULL; next++) {
        const struct command *command = *next;
        g_string_append_printf(text, "  %-11s %s\n", command->name, command->summary);
    }
    g_string_append(text, "\nExample:\n  locksim init\n  locksim run .\n\n"
                          "`locksim COMMAND --help` describes a command; `locksim --version` gives "
                          "the version.\nExit status: " EXIT_STATUSES "\n");
    return g_string_free(text, false);
}

char *help_for(const struct command *command)
{
    g_autofree char *usage = usage_of(command);
    g_autoptr(GArray) options = command_options(command);
    GString *text = g_string_new("");
    g_string_printf(text, "Usage: locksim %s%s\n\n%s\n%s", usage,
                    options->len > 0 ? " [OPTION...]" : "", command->summary,
                    options->len > 0 ? "\nOptions:\n" : "");
    for (const GOptionEntry *option = first_of(options); option->long_name != NULL; option++) {
        g_autofree char *spelling = spelling_of(option);
        g_string_append_printf(text, "  %-24s %s\n", spelling, option->description);
    }
    if (command->example != NULL) {
        g_string_append(text, "\nExample:\n");
        g_auto(GStrv) lines = g_strsplit(command->example, "\n", -1);
        for (char **line = lines; *line != NULL && **line != '\0'; line++) {
            g_string_append_printf(text, "  %s\n", *line);
        }
    }
    return g_string_free(text, false);
}

static void append_roff(GString *page, const char *request, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    g_string_append_printf(page, "%s\\&%s\n", request, escaped->str);
}

static void append_man_section(GString *page, const struct command *command)
{
    g_autofree char *usage = usage_of(command);
    g_autoptr(GArray) options = command_options(command);
    append_roff(page, ".SS locksim ", usage);
    append_roff(page, "", command->summary);
    for (const GOptionEntry *option = first_of(options); option->long_name != NULL; option++) {
        g_autofree char *spelling = spelling_of(option);
        append_roff(page, ".TP\n.B ", spelling);
        append_roff(page, "", option->description);
    }
    append_roff(page, ".PP\nExample:\n.IP\n.EX\n", command->example);
    g_string_append(page, ".EE\n");
}

char *help_man_page(void)
{
    GString *page = g_string_new(
        ".TH LOCKSIM 1 \"\" \"locksim " LOCKSIM_VERSION "\"\n"
        ".SH NAME\nlocksim \\- " PURPOSE "\n"
        ".SH SYNOPSIS\n.B locksim\n.I COMMAND\n.RI [ OPTION ...]\n"
        ".SH DESCRIPTION\n"
        "Runs scenario files against a private, unmodified redis\\-server, in virtual or real "
        "time.\nEvery run is recorded in an SQLite history and checked for safety and timing.\n"
        ".SH COMMANDS\n");
    for (const struct command *const *next = listed_commands(); *next != NULL; next++) {
        append_man_section(page, *next);
    }
    g_string_append(page, ".SH EXIT STATUS\n" EXIT_STATUSES "\n"
                          ".SH ENVIRONMENT\n"
                          ".TP\n.B NO_COLOR\nTurns colour off.\n"
                          ".TP\n.B TMPDIR\nHolds the servers' files while they run.\n"
                          ".SH SEE ALSO\nThe manual in share/doc/locksim.\n");
    return g_string_free(page, false);
}

/* An option whose value is spelt "one|other" takes just those words. Else NULL. */
static char *choices_of(const GOptionEntry *option)
{
    const char *value = option->arg_description;
    return value != NULL && g_ascii_islower(value[0]) ? g_strdelimit(g_strdup(value), "|", ' ')
                                                      : NULL;
}

static void append_bash_cases(GString *script, const struct command *command)
{
    g_autoptr(GArray) options = command_options(command);
    g_autoptr(GString) names = g_string_new("--help");
    for (const GOptionEntry *option = first_of(options); option->long_name != NULL; option++) {
        g_autofree char *choices = choices_of(option);
        g_string_append_printf(names, " --%s", option->long_name);
        if (choices != NULL) {
            g_string_append_printf(script, "    %s,--%s,*) words='%s' ;;\n", command->name,
                                   option->long_name, choices);
        }
    }
    g_string_append_printf(script, "    %s,*,-*) words='%s' ;;\n", command->name, names->str);
}

static void append_bash(GString *script)
{
    g_string_append(script, "_locksim() {\n"
                            "    local typed=${COMP_WORDS[COMP_CWORD]} words=\n"
                            "    case ${COMP_WORDS[1]},${COMP_WORDS[COMP_CWORD-1]},$typed in\n");
    g_autoptr(GString) names = g_string_new("--help --version");
    for (const struct command *const *next = listed_commands(); *next != NULL; next++) {
        const struct command *command = *next;
        append_bash_cases(script, command);
        g_string_append_printf(names, " %s", command->name);
    }
    g_string_append_printf(script,
                           "    esac\n"
                           "    [ \"$COMP_CWORD\" = 1 ] && words='%s'\n"
                           "    COMPREPLY=($(compgen -W \"$words\" -- \"$typed\"))\n"
                           "}\n"
                           "complete -o default -F _locksim locksim\n",
                           names->str);
}

static void append_zsh(GString *script)
{
    g_string_append(script,
                    "#compdef locksim\nif (( CURRENT == 2 )); then\n    local -a names=(\n");
    for (const struct command *const *next = listed_commands(); *next != NULL; next++) {
        const struct command *command = *next;
        g_autofree char *summary = g_shell_quote(command->summary);
        g_string_append_printf(script, "        %s:%s\n", command->name, summary);
    }
    g_string_append(script, "    )\n    _describe command names\n    return\nfi\n"
                            "shift words\n(( CURRENT-- ))\ncase $words[1] in\n");
    for (const struct command *const *next = listed_commands(); *next != NULL; next++) {
        const struct command *command = *next;
        g_autoptr(GArray) options = command_options(command);
        g_string_append_printf(script, "%s) _arguments --help", command->name);
        for (const GOptionEntry *option = first_of(options); option->long_name != NULL; option++) {
            g_autofree char *choices = choices_of(option);
            g_autofree char *action = choices ? g_strdup_printf(":value:(%s)", choices)
                                              : g_strdup(option->arg ? ":value:_files" : "");
            g_autofree char *spec =
                g_strdup_printf("*--%s[%s]%s", option->long_name, option->description, action);
            g_autofree char *quoted = g_shell_quote(spec);
            g_string_append_printf(script, " \\\n    %s", quoted);
        }
        g_string_append(script, " '*:file:_files' ;;\n");
    }
    g_string_append(script, "esac\n");
}

static void append_fish(GString *script)
{
    for (const struct command *const *next = listed_commands(); *next != NULL; next++) {
        const struct command *command = *next;
        g_autofree char *summary = g_shell_quote(command->summary);
        g_autoptr(GArray) options = command_options(command);
        g_string_append_printf(script,
                               "complete -c locksim -n __fish_use_subcommand -fa %s -d %s\n",
                               command->name, summary);
        for (const GOptionEntry *option = first_of(options); option->long_name != NULL; option++) {
            g_autofree char *description = g_shell_quote(option->description);
            g_autofree char *choices = choices_of(option);
            g_string_append_printf(
                script, "complete -c locksim -n '__fish_seen_subcommand_from %s' -l %s -d %s%s",
                command->name, option->long_name, description, option->arg ? " -r" : "");
            g_string_append_printf(script, choices ? " -fa '%s'\n" : "%s\n",
                                   choices ? choices : "");
        }
    }
}

char *help_completion(const char *shell)
{
    g_autoptr(GString) script = g_string_new("");
    if (strcmp(shell, "bash") == 0) {
        append_bash(script);
    } else if (strcmp(shell, "zsh") == 0) {
        append_zsh(script);
    } else if (strcmp(shell, "fish") == 0) {
        append_fish(script);
    }
    return script->len > 0 ? g_strdup(script->str) : NULL;
}
