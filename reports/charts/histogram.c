/* One timing's samples in bins. The axis is logarithmic when they span orders of magnitude, and
 * then zero has a bin of its own. The script sees places from 0 to 1 on that axis. */
#include <math.h>

#include "reports/charts/charts.h"
#include "reports/text.h"
#include "sim/scenario/duration.h"

enum { BINS = 48, WIDTH_PX = 470, HEIGHT_PX = 250, ZERO_BINS = 5, MOST_LINEAR_RATIO = 100 };

struct axis {
    bool logarithmic;
    double low_us;
    double high_us;
    double start; /* the place of low_us */
    int64_t step_us;
};

static struct axis axis_for(const struct distribution *distribution, int64_t highest_us,
                            bool may_be_logarithmic)
{
    int64_t lowest_us = distribution->min_us;
    if (lowest_us == 0 && distribution->bucket_count > 1) {
        lowest_us = distribution->buckets[1].largest_us;
    }
    if (may_be_logarithmic && lowest_us > 0 && highest_us / lowest_us > MOST_LINEAR_RATIO) {
        return (struct axis){.logarithmic = true,
                             .low_us = pow(10, floor(log10((double)lowest_us))),
                             .high_us = (double)highest_us * 1.5,
                             .start = distribution->min_us == 0 ? (double)ZERO_BINS / BINS : 0};
    }
    highest_us = highest_us > 0 ? highest_us : MILLISECOND;
    return (struct axis){.high_us = (double)highest_us * 1.08,
                         .step_us = round_step(highest_us / 5)};
}

static double place_on(const struct axis *axis, double us)
{
    if (!axis->logarithmic) {
        return us / axis->high_us;
    }
    if (us < axis->low_us) {
        return 0;
    }
    return axis->start +
           (1 - axis->start) * log(us / axis->low_us) / log(axis->high_us / axis->low_us);
}

static void add_tick(struct plot *plot, const struct axis *axis, int64_t us)
{
    /* Whole seconds read better on an axis than 1m40s or 16m40s. */
    g_autofree char *seconds = g_strconcat(count_grouped(us / SECOND).text, "s", NULL);
    plot_row(plot,
             us == 0        ? "0"
             : us >= MINUTE ? seconds
                            : duration_exact(us).text,
             place_on(axis, (double)us));
}

static void add_ticks(struct plot *plot, const struct axis *axis)
{
    plot_series(plot, "axis");
    if (axis->logarithmic && axis->start > 0) {
        add_tick(plot, axis, 0);
    }
    int64_t factor = axis->high_us > 1e8 * axis->low_us ? 100 : 10;
    for (double us = axis->low_us; us <= axis->high_us;) {
        add_tick(plot, axis, (int64_t)us);
        us = axis->logarithmic ? us * (double)factor : us + (double)axis->step_us;
    }
}

static void add_bins(struct plot *plot, const struct axis *axis,
                     const struct distribution *distribution)
{
    struct {
        int64_t count;
        int64_t largest_us;
    } bins[BINS] = {{0}};
    for (size_t i = 0; i < distribution->bucket_count; i++) {
        const struct bucket *bucket = &distribution->buckets[i];
        int bin = MIN((int)(place_on(axis, (double)bucket->largest_us) * BINS), BINS - 1);
        bins[bin].count += bucket->count;
        bins[bin].largest_us = bucket->largest_us;
    }
    int64_t most = 0;
    plot_series(plot, "bin");
    for (int i = 0; i < BINS; i++) {
        if (bins[i].count > 0) {
            plot_row(plot, "", (i + 0.5) / BINS, seconds_of(bins[i].largest_us),
                     (double)bins[i].count);
            most = MAX(most, bins[i].count);
        }
    }
    plot_set(plot, "bins", BINS);
    plot_set(plot, "most", (double)most);
    plot_set(plot, "step", (double)round_step((most + 3) / 4));
}

static void add_mark(struct plot *plot, const struct axis *axis, const char *name, int64_t us)
{
    g_autofree char *label = g_strconcat(name, " ", duration_rounded(us).text, NULL);
    plot_row(plot, label, place_on(axis, (double)us), seconds_of(us));
}

/* The one to draw: a broken limit rather than one that is met. */
static const struct limit_result *limit_on(const struct result *result, enum timing timing)
{
    const struct limit_result *found = NULL;
    for (int i = 0; i < result->limit_count; i++) {
        const struct limit_result *limit = &result->limits[i];
        if (limit->kind->source == FIGURE_PERCENTILE && limit->kind->timing == timing &&
            (found == NULL || (found->met && !limit->met))) {
            found = limit;
        }
    }
    return found;
}

struct plot *histogram_plot(const struct result *result, enum timing timing, const char *name)
{
    const struct distribution *distribution = &result->timings.of[timing];
    const struct limit_result *limit = limit_on(result, timing);
    int64_t highest_us = distribution_percentile(distribution, 100);
    /* A limit far above every sample would squeeze them into one bin. */
    limit = limit != NULL && limit->bound / 4 <= highest_us ? limit : NULL;
    bool low_is_bad = timing == TIMING_LEASE_LEFT;
    struct axis axis =
        axis_for(distribution, MAX(highest_us, limit != NULL ? limit->bound : 0), !low_is_bad);

    struct plot *plot =
        plot_new("histogram", name, timing_kinds[timing].title, "place\tup_to_s\tsamples");
    plot_set(plot, "width", WIDTH_PX);
    plot_set(plot, "height", HEIGHT_PX);
    plot_set(plot, "logarithmic", axis.logarithmic);
    plot_set_text(plot, "caption", timing_kinds[timing].meaning);
    add_bins(plot, &axis, distribution);
    plot_series(plot, "mark");
    add_mark(plot, &axis, "p50", distribution_percentile(distribution, 50));
    add_mark(plot, &axis, low_is_bad ? "min" : "p99",
             distribution_percentile(distribution, low_is_bad ? 0 : 99));

    if (limit != NULL) {
        g_autofree char *label = g_strconcat(limit->kind->name, " limit", NULL);
        add_mark(plot, &axis, label, limit->bound);
    }
    add_ticks(plot, &axis);
    return plot;
}
