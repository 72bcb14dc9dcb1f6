/* A locksim command. Each is one file, sim/cli/commands/NAME.c, which defines NAME_command; the
 * Makefile lists them for main.c. */
#pragma once

#include "sim/base/error.h"

enum exit_status { EXIT_AS_EXPECTED = 0, EXIT_NOT_AS_EXPECTED = 1, EXIT_INCONCLUSIVE = 3 };

struct command {
    const char *name;
    int rank;              /* its place in the help; 0 hides it */
    const char *arguments; /* such as "FILE|DIR..." */
    const char *summary;
    const char *example;
    /* argv[0] is the command's name. With *error set, its code is the exit status instead. */
    enum exit_status (*run)(int argc, char **argv, GError **error);
};
