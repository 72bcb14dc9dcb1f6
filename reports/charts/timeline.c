/* Who waited, who believed and whom Redis knew as the owner, with the faults and violations. */
#include "reports/charts/lanes.h"
#include "reports/charts/track.h"
#include "reports/story/excerpt.h"
#include "reports/text.h"

enum { TOP_PX = 58, BOTTOM_PX = 48, LANE_PX = 40, THIN_LANE_PX = 20, MOST_WIDE_LANES = 14 };
/* Past this many in a lane, marks for reads and the like hide more than they show. */
enum { MOST_MARKS = 40 };

enum layer {
    LAYER_FAULT,
    LAYER_INSTANT,
    LAYER_WAIT,
    LAYER_HOLD,
    LAYER_KEY,
    LAYER_VIOLATION,
    LAYER_RENEWAL, /* this and the rest are marks */
    LAYER_EXPIRY,
    LAYER_READ,
    LAYER_WRITE,
    LAYER_FENCED,
    LAYER_COUNT,
};

static const char *const layer_names[LAYER_COUNT] = {"fault", "instant",   "wait",    "hold",
                                                     "key",   "violation", "renewal", "expiry",
                                                     "read",  "write",     "fenced"};

struct timeline {
    struct chart chart;
    struct view view;
    struct plot *plot;
    struct lanes lanes;
    struct track (*tracks)[LAYER_COUNT]; /* by lane */
};

static void add_instant(struct track *track, const struct event *event, int label)
{
    track_add(track, (struct range){event->t_us, event->t_us}, label);
}

static void take_fault_in(struct track *tracks, const struct event *event,
                          const struct fault_spec *spec)
{
    if (event->kind == EVENT_HEAL) {
        track_close(&tracks[LAYER_FAULT], event->t_us);
    } else if (fault_lasts(spec)) {
        track_open(&tracks[LAYER_FAULT], event->t_us, spec->kind);
    } else {
        add_instant(&tracks[LAYER_INSTANT], event, spec->kind);
    }
}

static void take_fault(struct timeline *timeline, const struct event *event)
{
    const struct scenario *scenario = timeline->view.scenario;
    const struct fault_spec *spec = &scenario->faults[event->ref];
    const struct lanes *lanes = &timeline->lanes;
    if (event->client >= 0) {
        take_fault_in(timeline->tracks[lanes->of_client[event->client]], event, spec);
        return;
    }
    for (int lane = place_of(scenario, event); lane < lanes->key_count;
         lane += place_count(scenario)) {
        take_fault_in(timeline->tracks[lanes->first_key + lane], event, spec);
    }
}

static void take_key_event(struct track *tracks, const struct event *event)
{
    struct track *key = &tracks[LAYER_KEY];
    bool same_owner = key->depth > 0 && key->open_label == event->client;
    if (event->kind == EVENT_RENEW) {
        add_instant(&tracks[LAYER_RENEWAL], event, -1);
    } else if (KIND(event->kind) & KEY_ARRIVES && !same_owner) {
        track_close(key, event->t_us);
        track_open(key, event->t_us, event->client);
    } else if (KIND(event->kind) & KEY_LEAVES) {
        track_close(key, event->t_us);
    }
    if (event->kind == EVENT_EXPIRE || event->kind == EVENT_VANISH) {
        add_instant(&tracks[LAYER_EXPIRY], event, -1);
    }
}

static void take_worker_event(struct track *tracks, const struct event *event)
{
    if (event->kind == EVENT_WAIT) {
        track_open(&tracks[LAYER_WAIT], event->t_us, -1);
    } else if (event->kind == EVENT_GIVE_UP) {
        track_close(&tracks[LAYER_WAIT], event->t_us);
    } else if (event->kind == EVENT_HOLD) {
        track_close(&tracks[LAYER_WAIT], event->t_us);
        track_open(&tracks[LAYER_HOLD], event->t_us, -1);
    } else if (KIND(event->kind) & HOLD_ENDS) {
        track_close(&tracks[LAYER_HOLD], event->t_us);
    } else if (event->kind >= EVENT_READ && event->kind <= EVENT_FENCED) {
        add_instant(&tracks[LAYER_READ + event->kind - EVENT_READ], event, -1);
    }
}

static void take(struct chart *chart, const struct event *event)
{
    struct timeline *timeline = (struct timeline *)chart;
    const struct view *view = &timeline->view;
    if (event->t_us > view->window_us.high) {
        return;
    }
    if (event->kind == EVENT_FAULT || event->kind == EVENT_HEAL) {
        take_fault(timeline, event);
    } else if (event->lock < 0) {
        return;
    } else if (event->kind <= EVENT_INHERIT) {
        int lane = timeline->lanes.of_lock[event->lock];
        if (lane >= 0) {
            take_key_event(timeline->tracks[lane + place_of(view->scenario, event)], event);
        }
    } else if (event->client >= 0 && view_follows(view, event->lock)) {
        take_worker_event(timeline->tracks[timeline->lanes.of_client[event->client]], event);
    }
}

static const char *label_of(const struct timeline *timeline, enum layer layer,
                            const struct span *span)
{
    if (span->label < 0) {
        return "";
    }
    return layer == LAYER_KEY         ? timeline->view.scenario->clients[span->label].name
           : layer == LAYER_VIOLATION ? properties[span->label].name
                                      : fault_kinds[span->label].name;
}

static bool marks_are_crowded(const struct span *spans, size_t count)
{
    int64_t marks = 0;
    for (size_t i = 0; i < count; i++) {
        marks += spans[i].count;
    }
    return marks > MOST_MARKS;
}

static void add_layer(struct timeline *timeline, enum layer layer, bool roomy)
{
    plot_series(timeline->plot, layer_names[layer]);
    for (guint lane = 0; lane < timeline->lanes.labels->len; lane++) {
        size_t count;
        const struct span *spans = track_finish(&timeline->tracks[lane][layer], &count);
        if (layer >= LAYER_RENEWAL && layer != LAYER_EXPIRY &&
            (!roomy || marks_are_crowded(spans, count))) {
            continue;
        }
        for (const struct span *span = spans; count-- > 0; span++) {
            plot_row(timeline->plot, label_of(timeline, layer, span), lane,
                     seconds_of(span->us.low), seconds_of(span->us.high), (double)span->count);
        }
    }
}

/* Names the spans that have room for it. An instant's name stands to its right. */
static void add_names(struct timeline *timeline, enum layer layer, const char *series, bool wanted)
{
    struct range window_us = timeline->view.window_us;
    plot_series(timeline->plot, series);
    for (guint lane = 0; wanted && lane < timeline->lanes.labels->len; lane++) {
        size_t count;
        const struct span *spans = track_finish(&timeline->tracks[lane][layer], &count);
        for (size_t i = 0; i < count; i++) {
            const char *label = label_of(timeline, layer, &spans[i]);
            struct range room_us = spans[i].us;
            if (layer == LAYER_INSTANT) {
                room_us.high = i + 1 < count ? spans[i + 1].us.low : window_us.high;
            }
            if (*label != '\0' &&
                label_width_px(label) + 6 < pixels_of(window_us, room_us.high - room_us.low)) {
                plot_row(timeline->plot, label, lane, seconds_of(room_us.low),
                         seconds_of(room_us.high));
            }
        }
    }
}

static void add_focus(struct plot *plot, const struct view *view)
{
    plot_series(plot, "focus");
    if (view->focus != NULL) {
        plot_row(plot, properties[view->focus->property].name, -1,
                 seconds_of(view->focus->start_us),
                 seconds_of(MIN(view->focus->end_us, view->window_us.high)));
    }
}

static struct plot *finish(struct chart *chart)
{
    g_autofree struct timeline *timeline = (struct timeline *)chart;
    struct plot *plot = timeline->plot;
    int count = (int)timeline->lanes.labels->len;
    bool roomy = count <= MOST_WIDE_LANES;
    int lane_px = roomy ? LANE_PX : THIN_LANE_PX;
    plot_frame(plot, &timeline->view, TOP_PX + count * lane_px + BOTTOM_PX);
    plot_set(plot, "lanes", count);
    plot_set(plot, "lane_px", lane_px);
    plot_set(plot, "first_key", timeline->lanes.first_key);
    plot_set(plot, "keys", timeline->lanes.key_count);
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        add_layer(timeline, layer, roomy);
    }
    add_names(timeline, LAYER_KEY, "owner_name", true);
    add_names(timeline, LAYER_FAULT, "fault_name", roomy);
    add_names(timeline, LAYER_INSTANT, "instant_name", roomy);
    add_focus(plot, &timeline->view);
    plot_series(plot, "lane");
    for (int lane = 0; lane < count; lane++) {
        plot_lane_label(plot, timeline->lanes.labels->pdata[lane], lane);
        for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
            track_clear(&timeline->tracks[lane][layer]);
        }
    }
    g_free(timeline->tracks);
    lanes_clear(&timeline->lanes);
    return plot;
}

struct chart *timeline_chart(const struct view *view)
{
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .chart = {take, finish},
        .view = *view,
        .plot = plot_new("timeline", view->name, view->title, "lane\tfrom_s\tto_s\tjoined")};
    lanes_init(&timeline->lanes, view);
    guint count = timeline->lanes.labels->len;
    timeline->tracks = g_malloc_n(count, sizeof *timeline->tracks);
    for (guint lane = 0; lane < count; lane++) {
        for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
            timeline->tracks[lane][layer] = (struct track){.window_us = view->window_us};
        }
    }
    for (size_t i = 0; i < view->record->violation_count; i++) {
        const struct violation *found = &view->record->violations[i];
        if (view_marks(view, found)) {
            int lane = timeline->lanes.of_property[found->property];
            track_add(&timeline->tracks[lane][LAYER_VIOLATION],
                      (struct range){found->start_us, found->end_us}, found->property);
        }
    }
    return &timeline->chart;
}
