/* The time that a key has left, as Redis sees it; in a quorum, until its majority is gone. Each
 * column of pixels keeps its first, lowest, highest and last point, so no dip or peak is lost. */
#include <math.h>
#include <stdlib.h>

#include "reports/charts/charts.h"
#include "reports/charts/track.h"
#include "reports/story/excerpt.h"
#include "sim/scenario/duration.h"

enum { HEIGHT_PX = 210, COLUMNS = TIME_AXIS_PX / 2 };

#define NO_KEY INT64_C(-1)

struct point {
    int64_t t_us;
    int64_t left_us; /* FOREVER without a TTL; NO_KEY without a key */
};

struct column {
    int count;
    struct point first;
    struct point lowest;
    struct point highest;
    struct point last;
};

struct lease {
    struct chart chart;
    struct view view;
    struct plot *plot;
    int64_t *deadlines_us; /* by place; 0 without a key */
    int64_t deadline_us;   /* the majority's */
    bool entered;          /* the window */
    struct column columns[COLUMNS + 1];
};

static void add_point(struct lease *lease, int64_t t_us)
{
    int64_t left_us = lease->deadline_us < FOREVER ? MAX(lease->deadline_us - t_us, 0) : FOREVER;
    left_us = lease->deadline_us > 0 ? left_us : NO_KEY;
    struct point point = {t_us, left_us};
    struct range window_us = lease->view.window_us;
    int index = (int)(pixels_of(window_us, t_us - window_us.low) * COLUMNS / TIME_AXIS_PX);
    struct column *column = &lease->columns[index];
    if (column->count++ == 0) {
        column->first = column->lowest = column->highest = point;
    }
    if (left_us != NO_KEY &&
        (left_us < column->lowest.left_us || column->lowest.left_us == NO_KEY)) {
        column->lowest = point;
    }
    column->highest = left_us > column->highest.left_us ? point : column->highest;
    column->last = point;
}

static void enter_window(struct lease *lease)
{
    if (!lease->entered) {
        lease->entered = true;
        add_point(lease, lease->view.window_us.low);
    }
}

static int64_t majority_deadline_us(const int64_t *deadlines_us, int places)
{
    int64_t latest_us = 0;
    for (int i = 0; i < places; i++) {
        int lasting = 0;
        for (int j = 0; j < places; j++) {
            lasting += deadlines_us[j] >= deadlines_us[i];
        }
        latest_us = lasting > places / 2 ? MAX(latest_us, deadlines_us[i]) : latest_us;
    }
    return latest_us;
}

static void take(struct chart *chart, const struct event *event)
{
    struct lease *lease = (struct lease *)chart;
    const struct view *view = &lease->view;
    if (event->lock != view->lock || event->t_us > view->window_us.high ||
        (KIND(event->kind) & (KEY_ARRIVES | KEY_LEAVES | KIND(EVENT_RENEW))) == 0) {
        return;
    }
    bool shown = event->t_us >= view->window_us.low;
    if (shown) {
        enter_window(lease);
        add_point(lease, event->t_us);
    }
    int64_t deadline_us = event->deadline_us != NO_VALUE ? event->deadline_us : FOREVER;
    lease->deadlines_us[place_of(view->scenario, event)] =
        KIND(event->kind) & KEY_LEAVES ? 0 : deadline_us;
    lease->deadline_us = majority_deadline_us(lease->deadlines_us, place_count(view->scenario));
    if (shown) {
        add_point(lease, event->t_us);
    }
}

static GArray *thinned_points(const struct lease *lease)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct point));
    for (const struct column *column = lease->columns; column <= &lease->columns[COLUMNS];
         column++) {
        bool dips_first = column->lowest.t_us <= column->highest.t_us;
        const struct point kept[] = {column->first, dips_first ? column->lowest : column->highest,
                                     dips_first ? column->highest : column->lowest, column->last};
        for (int i = 0; column->count > 0 && i < 4; i++) {
            if (i == 0 || kept[i].t_us != kept[i - 1].t_us ||
                kept[i].left_us != kept[i - 1].left_us) {
                g_array_append_val(points, kept[i]);
            }
        }
    }
    return points;
}

static void add_axis(struct plot *plot, int64_t highest_us, int64_t endless_us)
{
    int64_t step_us = round_step(highest_us / 4);
    plot_series(plot, "axis");
    for (int64_t left_us = 0; left_us <= highest_us + highest_us / 25; left_us += step_us) {
        plot_row(plot, left_us > 0 ? duration_exact(left_us).text : "0", NAN, seconds_of(left_us));
    }
    if (endless_us > 0) {
        plot_row(plot, "no TTL", NAN, seconds_of(endless_us));
    }
}

static struct plot *finish(struct chart *chart)
{
    g_autofree struct lease *lease = (struct lease *)chart;
    enter_window(lease);
    add_point(lease, lease->view.window_us.high);
    g_autoptr(GArray) thinned = thinned_points(lease);
    const struct point *points = (const struct point *)thinned->data;
    int64_t highest_us = 0;
    bool endless = false;
    for (guint i = 0; i < thinned->len; i++) {
        endless |= points[i].left_us == FOREVER;
        highest_us = MAX(highest_us, points[i].left_us % FOREVER);
    }
    highest_us = highest_us > 0 ? highest_us : lease->view.scenario->groups[0].lock.lease_us;
    int64_t endless_us = endless ? highest_us + highest_us / 4 : 0;

    struct plot *plot = lease->plot;
    plot_frame(plot, &lease->view, HEIGHT_PX);
    plot_set(plot, "top", seconds_of(MAX(highest_us, endless_us)));
    plot_series(plot, "left");
    for (guint i = 0; i < thinned->len; i++) {
        int64_t left_us = points[i].left_us;
        plot_row(plot, left_us == FOREVER ? "no TTL" : "", seconds_of(points[i].t_us),
                 seconds_of(left_us == FOREVER ? endless_us : MAX(left_us, 0)), left_us != NO_KEY);
    }
    add_axis(plot, highest_us, endless_us);
    g_free(lease->deadlines_us);
    return plot;
}

struct chart *lease_chart(const struct view *view)
{
    struct lease *lease = g_new0(struct lease, 1);
    lease->chart = (struct chart){take, finish};
    lease->view = *view;
    lease->plot = plot_new("lease", view->name, view->title, "t_s\tleft_s\tkey_exists");
    lease->deadlines_us = g_new0(int64_t, place_count(view->scenario));
    return &lease->chart;
}
