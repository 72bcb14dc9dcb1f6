/* Turns an earlier history's timings into limits for this run. */
#pragma once

#include "sim/search/result.h"

#define DEFAULT_TOLERANCE 0.10

/* The earlier result of the same name, engine and speed that ran some seed, or NULL. Among several,
 * the one from the same file comes first. */
const struct result *baseline_match(const struct results *earlier,
                                    const struct history_entry *entry);

/* Fills in at most LIMIT_KIND_COUNT figures, and returns their number. `tolerance` is the fraction
 * by which each may get worse. */
int baseline_figures(const struct result *earlier, double tolerance,
                     struct baseline_figure *figures);
