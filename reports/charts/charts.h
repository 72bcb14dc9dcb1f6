/* The report's charts. Those of one run take its events one at a time, and keep no more than their
 * pixels can show. */
#pragma once

#include "reports/charts/plot.h"
#include "sim/search/result.h"

/* The part of a run that a chart shows. */
struct view {
    const struct scenario *scenario;
    const struct run_record *record; /* read only while the chart is made */
    struct range window_us;
    int lock;                      /* the one whose key is followed */
    bool all_locks;                /* a timeline follows the others too */
    const struct violation *focus; /* what a zoomed view is about, or NULL */
    const char *name;              /* of the chart's files */
    const char *title;
};

/* Gives a plot the frame that all of a scenario's share, so that they line up in a page. */
void plot_frame(struct plot *plot, const struct view *view, int height_px);
/* A row that names a lane, left of the frame. */
void plot_lane_label(struct plot *plot, const char *label, int lane);

/* The first member of each chart. */
struct chart {
    void (*take)(struct chart *chart, const struct event *event);
    /* Frees the chart. */
    struct plot *(*finish)(struct chart *chart);
};

/* A lane for each violated property, for Redis's view of the key, and for each client. */
struct chart *timeline_chart(const struct view *view);
/* The saw-tooth of the time that the key has left. */
struct chart *lease_chart(const struct view *view);
/* Holds per second, with the faults shaded. */
struct chart *throughput_chart(const struct view *view);
/* Holds and waiting, client by client. */
struct chart *fairness_chart(const struct view *view);

/* A histogram of a timing that has samples, with its percentiles and limits. */
struct plot *histogram_plot(const struct result *result, enum timing timing, const char *name);

/* The least of 1, 2, 5, 10, 20... that is at least this. */
int64_t round_step(int64_t least);
