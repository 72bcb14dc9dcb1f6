/* stall. A waiter is judged only when something ends its stall, so a busy lock with many waiters
 * costs nothing. In a quorum a lock is free while a majority has no key, since with less nobody
 * could be granted it. */
#include "sim/check/checker.h"

struct freedom {
    int64_t since_us; /* FOREVER while the lock isn't free */
    int64_t vanished_us;
};

struct stalls {
    int64_t longest_lease_us;
    int64_t shortest_grace_us;
    int64_t upset_us; /* when a server's clock last jumped, or it lost data */
    struct freedom locks[];
};

static void *start(const struct facts *facts)
{
    const struct scenario *scenario = facts->scenario;
    struct stalls *stalls =
        g_malloc(sizeof *stalls + sizeof(struct freedom) * (size_t)scenario->lock_count);
    *stalls = (struct stalls){.shortest_grace_us = FOREVER, .upset_us = -FOREVER};
    for (int i = 0; i < scenario->group_count; i++) {
        const struct group *group = &scenario->groups[i];
        stalls->longest_lease_us = MAX(stalls->longest_lease_us, group->lock.lease_us);
        stalls->shortest_grace_us = MIN(stalls->shortest_grace_us, group->grace_us);
    }
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        stalls->locks[lock] = (struct freedom){0, -FOREVER};
    }
    return stalls;
}

static int64_t free_since_us(const struct stalls *stalls, int lock)
{
    const struct freedom *freedom = &stalls->locks[lock];
    return MAX(freedom->since_us,
               MAX(stalls->upset_us, freedom->vanished_us) + stalls->longest_lease_us);
}

static void judge_waiter(const struct inquiry *inquiry, const struct worker_facts *worker)
{
    const struct facts *facts = inquiry->facts;
    if (!worker->waits) {
        return;
    }
    int client = worker->party.client;
    int64_t start_us = MAX(free_since_us(inquiry->state, worker->lock),
                           MAX(worker->since_us, healthy_since_us(facts, client)));
    accuse(inquiry, &(struct suspicion){true, worker->lock, -1, start_us, worker->party, NOBODY},
           facts->now_us - start_us - facts_group(facts, client)->grace_us);
}

static void judge_lock(const struct inquiry *inquiry, int lock)
{
    const struct facts *facts = inquiry->facts;
    const struct stalls *stalls = inquiry->state;
    if (facts->now_us - free_since_us(stalls, lock) > stalls->shortest_grace_us) {
        for (const GList *entry = facts->locks[lock].waiters.head; entry != NULL;
             entry = entry->next) {
            judge_waiter(inquiry, entry->data);
        }
    }
}

static bool upsets(const struct facts *facts, const struct event *event)
{
    if (event->kind == EVENT_HEAL) {
        return event->detail == FAULT_CRASH && !facts->scenario->redis.aof;
    }
    return event->kind == EVENT_PROMOTE || event->detail == FAULT_CLOCK_JUMP;
}

static void see(const struct inquiry *inquiry, const struct event *event)
{
    const struct facts *facts = inquiry->facts;
    struct stalls *stalls = inquiry->state;
    if (event->kind == EVENT_HOLD || event->kind == EVENT_GIVE_UP) {
        judge_waiter(inquiry, facts_worker(facts, event));
    } else if (event->kind == EVENT_VANISH) {
        judge_lock(inquiry, event->lock);
        stalls->locks[event->lock].vanished_us = event->t_us;
    } else if (event->client >= 0) {
        for (int i = 0; i < facts_group(facts, event->client)->threads; i++) {
            judge_waiter(inquiry, &facts->clients[event->client].workers[i]);
        }
    } else {
        for (int lock = 0; lock < facts->scenario->lock_count; lock++) {
            judge_lock(inquiry, lock);
        }
        stalls->upset_us = upsets(facts, event) ? event->t_us : stalls->upset_us;
    }
}

static void review(const struct inquiry *inquiry, int lock)
{
    const struct facts *facts = inquiry->facts;
    struct freedom *freedom = &((struct stalls *)inquiry->state)->locks[lock];
    int empty = 0;
    for (int i = 0; i < facts->keys_per_lock; i++) {
        empty += !facts->locks[lock].keys[i].exists;
    }
    if (is_majority(facts, empty) && !facts->over) {
        freedom->since_us = MIN(freedom->since_us, facts->now_us);
    } else {
        judge_lock(inquiry, lock);
        freedom->since_us = FOREVER;
    }
}

const struct checker stall_checker = {
    .start = start,
    .kinds = KIND(HOLD) | KIND(GIVE_UP) | KIND(VANISH) | KIND(FAULT) | KIND(HEAL) | KIND(BACKLOG) |
             KIND(PROMOTE),
    .see = see,
    .review = review,
};
