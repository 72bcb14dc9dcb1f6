/* locksim man: the man page, for `make install`. */
#include <stdio.h>

#include "sim/cli/help.h"

static enum exit_status print_man_page(int argc, char **argv, GError **error)
{
    (void)argc, (void)argv, (void)error;
    g_autofree char *page = help_man_page();
    fputs(page, stdout);
    return EXIT_AS_EXPECTED;
}

const struct command man_command = {
    .name = "man",
    .summary = "Print the man page",
    .example = "locksim man | man -l -",
    .run = print_man_page,
};
