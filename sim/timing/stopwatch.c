/* Waits, holds and renewals carry their own start. The other timings span several actors, so each
 * lock keeps what is under way: a hand-over, a takeover, and the holds whose key may go. Whatever
 * is cut short counts at the length that it reached, so that a lock that hangs cannot look fast. */
#include "sim/timing/stopwatch.h"

struct key {
    int client; /* the owner, or -1 */
    int thread;
    int64_t deadline_us;
};

struct belief {
    int64_t hold;
    int client;
    int thread;
    bool renewed;
    bool expired;
    int64_t gone_us; /* since when Redis has disagreed, or NO_VALUE */
};

struct lock_watch {
    struct key *keys; /* one for each node */
    GArray *beliefs;  /* NULL until the first hold */
    int primary;      /* -1: none was promoted, so only one node can have the key */
    int waiters;
    int64_t released_us; /* the start of a hand-over, or NO_VALUE */
    int64_t crashed_us;  /* the start of a takeover, or NO_VALUE */
    bool wanted_since_crash;
};

struct stopwatch {
    const struct scenario *scenario;
    struct timings *timings;
    struct lock_watch *locks;
    struct key *keys;
};

struct stopwatch *stopwatch_new(const struct scenario *scenario, struct timings *into)
{
    int nodes = scenario->redis.nodes;
    struct stopwatch *stopwatch = g_new(struct stopwatch, 1);
    *stopwatch = (struct stopwatch){.scenario = scenario,
                                    .timings = into,
                                    .locks = g_new(struct lock_watch, scenario->lock_count),
                                    .keys = g_new(struct key, scenario->lock_count * nodes)};
    for (int i = 0; i < scenario->lock_count; i++) {
        stopwatch->locks[i] = (struct lock_watch){.keys = &stopwatch->keys[i * nodes],
                                                  .primary = -1,
                                                  .released_us = NO_VALUE,
                                                  .crashed_us = NO_VALUE};
    }
    for (int i = 0; i < scenario->lock_count * nodes; i++) {
        stopwatch->keys[i] = (struct key){.client = -1, .deadline_us = NO_VALUE};
    }
    return stopwatch;
}

void stopwatch_free(struct stopwatch *stopwatch)
{
    for (int i = 0; i < stopwatch->scenario->lock_count; i++) {
        g_clear_pointer(&stopwatch->locks[i].beliefs, g_array_unref);
    }
    g_free(stopwatch->locks);
    g_free(stopwatch->keys);
    g_free(stopwatch);
}

static void record(struct stopwatch *stopwatch, enum timing timing, int64_t from_us, int64_t to_us,
                   bool finished)
{
    if (from_us != NO_VALUE) {
        distribution_add(&stopwatch->timings->of[timing], to_us - from_us);
        stopwatch->timings->of[timing].unfinished += !finished;
    }
}

static bool redis_agrees(const struct stopwatch *stopwatch, const struct lock_watch *lock,
                         const struct belief *belief)
{
    const struct redis_settings *redis = &stopwatch->scenario->redis;
    int owned = 0;
    for (int node = 0; node < redis->nodes; node++) {
        const struct key *key = &lock->keys[node];
        owned += (lock->primary < 0 || node == lock->primary) && key->client == belief->client &&
                 (key->thread == 0 || key->thread == belief->thread);
    }
    return owned > (redis->topology == TOPOLOGY_QUORUM ? redis->nodes / 2 : 0);
}

static void review_beliefs(struct stopwatch *stopwatch, struct lock_watch *lock,
                           const struct event *cause)
{
    for (guint i = 0; lock->beliefs != NULL && i < lock->beliefs->len; i++) {
        struct belief *belief = &g_array_index(lock->beliefs, struct belief, i);
        if (redis_agrees(stopwatch, lock, belief)) {
            belief->gone_us = NO_VALUE;
        } else if (belief->gone_us == NO_VALUE) {
            belief->gone_us = cause->t_us;
            belief->expired = cause->kind == EVENT_EXPIRE;
        }
    }
}

static void on_key_owned(struct stopwatch *stopwatch, struct lock_watch *lock,
                         const struct event *event)
{
    lock->keys[event->node] = (struct key){event->client, event->thread, event->deadline_us};
    review_beliefs(stopwatch, lock, event);
}

static void on_key_gone(struct stopwatch *stopwatch, struct lock_watch *lock,
                        const struct event *event)
{
    lock->keys[event->node] = (struct key){.client = -1, .deadline_us = NO_VALUE};
    review_beliefs(stopwatch, lock, event);
    /* The crash kept nobody out, and the time until someone asks says nothing about the lock. */
    if (!lock->wanted_since_crash) {
        lock->crashed_us = NO_VALUE;
    }
}

static void on_renew(struct stopwatch *stopwatch, struct key *key, const struct event *event)
{
    /* Re-entry and an inner release may reset the TTL too, but no watchdog timed them. */
    bool renewal = event->detail != OP_ACQUIRE && event->detail != OP_RELEASE;
    if (renewal && key->deadline_us != NO_VALUE) {
        record(stopwatch, TIMING_LEASE_LEFT, event->t_us, key->deadline_us, true);
    }
    key->deadline_us = event->deadline_us;
}

static void end_hand_over(struct stopwatch *stopwatch, struct lock_watch *lock, int64_t t_us,
                          bool finished)
{
    record(stopwatch, TIMING_HAND_OVER, lock->released_us, t_us, finished);
    lock->released_us = NO_VALUE;
}

static void on_give_up(struct stopwatch *stopwatch, struct lock_watch *lock,
                       const struct event *event)
{
    record(stopwatch, TIMING_WAIT, event->since_us, event->t_us, false);
    if (--lock->waiters == 0) {
        end_hand_over(stopwatch, lock, event->t_us, false);
    }
}

static void on_hold(struct stopwatch *stopwatch, struct lock_watch *lock, const struct event *event)
{
    lock->waiters--;
    record(stopwatch, TIMING_WAIT, event->since_us, event->t_us, true);
    end_hand_over(stopwatch, lock, event->t_us, true);
    record(stopwatch, TIMING_TAKEOVER, lock->crashed_us, event->t_us, true);
    lock->crashed_us = NO_VALUE;

    struct belief belief = {.hold = event->ref,
                            .client = event->client,
                            .thread = event->thread,
                            .renewed = event->detail == 1};
    belief.gone_us = redis_agrees(stopwatch, lock, &belief) ? NO_VALUE : event->t_us;
    if (lock->beliefs == NULL) {
        lock->beliefs = g_array_new(FALSE, FALSE, sizeof belief);
    }
    g_array_append_val(lock->beliefs, belief);
}

/* A hold is lost when its worker is told so, or when its key went first and nobody said. */
static void judge_loss(struct stopwatch *stopwatch, const struct belief *belief,
                       const struct event *end)
{
    bool told = end->kind == EVENT_LOST;
    bool gone = belief->gone_us != NO_VALUE && belief->gone_us < end->t_us;
    if (!told && !gone) {
        return;
    }
    stopwatch->timings->lost_holds++;
    record(stopwatch, TIMING_NOTICE, gone ? belief->gone_us : end->t_us, end->t_us, told);
    bool ran_out = (gone && belief->expired) || (told && end->detail == OUTCOME_EXPIRED);
    if (belief->renewed && ran_out) {
        record(stopwatch, TIMING_LEASE_LEFT, end->t_us, end->t_us, false);
    }
}

static void on_hold_end(struct stopwatch *stopwatch, struct lock_watch *lock,
                        const struct event *event)
{
    bool dropped = event->kind == EVENT_DROP;
    record(stopwatch, TIMING_HOLD, event->since_us, event->t_us,
           !dropped || event->detail != OUTCOME_UNFINISHED);
    for (guint i = 0; lock->beliefs != NULL && i < lock->beliefs->len; i++) {
        const struct belief *belief = &g_array_index(lock->beliefs, struct belief, i);
        if (belief->hold != event->ref) {
            continue;
        }
        judge_loss(stopwatch, belief, event);
        bool had_key = belief->gone_us == NO_VALUE;
        if (had_key && event->kind == EVENT_UNLOCK && lock->waiters > 0) {
            lock->released_us = event->t_us;
        } else if (had_key && dropped && event->detail == OUTCOME_DIED) {
            lock->crashed_us = event->t_us;
            lock->wanted_since_crash = lock->waiters > 0;
        }
        g_array_remove_index_fast(lock->beliefs, i);
        return;
    }
}

static void on_lock_event(struct stopwatch *stopwatch, struct lock_watch *lock,
                          const struct event *event)
{
    switch (event->kind) {
    case EVENT_ACQUIRE:
    case EVENT_INHERIT:
        on_key_owned(stopwatch, lock, event);
        break;
    case EVENT_RENEW:
        on_renew(stopwatch, &lock->keys[event->node], event);
        break;
    case EVENT_RELEASE:
    case EVENT_EXPIRE:
    case EVENT_VANISH:
        on_key_gone(stopwatch, lock, event);
        break;
    case EVENT_PROMOTE:
        lock->primary = event->node;
        review_beliefs(stopwatch, lock, event);
        break;
    case EVENT_WAIT:
        lock->waiters++;
        lock->wanted_since_crash = true;
        break;
    case EVENT_GIVE_UP:
        on_give_up(stopwatch, lock, event);
        break;
    case EVENT_HOLD:
        on_hold(stopwatch, lock, event);
        break;
    case EVENT_UNLOCK:
    case EVENT_LOST:
    case EVENT_DROP:
        on_hold_end(stopwatch, lock, event);
        break;
    case EVENT_UNLOCKED:
        stopwatch->timings->failed_releases +=
            event->detail == OUTCOME_REFUSED || event->detail == OUTCOME_FAILED;
        break;
    case EVENT_RENEWED:
        record(stopwatch, TIMING_RENEWAL, event->since_us, event->t_us, true);
        break;
    case EVENT_END:
        if (lock->wanted_since_crash) {
            record(stopwatch, TIMING_TAKEOVER, lock->crashed_us, event->t_us, false);
        }
        break;
    default:
        break;
    }
}

void stopwatch_event(struct stopwatch *stopwatch, const struct event *event)
{
    if (event->lock >= 0) {
        on_lock_event(stopwatch, &stopwatch->locks[event->lock], event);
    } else if (event->kind == EVENT_PROMOTE || event->kind == EVENT_END) {
        for (int i = 0; i < stopwatch->scenario->lock_count; i++) {
            on_lock_event(stopwatch, &stopwatch->locks[i], event);
        }
    }
}
