/* The stories and plots of one scenario's page, taken from its history. */
#pragma once

#include "reports/charts/charts.h"
#include "reports/story/story.h"

/* A timeline, and the saw-tooth over the same time. */
struct scene {
    struct plot *timeline;
    struct plot *lease;
};

/* A plot is NULL where there is nothing to show. */
struct gallery {
    const struct result *result;
    GPtrArray *plots; /* owns them all */
    GPtrArray *stories;
    struct scene *zooms; /* one for each story */
    /* Of the result's telling seed. */
    struct scene whole_run;
    struct scene close_up;
    struct plot *throughput;
    struct plot *fairness;
    /* Of all seeds. */
    struct plot *histograms[TIMING_COUNT];
};

/* The plots are yet to be drawn. The result must outlive the gallery. */
struct gallery *gallery_new(struct history *history, int index, const struct result *result,
                            GError **error);
void gallery_free(struct gallery *gallery);
