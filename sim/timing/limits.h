/* The figures that `expect.limits` can bound, and that a baseline compares. */
#pragma once

#include "sim/timing/timings.h"

enum figure_source { FIGURE_PERCENTILE, FIGURE_LOST_HOLDS, FIGURE_FAILED_RELEASES };

struct limit_kind {
    const char *name;          /* such as "wait-p99" */
    enum figure_source source; /* FIGURE_PERCENTILE is a duration; the others are counts */
    enum timing timing;
    int percent;
    bool at_least; /* the bound is a floor, so less is worse */
};

enum { LIMIT_KIND_COUNT = 21 };
extern const struct limit_kind limit_kinds[LIMIT_KIND_COUNT];

/* NULL for an unknown name. */
const struct limit_kind *limit_kind_find(const char *name);

/* Microseconds or a count; NO_VALUE if there are no samples. */
int64_t limit_measure(const struct limit_kind *kind, const struct timings *timings);
/* The bound itself is allowed. `measured` must have a value. */
bool limit_allows(const struct limit_kind *kind, int64_t bound, int64_t measured);
