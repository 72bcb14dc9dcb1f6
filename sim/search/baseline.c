#include "sim/search/baseline.h"

#include <math.h>
#include <string.h>

const struct result *baseline_match(const struct results *earlier,
                                    const struct history_entry *entry)
{
    const struct result *match = NULL;
    for (const struct result *result = earlier->of; result < earlier->of + earlier->count;
         result++) {
        const struct scenario *scenario = result->entry.scenario;
        if (result->seeds > 0 && strcmp(scenario->name, entry->scenario->name) == 0 &&
            strcmp(result->entry.engine, entry->engine) == 0 &&
            scenario->speed == entry->scenario->speed &&
            (match == NULL || strcmp(scenario->path, entry->scenario->path) == 0)) {
            match = result;
        }
    }
    return match;
}

/* A maximum is one sample, which any change to the order of events replaces. */
static bool is_compared(const struct limit_kind *kind)
{
    return kind->source != FIGURE_PERCENTILE || kind->percent != 100;
}

int baseline_figures(const struct result *earlier, double tolerance,
                     struct baseline_figure *figures)
{
    int count = 0;
    for (const struct limit_kind *kind = limit_kinds; kind < limit_kinds + LIMIT_KIND_COUNT;
         kind++) {
        int64_t measured = limit_measure(kind, &earlier->timings);
        if (measured == NO_VALUE || !is_compared(kind)) {
            continue;
        }
        bool is_time = kind->source == FIGURE_PERCENTILE;
        double figure =
            is_time ? (double)measured
                    : ceil((double)measured * BASELINE_COUNT_SEEDS / (double)earlier->seeds);
        double slack = figure * tolerance + (is_time ? (double)earlier->uncertainty_us : 0);
        double bound = kind->at_least ? MAX(figure - slack, 0) : MIN(figure + slack, FOREVER);
        figures[count++] = (struct baseline_figure){kind, llround(figure), llround(bound)};
    }
    return count;
}
