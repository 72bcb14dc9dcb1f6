/* The tables and phrases that sum results up, shared by the terminal, the CI files and the pages.
 * The caller frees each. */
#pragma once

#include "reports/table.h"
#include "sim/scenario/duration.h"
#include "sim/search/result.h"

enum tone verdict_tone(enum verdict verdict);
/* "pass", "FAIL" or "INCONCLUSIVE": what needs attention stands out without colour too. */
const char *verdict_word(enum verdict verdict);
/* "1 of 3 scenarios failed" */
char *results_headline(const struct results *results);
/* The command that replays the result's first unexpected violation; NULL if it has none. */
char *failure_replay_command(const struct result *result);
int64_t faults_fired(const struct result *result);
struct duration_text simulated_text(double simulated_s);

/* One row for each result, in order. */
struct table *overview_table(const struct results *results);
/* One row for each property that was violated or was expected to be, linked to #PROPERTY. */
struct table *violations_table(const struct result *result);
struct table *limits_table(const struct result *result);
/* The percentiles of each timing that has samples. */
struct table *timings_table(const struct result *result);
struct table *faults_table(const struct result *result);
