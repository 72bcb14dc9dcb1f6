/* What the charts' axes share. */
#include "reports/charts/lanes.h"
#include "reports/charts/track.h"
#include "reports/text.h"

enum { LEAST_LEFT_PX = 128, RIGHT_PX = 28, WIDEST_LABEL_COLUMNS = 100 };

static int left_margin_px(const struct view *view)
{
    const struct scenario *scenario = view->scenario;
    int columns = 0;
    for (int i = 0; i < scenario->group_count; i++) {
        const struct group *group = &scenario->groups[i];
        const char *name = scenario->clients[group->first_client + group->count - 1].name;
        columns = MAX(columns, text_width(name) + text_width(" +99"));
    }
    for (int i = 0; scenario->lock_count > 1 && i < scenario->lock_count; i++) {
        if (i < MOST_KEY_LANES ||
            scenario->locks[i].resource == scenario->locks[view->lock].resource) {
            columns = MAX(columns, text_width(scenario->locks[i].key) + text_width("redis-1: "));
        }
    }
    return MAX(MIN(columns, WIDEST_LABEL_COLUMNS) * LABEL_COLUMN_PX + 16, LEAST_LEFT_PX);
}

void plot_frame(struct plot *plot, const struct view *view, int height_px)
{
    int left_px = left_margin_px(view);
    plot_set(plot, "width", left_px + TIME_AXIS_PX + RIGHT_PX);
    plot_set(plot, "height", height_px);
    plot_set(plot, "left", left_px);
    plot_set(plot, "right", RIGHT_PX);
    plot_set(plot, "from", seconds_of(view->window_us.low));
    plot_set(plot, "to", seconds_of(view->window_us.high));
}

void plot_lane_label(struct plot *plot, const char *label, int lane)
{
    g_autofree char *shortened = text_shortened(label, WIDEST_LABEL_COLUMNS);
    plot_row(plot, shortened, lane);
}

int64_t round_step(int64_t least)
{
    int64_t power = 1;
    while (5 * power < least) {
        power *= 10;
    }
    return power >= least ? power : 2 * power >= least ? 2 * power : 5 * power;
}
