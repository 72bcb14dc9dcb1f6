#include "reports/pages/gallery.h"

#include <inttypes.h>

#include "reports/charts/lanes.h"

/* Stories of each property. */
enum { UNEXPECTED_STORIES = 3, EXPECTED_STORIES = 1 };
/* A close-up is about this many holds or leases long, whichever is less. */
enum { CLOSE_UP_HOLDS = 24, CLOSE_UP_LEASES = 8 };

struct easel {
    struct chart *chart;
    struct plot **plot; /* where it goes */
};

/* The charts that are being made of one run. */
struct studio {
    struct history *history;
    int index;
    struct gallery *gallery;
    GArray *easels;
};

static void start_chart(struct studio *studio, struct chart *(*start)(const struct view *),
                        struct view view, const char *name, const char *title, struct plot **plot)
{
    g_autofree char *full_name = g_strconcat(view.name, name, NULL);
    g_autofree char *full_title = g_strconcat(title, view.title, NULL);
    view.name = full_name;
    view.title = full_title;
    struct easel easel = {start(&view), plot};
    g_array_append_val(studio->easels, easel);
}

/* The view's name goes before each chart's, and its title after. */
static void start_scene(struct studio *studio, struct view view, const char *title,
                        struct scene *scene)
{
    const char *name = view.scenario->locks[view.lock].name;
    bool one_of_many = !view.all_locks && view.scenario->lock_count > 1;
    g_autofree char *full_title =
        one_of_many ? g_strdup_printf("%s, on lock \"%s\"", title, name) : g_strdup(title);
    start_chart(studio, timeline_chart, view, "timeline", full_title, &scene->timeline);
    g_autofree char *lease_title =
        g_strdup_printf("Time left on the key \"%s\"", view.scenario->locks[view.lock].key);
    start_chart(studio, lease_chart, view, "lease", lease_title, &scene->lease);
}

/* The story's lines, but for those so far from the rest that they would leave it no room. */
static struct range window_around(const struct story *story, int64_t end_us)
{
    const struct violation *violation = &story->violation;
    const struct story_line *first = &g_array_index(story->lines, struct story_line, 0);
    const struct story_line *last = first + story->lines->len - 1;
    int64_t lease_us = story->scenario->clients[MAX(violation->client, 0)].group->lock.lease_us;
    while (!first->is_violation &&
           first[1].t_us - first->t_us >
               2 * MAX(violation->start_us - first[1].t_us, 2 * lease_us) &&
           !first[1].is_violation && first[1].t_us < violation->start_us) {
        first++;
    }
    int64_t longest_us = 2 * MAX(violation->start_us - first->t_us, 2 * lease_us);
    int64_t to_us = MIN(MAX(last->t_us, violation->end_us), violation->start_us + longest_us);
    int64_t margin_us = MAX((to_us - first->t_us) / 14, 5 * MILLISECOND);
    int64_t from_us = MAX(first->t_us - margin_us, 0);
    return (struct range){from_us, MAX(MIN(to_us + margin_us, end_us), from_us + 1)};
}

static void start_zooms(struct studio *studio, struct view view)
{
    const GPtrArray *stories = studio->gallery->stories;
    int numbers[PROPERTY_COUNT] = {0};
    for (guint i = 0; i < stories->len; i++) {
        const struct story *story = stories->pdata[i];
        const char *property = properties[story->violation.property].name;
        int number = ++numbers[story->violation.property];
        if (story->seed == view.record->seed) {
            g_autofree char *name = g_strdup_printf("%s-%d-", property, number);
            g_autofree char *title = g_strconcat("What led to the ", property, NULL);
            view.name = name;
            view.focus = &story->violation;
            view.lock = story->violation.lock;
            view.window_us = window_around(story, view.record->simulated_us);
            start_scene(studio, view, title, &studio->gallery->zooms[i]);
        }
    }
}

struct survey {
    int64_t first_fault_us;
    int lock;      /* the first that is violated, or else acquired */
    int64_t holds; /* of that lock */
};

static void survey_event(void *context, const struct event *event)
{
    struct survey *survey = context;
    if (event->kind == EVENT_FAULT && survey->first_fault_us == NO_VALUE) {
        survey->first_fault_us = event->t_us;
    } else if (event->kind == EVENT_ACQUIRE && survey->lock < 0) {
        survey->lock = event->lock;
    }
    survey->holds += event->kind == EVENT_HOLD && event->lock == survey->lock;
}

/* A run too busy to read as a whole also gets a stretch in which single holds show. */
static void start_close_up(struct studio *studio, struct view view, const struct survey *survey)
{
    int64_t first_fault_us = survey->first_fault_us;
    int64_t end_us = view.window_us.high;
    int64_t length_us = MIN(end_us / MAX(survey->holds, 1) * CLOSE_UP_HOLDS,
                            view.scenario->groups[0].lock.lease_us * CLOSE_UP_LEASES);
    length_us = MAX(length_us, MILLISECOND);
    if (length_us > end_us / 4) {
        return;
    }
    bool faulty = first_fault_us != NO_VALUE;
    int64_t from_us = faulty ? CLAMP(first_fault_us - length_us / 4, 0, end_us - length_us) : 0;
    view.name = "close-up-";
    view.window_us = (struct range){from_us, from_us + length_us};
    start_scene(studio, view, faulty ? "Close-up of the first fault" : "Close-up of the start",
                &studio->gallery->close_up);
}

static bool start_overviews(struct studio *studio, struct view view, GError **error)
{
    const struct run_record *record = view.record;
    struct gallery *gallery = studio->gallery;
    struct survey survey = {NO_VALUE, record->violation_count > 0 ? record->violations->lock : -1,
                            0};
    if (!history_events(studio->history, studio->index, record,
                        (struct sink){survey_event, &survey}, error)) {
        return false;
    }
    view.lock = MAX(survey.lock, 0);
    view.all_locks = view.scenario->lock_count <= MOST_KEY_LANES;
    start_scene(studio, view, "The whole run", &gallery->whole_run);
    start_close_up(studio, view, &survey);
    start_chart(studio, throughput_chart, view, "throughput", "Throughput", &gallery->throughput);
    if (view.scenario->client_count > 1) {
        start_chart(studio, fairness_chart, view, "fairness", "Fairness between clients",
                    &gallery->fairness);
    }
    return true;
}

static void feed_charts(void *context, const struct event *event)
{
    const GArray *easels = context;
    for (guint i = 0; i < easels->len; i++) {
        struct chart *chart = g_array_index(easels, struct easel, i).chart;
        chart->take(chart, event);
    }
}

static bool chart_run(void *context, const struct run_record *record, GError **error)
{
    struct studio *studio = context;
    const struct result *result = studio->gallery->result;
    g_autoptr(GArray) easels = g_array_new(FALSE, FALSE, sizeof(struct easel));
    g_autofree char *title = g_strdup_printf(", seed %" PRId64, record->seed);
    struct view view = {.scenario = result->entry.scenario,
                        .record = record,
                        .window_us = {0, MAX(record->simulated_us, 1)},
                        .name = "",
                        .title = title};
    studio->easels = easels;
    if (!record->kept ||
        (record->seed == result->telling_seed && !start_overviews(studio, view, error))) {
        return false;
    }
    start_zooms(studio, view);
    bool read = history_events(studio->history, studio->index, record,
                               (struct sink){feed_charts, easels}, error);
    for (guint i = 0; i < easels->len; i++) {
        const struct easel *easel = &g_array_index(easels, struct easel, i);
        *easel->plot = easel->chart->finish(easel->chart);
        g_ptr_array_add(studio->gallery->plots, *easel->plot);
    }
    return read;
}

static bool chart_seed(struct studio *studio, int64_t seed, GError **error)
{
    return history_runs(studio->history, studio->index, (struct range){seed, seed}, chart_run,
                        studio, error);
}

static bool chart_runs(struct studio *studio, GError **error)
{
    struct gallery *gallery = studio->gallery;
    int64_t telling_seed = gallery->result->telling_seed;
    bool read = telling_seed == NO_VALUE || chart_seed(studio, telling_seed, error);
    for (guint i = 0; read && i < gallery->stories->len; i++) {
        const struct story *story = gallery->stories->pdata[i];
        read = gallery->zooms[i].timeline != NULL || chart_seed(studio, story->seed, error);
    }
    return read;
}

static struct story_choice choice_for(const struct result *result)
{
    struct story_choice choice = {
        .seeds = ALL_SEEDS, .properties = result_violated(result), .total = INT64_MAX};
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        bool unexpected = result_unexpected(result) & (1U << i);
        choice.each[i] =
            MIN(result->violations[i].count, unexpected ? UNEXPECTED_STORIES : EXPECTED_STORIES);
    }
    return choice;
}

static void free_plot(void *plot)
{
    plot_free(plot);
}

struct gallery *gallery_new(struct history *history, int index, const struct result *result,
                            GError **error)
{
    GPtrArray *stories = stories_find(history, index, choice_for(result), error);
    if (stories == NULL) {
        return NULL;
    }
    struct gallery *gallery = g_new(struct gallery, 1);
    *gallery = (struct gallery){.result = result,
                                .plots = g_ptr_array_new_with_free_func(free_plot),
                                .stories = stories,
                                .zooms = g_new0(struct scene, stories->len)};
    for (int i = 0; i < TIMING_COUNT; i++) {
        if (result->timings.of[i].count > 0) {
            gallery->histograms[i] = histogram_plot(result, i, timing_kinds[i].name);
            g_ptr_array_add(gallery->plots, gallery->histograms[i]);
        }
    }
    if (!chart_runs(&(struct studio){history, index, gallery, NULL}, error)) {
        g_clear_pointer(&gallery, gallery_free);
    }
    return gallery;
}

void gallery_free(struct gallery *gallery)
{
    g_ptr_array_unref(gallery->plots);
    g_ptr_array_unref(gallery->stories);
    g_free(gallery->zooms);
    g_free(gallery);
}
