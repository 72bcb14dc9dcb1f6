/* Help, the man page and shell completion, all made from the commands' descriptions. The caller
 * frees each text. */
#pragma once

#include "sim/cli/command.h"

/* A command's own options and then the shared ones, ending in an empty entry. */
GArray *command_options(const struct command *command);

char *help_overview(void);
char *help_for(const struct command *command);
char *help_man_page(void);
/* NULL unless the shell is bash, zsh or fish. */
char *help_completion(const char *shell);
