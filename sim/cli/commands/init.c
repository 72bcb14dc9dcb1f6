/* locksim init: copies the starter scenario and lock, and never overwrites a file. */
#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "sim/base/paths.h"
#include "sim/cli/command.h"

static const char *const names[] = {"scenario.yaml", "lock.lua"};

static bool check_free(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    return g_lstat(path, &status) != 0 ||
           error_set(error, ERROR_INPUT, "cannot write %s: it exists already; name another folder",
                     path);
}

static bool copy(const char *folder, const char *name, GError **error)
{
    g_autofree char *starter = paths_shipped("scenarios/starter");
    g_autofree char *source = g_build_filename(starter, name, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(source, &text, NULL, &cause) ||
        !g_file_set_contents(path, text, -1, &cause)) {
        return error_set(error, ERROR_RUN, "cannot write %s: %s", path, cause->message);
    }
    return true;
}

static bool write_files(const char *folder, GError **error)
{
    if (!check_free(folder, names[0], error) || !check_free(folder, names[1], error)) {
        return false;
    }
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return error_set(error, ERROR_INPUT, "cannot make the folder %s: %s", folder,
                         g_strerror(errno));
    }
    return copy(folder, names[0], error) && copy(folder, names[1], error);
}

/* As it would be typed in a shell. */
static char *typed(const char *path)
{
    bool plain = path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-")] == '\0';
    return plain ? g_strdup(path) : g_shell_quote(path);
}

static void print_next_steps(const char *folder)
{
    g_autofree char *scenario_path = g_build_filename(folder, names[0], NULL);
    g_autofree char *lock_path = g_build_filename(folder, names[1], NULL);
    g_autofree char *gauntlet_path = paths_shipped("scenarios/gauntlet.yaml");
    g_autofree char *scenario = typed(scenario_path);
    g_autofree char *lock = typed(lock_path);
    g_autofree char *gauntlet = typed(gauntlet_path);
    printf("Wrote %s and %s. Put your lock in the second, then:\n\n"
           "  locksim run %s\n"
           "  locksim run %s --set lock.use=%s\n",
           scenario, lock, scenario, gauntlet, lock);
}

static enum exit_status run(int argc, char **argv, GError **error)
{
    if (write_files(argc > 1 ? argv[1] : ".", error)) {
        print_next_steps(argc > 1 ? argv[1] : "");
    }
    return EXIT_AS_EXPECTED;
}

const struct command init_command = {
    .name = "init",
    .rank = 90,
    .arguments = "[DIR]",
    .summary = "Write a starter scenario and Lua lock",
    .example = "locksim init my-lock\nlocksim run my-lock/scenario.yaml",
    .run = run,
};
