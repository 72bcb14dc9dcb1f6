/* A locksim command. Each is one file, sim/cli/commands/NAME.c, which defines NAME_command; the
 * Makefile lists them for main.c. Parsing, --help, the man page and shell completion all come from
 * this one description. */
#pragma once

#include "sim/base/error.h"

enum exit_status { EXIT_AS_EXPECTED = 0, EXIT_NOT_AS_EXPECTED = 1, EXIT_INCONCLUSIVE = 3 };

struct command {
    const char *name;
    int rank; /* its place in the help; 0 hides it */
    /* Such as "FILE|DIR...", "HISTORY", "[DIR]" or NULL. Their number is checked against this:
     * a word in brackets may be left out, and one with "..." repeated. */
    const char *arguments;
    const char *summary;
    const char *example; /* whole command lines */
    /* Its own options, which point to static variables; or NULL. Take text as
     * G_OPTION_ARG_FILENAME, which no locale changes. */
    const GOptionEntry *options;
    unsigned shared_options; /* see sim/cli/options.h */
    /* argv[0] is the command's name, and the options are gone. With *error set, its code is the
     * exit status instead. */
    enum exit_status (*run)(int argc, char **argv, GError **error);
};

/* In order of rank, ending in NULL. Defined beside main(). */
const struct command *const *all_commands(void);
