#include "sim/timing/limits.h"

#include <string.h>

#define PERCENTILES(name, timing)                                                                  \
    {name "-p50", FIGURE_PERCENTILE, timing, 50, false},                                           \
        {name "-p99", FIGURE_PERCENTILE, timing, 99, false},                                       \
    {                                                                                              \
        name "-max", FIGURE_PERCENTILE, timing, 100, false                                         \
    }

const struct limit_kind limit_kinds[LIMIT_KIND_COUNT] = {
    PERCENTILES("wait", TIMING_WAIT),
    PERCENTILES("hold", TIMING_HOLD),
    PERCENTILES("hand-over", TIMING_HAND_OVER),
    PERCENTILES("renewal", TIMING_RENEWAL),
    PERCENTILES("takeover", TIMING_TAKEOVER),
    PERCENTILES("notice", TIMING_NOTICE),
    {"min-lease-left", FIGURE_PERCENTILE, TIMING_LEASE_LEFT, 0, true},
    {.name = "lost-holds", .source = FIGURE_LOST_HOLDS},
    {.name = "failed-releases", .source = FIGURE_FAILED_RELEASES},
};

const struct limit_kind *limit_kind_find(const char *name)
{
    for (int i = 0; i < LIMIT_KIND_COUNT; i++) {
        if (strcmp(limit_kinds[i].name, name) == 0) {
            return &limit_kinds[i];
        }
    }
    return NULL;
}

int64_t limit_measure(const struct limit_kind *kind, const struct timings *timings)
{
    switch (kind->source) {
    case FIGURE_LOST_HOLDS:
        return timings->lost_holds;
    case FIGURE_FAILED_RELEASES:
        return timings->failed_releases;
    default:
        return distribution_percentile(&timings->of[kind->timing], kind->percent);
    }
}

bool limit_allows(const struct limit_kind *kind, int64_t bound, int64_t measured)
{
    return kind->at_least ? measured >= bound : measured <= bound;
}
