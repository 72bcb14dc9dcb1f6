/* locksim completion: a script for the user's shell. */
#include <stdio.h>

#include "sim/cli/help.h"

static enum exit_status print_completion(int argc, char **argv, GError **error)
{
    (void)argc;
    g_autofree char *script = help_completion(argv[1]);
    if (script == NULL) {
        error_set(error, ERROR_INPUT, "there is completion for bash, zsh and fish, not for '%s'",
                  argv[1]);
        return EXIT_INCONCLUSIVE;
    }
    fputs(script, stdout);
    return EXIT_AS_EXPECTED;
}

const struct command completion_command = {
    .name = "completion",
    .rank = 120,
    .arguments = "bash|zsh|fish",
    .summary = "Print a script that completes commands and options",
    .example = "source <(locksim completion bash)",
    .run = print_completion,
};
