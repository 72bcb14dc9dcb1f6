#include "sim/search/shrink/witness.h"

#include "sim/scenario/load.h"

struct listener {
    struct witness *witness;
    struct check *check;
    int *last_rounds; /* of each client */
    GArray *holds;    /* the round of each */
};

static struct round *round_at(const struct listener *listener, int index)
{
    return index < 0 ? NULL : &g_array_index(listener->witness->rounds, struct round, index);
}

/* The round that the event's worker was in at that time. */
static int find_round(const struct listener *listener, const struct event *event, int64_t at_us)
{
    int index = event->client >= 0 ? listener->last_rounds[event->client] : -1;
    for (const struct round *round; (round = round_at(listener, index)); index = round->previous) {
        if (round->asked_us <= at_us &&
            (event->thread == 0 ? round->lock == event->lock : round->thread == event->thread)) {
            break;
        }
    }
    return index;
}

static void add_round(struct listener *listener, const struct event *event)
{
    struct round round = {.client = event->client,
                          .thread = event->thread,
                          .lock = event->lock,
                          .previous = listener->last_rounds[event->client],
                          .asked_us = event->t_us};
    round.granted_us = round.held_us = round.read_us = NO_VALUE;
    round.written_us = round.gave_up_us = NO_VALUE;
    listener->last_rounds[event->client] = (int)listener->witness->rounds->len;
    g_array_append_val(listener->witness->rounds, round);
}

static void note_worker(struct listener *listener, const struct event *event)
{
    int index = find_round(listener, event, event->since_us);
    struct round *round = round_at(listener, index);
    if (event->kind == EVENT_ACQUIRE && round != NULL && round->held_us == NO_VALUE) {
        round->granted_us = event->since_us;
    } else if (event->kind == EVENT_GIVE_UP && round != NULL && event->detail == OUTCOME_REFUSED) {
        round->gave_up_us = event->t_us;
    } else if (event->kind == EVENT_HOLD) {
        g_array_append_val(listener->holds, index);
        if (round != NULL) {
            round->held_us = event->t_us;
        }
    }
}

static void note_access(struct listener *listener, const struct event *event)
{
    bool known = event->ref >= 1 && event->ref <= listener->holds->len;
    struct round *round =
        known ? round_at(listener, g_array_index(listener->holds, int, event->ref - 1)) : NULL;
    bool writes = event->kind == EVENT_WRITE || (event->kind == EVENT_FENCED && event->detail == 1);
    if (round != NULL) {
        *(writes ? &round->written_us : &round->read_us) = event->t_us;
    }
}

static void take_event(void *context, const struct event *event)
{
    struct listener *listener = context;
    listener->witness->events++;
    check_event(listener->check, event);
    switch (event->kind) {
    case EVENT_WAIT:
        add_round(listener, event);
        break;
    case EVENT_ACQUIRE:
    case EVENT_GIVE_UP:
    case EVENT_HOLD:
        note_worker(listener, event);
        break;
    case EVENT_READ:
    case EVENT_WRITE:
    case EVENT_FENCED:
        note_access(listener, event);
        break;
    case EVENT_FAULT:
        g_array_append_val(listener->witness->firings, *event);
        break;
    default:
        break;
    }
}

static void note_findings(struct witness *witness, struct findings findings)
{
    for (size_t i = findings.count; i-- > 0;) {
        witness->violated |= 1U << findings.violations[i].property;
        witness->first[findings.violations[i].property] = findings.violations[i];
    }
}

struct witness *witness_run(struct pool *pool, struct scenario *scenario, int64_t seed,
                            GError **error)
{
    g_autoptr(OwnedWitness) witness = g_rc_box_new(struct witness);
    *witness = (struct witness){.scenario = scenario,
                                .seed = seed,
                                .rounds = g_array_new(FALSE, FALSE, sizeof(struct round)),
                                .firings = g_array_new(FALSE, FALSE, sizeof(struct event))};
    g_autofree int *last_rounds = g_new(int, scenario->client_count);
    for (int i = 0; i < scenario->client_count; i++) {
        last_rounds[i] = -1;
    }
    g_autoptr(GArray) holds = g_array_new(FALSE, FALSE, sizeof(int));
    struct listener listener = {witness, check_new(scenario), last_rounds, holds};
    struct task task = {scenario, &virtual_engine, .seeds = {{seed, seed}, .pinned = true}};
    g_autoptr(OwnedResults) results =
        pool_trace(pool, &task, (struct sink){take_event, &listener}, error);
    if (results != NULL) {
        note_findings(witness, check_findings(listener.check));
    }
    check_free(listener.check);
    return results != NULL ? g_steal_pointer(&witness) : NULL;
}

struct witness *witness_ref(struct witness *witness)
{
    return g_rc_box_acquire(witness);
}

static void clear(void *memory)
{
    struct witness *witness = memory;
    g_array_unref(witness->rounds);
    g_array_unref(witness->firings);
    scenario_free(witness->scenario);
}

void witness_unref(struct witness *witness)
{
    g_rc_box_release_full(witness, clear);
}

int64_t firing_end_us(const struct event *firing)
{
    if (firing->deadline_us != NO_VALUE) {
        return firing->deadline_us;
    }
    return fault_kinds[firing->detail].instant ? firing->t_us : FOREVER;
}

/* How much of the round's work its worker spent paused. Pauses may overlap. */
static int64_t paused_us(const struct witness *witness, const struct round *round)
{
    int64_t total_us = 0;
    int64_t counted_us = round->read_us;
    for (guint i = 0; i < witness->firings->len; i++) {
        const struct event *firing = witness_firing(witness, i);
        if (firing->detail == FAULT_PAUSE && firing->client == round->client &&
            (firing->thread == 0 || firing->thread == round->thread) &&
            witness->scenario->faults[firing->ref].part != PART_WATCHDOG) {
            int64_t end_us = MIN(firing_end_us(firing), round->written_us);
            total_us += MAX(end_us - MAX(firing->t_us, counted_us), 0);
            counted_us = MAX(counted_us, end_us);
        }
    }
    return total_us;
}

int64_t round_work_us(const struct witness *witness, const struct round *round)
{
    const struct scenario *scenario = witness->scenario;
    struct range drawn_us = scenario->clients[round->client].group->work_us;
    if (round->read_us == NO_VALUE || round->written_us == NO_VALUE) {
        return drawn_us.high;
    }
    int64_t work_us = round->written_us - round->read_us - paused_us(witness, round) -
                      scenario->latency_us.low - scenario->latency_us.high;
    return CLAMP(work_us, drawn_us.low, drawn_us.high);
}
