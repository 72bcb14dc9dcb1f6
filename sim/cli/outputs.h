/* The folder of results, and what is printed about them. */
#pragma once

#include "sim/cli/command.h"
#include "sim/search/result.h"

/* Makes the folder that was asked for, or with NULL a new one under locksim-out/ that `latest`
 * then leads to. It refuses a folder with a history unless forced. The caller frees the path. */
char *outputs_folder(const char *asked, bool force, GError **error);
/* Deletes earlier results, so that none can be taken for the new ones. */
void outputs_clear(const char *folder, bool force);

/* Prints the verdicts, and the story of the first failure if there is a history. */
void outputs_print(struct history *history, const struct results *results);

/* Writes summary.json, junit.xml, summary.md and, if wanted, report.html, and prints the verdicts
 * and where to find the rest. */
bool outputs_write(const char *folder, const struct results *results, bool with_report,
                   GError **error);

/* The exit status of a command that has these results, and perhaps an error. An error that is not
 * to decide the status is printed and cleared. */
enum exit_status outputs_status(const struct results *results, GError **error);
