/* Each client's holds and longest wait, from the best served to the worst. */
#include <stdlib.h>

#include "reports/charts/charts.h"
#include "reports/text.h"

enum { FRAME_PX = 104, ROW_PX = 22, MOST_LABELS = 20, MOST_BARS = 220 };

struct share {
    int client;
    int64_t holds;
    int64_t longest_wait_us;
};

struct fairness {
    struct chart chart;
    struct view view;
    struct plot *plot;
    struct share *shares;
};

static void take(struct chart *chart, const struct event *event)
{
    if (event->kind == EVENT_HOLD || event->kind == EVENT_GIVE_UP) {
        struct share *share = &((struct fairness *)chart)->shares[event->client];
        share->holds += event->kind == EVENT_HOLD;
        share->longest_wait_us = MAX(share->longest_wait_us, event->t_us - event->since_us);
    }
}

static int best_served_first(const void *left_share, const void *right_share)
{
    const struct share *left = left_share;
    const struct share *right = right_share;
    if (left->holds != right->holds) {
        return left->holds > right->holds ? -1 : 1;
    }
    return left->client - right->client;
}

/* Jain's index is 1 when all have the same, and 1/count when one has everything. */
static char *caption_of(const struct share *shares, int count)
{
    double sum = 0;
    double squares = 0;
    int starved = 0;
    for (int i = 0; i < count; i++) {
        sum += (double)shares[i].holds;
        squares += (double)shares[i].holds * (double)shares[i].holds;
        starved += shares[i].holds == 0;
    }
    if (sum == 0) {
        return g_strdup("No client held a lock.");
    }
    g_autofree char *starving =
        g_strdup_printf(" %s of %s never held a lock.", count_grouped(starved).text,
                        count_of(count, "client").text);
    return g_strdup_printf("Jain's index of the holds is %.2f, where 1 is perfectly even.%s",
                           sum * sum / (count * squares), starved > 0 ? starving : "");
}

/* Where clients outnumber the pixels, a bar shows the worst off of those that it stands for. */
static void add_bars(struct plot *plot, const struct share *shares, int count)
{
    int bars = MIN(count, MOST_BARS);
    int64_t longest_of_all_us = 1;
    plot_series(plot, "bar");
    for (int bar = 0; bar < bars; bar++) {
        int first = bar * count / bars;
        int last = (bar + 1) * count / bars - 1;
        int64_t longest_us = 0;
        for (int i = first; i <= last; i++) {
            longest_us = MAX(longest_us, shares[i].longest_wait_us);
        }
        plot_row(plot, "", (bar + 0.5) * count / bars - 0.5, (double)shares[last].holds,
                 seconds_of(longest_us));
        longest_of_all_us = MAX(longest_of_all_us, longest_us);
    }
    plot_set(plot, "longest_wait", seconds_of(longest_of_all_us));
}

static struct plot *finish(struct chart *chart)
{
    g_autofree struct fairness *fairness = (struct fairness *)chart;
    g_autofree struct share *shares = fairness->shares;
    struct plot *plot = fairness->plot;
    const struct client_spec *clients = fairness->view.scenario->clients;
    int count = fairness->view.scenario->client_count;
    qsort(shares, count, sizeof *shares, best_served_first);

    plot_series(plot, "client");
    for (int i = 0; i < count; i++) {
        plot_row(plot, clients[shares[i].client].name, i, (double)shares[i].holds,
                 seconds_of(shares[i].longest_wait_us));
    }
    add_bars(plot, shares, count);
    int labels = MIN(count, MOST_LABELS);
    plot_series(plot, "axis");
    for (int i = 0; i < labels; i++) {
        int rank = i * (count - 1) / MAX(labels - 1, 1);
        plot_lane_label(plot, clients[shares[rank].client].name, rank);
    }
    g_autofree char *caption = caption_of(shares, count);
    plot_set_text(plot, "caption", caption);
    plot_frame(plot, &fairness->view, FRAME_PX + labels * ROW_PX);
    plot_set(plot, "clients", count);
    plot_set(plot, "most_holds", (double)MAX(shares[0].holds, 1));
    return plot;
}

struct chart *fairness_chart(const struct view *view)
{
    int count = view->scenario->client_count;
    struct fairness *fairness = g_new(struct fairness, 1);
    *fairness = (struct fairness){
        .chart = {take, finish},
        .view = *view,
        .plot = plot_new("fairness", view->name, view->title, "rank\tholds\tlongest_wait_s"),
        .shares = g_new0(struct share, count)};
    for (int i = 0; i < count; i++) {
        fairness->shares[i].client = i;
    }
    return &fairness->chart;
}
