#include "reports/charts/lanes.h"

#include "reports/story/excerpt.h"
#include "reports/text.h"

enum { MOST_ZOOMED_LANES = 12, MOST_LANES = 32, BANDS = 20 };

bool view_follows(const struct view *view, int lock)
{
    const struct lock_spec *locks = view->scenario->locks;
    return view->all_locks || locks[lock].resource == locks[view->lock].resource;
}

bool view_marks(const struct view *view, const struct violation *violation)
{
    return violation->start_us <= view->window_us.high &&
           violation->end_us >= view->window_us.low &&
           (view->focus == NULL || view_follows(view, violation->lock));
}

/* Takes the label. */
static int add_lane(struct lanes *lanes, char *label)
{
    g_ptr_array_add(lanes->labels, label);
    return (int)lanes->labels->len - 1;
}

static void add_violation_lanes(struct lanes *lanes, const struct view *view)
{
    property_set shown = 0;
    for (size_t i = 0; i < view->record->violation_count; i++) {
        const struct violation *violation = &view->record->violations[i];
        shown |= view_marks(view, violation) ? 1U << violation->property : 0;
    }
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        lanes->of_property[i] =
            shown & (1U << i) ? add_lane(lanes, g_strdup(properties[i].name)) : -1;
    }
}

static void add_key_lanes(struct lanes *lanes, const struct scenario *scenario, int lock)
{
    int places = place_count(scenario);
    lanes->of_lock[lock] = (int)lanes->labels->len;
    for (int place = 0; place < places; place++) {
        GString *label = g_string_new("Redis");
        if (places > 1) {
            g_string_printf(label, "redis-%d", place + 1);
        }
        if (scenario->lock_count > 1) {
            g_string_append_printf(label, ": %s", scenario->locks[lock].key);
        }
        add_lane(lanes, g_string_free(label, FALSE));
    }
    lanes->key_count += places;
}

static void add_redis_lanes(struct lanes *lanes, const struct view *view)
{
    lanes->first_key = (int)lanes->labels->len;
    add_key_lanes(lanes, view->scenario, view->lock);
    for (int lock = 0; lock < view->scenario->lock_count; lock++) {
        if (lock == view->lock) {
            continue;
        }
        lanes->of_lock[lock] = -1;
        if (lanes->key_count < MOST_KEY_LANES && view_follows(view, lock)) {
            add_key_lanes(lanes, view->scenario, lock);
        }
    }
}

static void add_parties_and_rest(struct lanes *lanes, const struct view *view)
{
    const struct scenario *scenario = view->scenario;
    int others = 0;
    for (int client = 0; client < scenario->client_count; client++) {
        bool party = client == view->focus->client || client == view->focus->other_client;
        lanes->of_client[client] =
            party ? add_lane(lanes, g_strdup(scenario->clients[client].name)) : -1;
        others += !party;
    }
    int rest = add_lane(lanes, g_strdup(count_of(others, "other client").text));
    for (int client = 0; client < scenario->client_count; client++) {
        lanes->of_client[client] = lanes->of_client[client] < 0 ? rest : lanes->of_client[client];
    }
}

static void add_bands(struct lanes *lanes, const struct scenario *scenario, int size)
{
    for (int first = 0; first < scenario->client_count; first += size) {
        int count = MIN(size, scenario->client_count - first);
        const char *name = scenario->clients[first].name;
        int lane = add_lane(lanes, count > 1 ? g_strdup_printf("%s +%d", name, count - 1)
                                             : g_strdup(name));
        for (int client = first; client < first + count; client++) {
            lanes->of_client[client] = lane;
        }
    }
}

void lanes_init(struct lanes *lanes, const struct view *view)
{
    int clients = view->scenario->client_count;
    *lanes = (struct lanes){.labels = g_ptr_array_new_with_free_func(g_free),
                            .of_lock = g_new(int, view->scenario->lock_count),
                            .of_client = g_new(int, clients)};
    add_violation_lanes(lanes, view);
    add_redis_lanes(lanes, view);
    if (view->focus != NULL && clients > MOST_ZOOMED_LANES) {
        add_parties_and_rest(lanes, view);
    } else {
        add_bands(lanes, view->scenario, clients <= MOST_LANES ? 1 : (clients + BANDS - 1) / BANDS);
    }
}

void lanes_clear(struct lanes *lanes)
{
    g_ptr_array_unref(lanes->labels);
    g_free(lanes->of_lock);
    g_free(lanes->of_client);
}
