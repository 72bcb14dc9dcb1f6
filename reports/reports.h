/* Everything that a user reads about a run. `results` are those of the history, in the order of its
 * entries. The caller frees each text. */
#pragma once

#include "sim/search/result.h"

/* The verdict of each scenario with its reasons, and of the whole, for a terminal. */
char *verdict_table(const struct results *results, bool colour);

/* The story of the first unexpected violation of results->of[index], with the usual remedy. It is
 * empty if there is no such violation; NULL is an error. */
char *first_story(struct history *history, const struct results *results, int index, bool colour,
                  GError **error);

/* Writes junit.xml and summary.md. */
bool ci_files_write(struct history *history, const struct results *results, const char *folder,
                    GError **error);

/* Writes report.html, with plots and their data in plots/. If gnuplot is missing or fails, the
 * report is written without plots, and *warning says why; the caller frees it. */
bool report_write(struct history *history, const struct results *results, const char *folder,
                  char **warning, GError **error);
