/* How many holds began each second, in equal steps of time, over the spans in which a fault was
 * at work anywhere. */
#include "reports/charts/charts.h"
#include "reports/charts/track.h"

enum { HEIGHT_PX = 250, FEWEST_STEPS = 12, MOST_STEPS = 160, HOLDS_PER_STEP = 6 };

struct throughput {
    struct chart chart;
    struct view view;
    struct plot *plot;
    int64_t step_us;
    int64_t holds[MOST_STEPS + 1];
    struct track faults;
    struct track instants;
};

static void take(struct chart *chart, const struct event *event)
{
    struct throughput *throughput = (struct throughput *)chart;
    if (event->kind == EVENT_HOLD) {
        int64_t t_us = MIN(event->t_us, throughput->view.window_us.high - 1);
        throughput->holds[t_us / throughput->step_us]++;
    } else if (event->kind == EVENT_HEAL) {
        track_close(&throughput->faults, event->t_us);
    } else if (event->kind == EVENT_FAULT) {
        if (fault_lasts(&throughput->view.scenario->faults[event->ref])) {
            track_open(&throughput->faults, event->t_us, -1);
        } else {
            track_add(&throughput->instants, (struct range){event->t_us, event->t_us}, -1);
        }
    }
}

static void add_faults(struct plot *plot, const char *series, struct track *track)
{
    size_t count;
    const struct span *spans = track_finish(track, &count);
    plot_series(plot, series);
    for (size_t i = 0; i < count; i++) {
        plot_row(plot, "", seconds_of(spans[i].us.low), seconds_of(spans[i].us.high));
    }
    track_clear(track);
}

static struct plot *finish(struct chart *chart)
{
    g_autofree struct throughput *throughput = (struct throughput *)chart;
    struct plot *plot = throughput->plot;
    int64_t end_us = throughput->view.window_us.high;
    double highest = 0;
    plot_series(plot, "rate");
    for (int64_t from_us = 0; from_us < end_us; from_us += throughput->step_us) {
        int64_t to_us = MIN(from_us + throughput->step_us, end_us);
        int64_t holds = throughput->holds[from_us / throughput->step_us];
        double rate = (double)holds / seconds_of(to_us - from_us);
        plot_row(plot, "", seconds_of(from_us), seconds_of(to_us), rate);
        highest = MAX(highest, rate);
    }
    add_faults(plot, "fault", &throughput->faults);
    add_faults(plot, "instant", &throughput->instants);
    plot_frame(plot, &throughput->view, HEIGHT_PX);
    plot_set(plot, "top", highest > 0 ? highest : 1);
    return plot;
}

struct chart *throughput_chart(const struct view *view)
{
    g_assert(view->window_us.low == 0);
    int64_t steps = CLAMP(view->record->holds / HOLDS_PER_STEP, FEWEST_STEPS, MOST_STEPS);
    struct throughput *throughput = g_new(struct throughput, 1);
    *throughput = (struct throughput){
        .chart = {take, finish},
        .view = *view,
        .plot = plot_new("throughput", view->name, view->title, "from_s\tto_s\tholds_per_s"),
        .step_us = (view->window_us.high + steps - 1) / steps,
        .faults = {.window_us = view->window_us},
        .instants = {.window_us = view->window_us}};
    return &throughput->chart;
}
