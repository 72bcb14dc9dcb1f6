/* overlong-lease and missed-renewal: whether a lease is as long as it should be. */
#include "sim/check/checker.h"

/* For each key, the command that has left it overlong and hasn't been judged yet. */
static void *start_overlong(const struct facts *facts)
{
    return g_new0(struct suspicion, facts->key_count);
}

/* An operation may set the key and its TTL in two commands, so it is judged when it succeeds. A
 * watchdog need not report, so a renewal that sets too long a TTL is judged at once. */
static void see_key(const struct inquiry *inquiry, const struct event *event)
{
    const struct facts *facts = inquiry->facts;
    struct suspicion *pending = (struct suspicion *)inquiry->state + facts_key(facts, event)->index;
    pending->open = false;
    if (event->kind != EVENT_ACQUIRE && event->kind != EVENT_RENEW) {
        return;
    }
    int64_t lease_us = facts_group(facts, event->client)->lock.lease_us;
    bool too_long = event->value > (lease_us + MILLISECOND - 1) / MILLISECOND;
    if (too_long && event->kind == EVENT_RENEW && event->detail != OP_ACQUIRE) {
        accuse_event(inquiry, event, NOBODY);
    } else if (too_long || event->value < 0) {
        *pending = (struct suspicion){
            true, event->lock, event->node, event->t_us, facts_party(facts, event), NOBODY};
    }
}

/* The commands from before `before_us` are those of an operation that is over. */
static void judge_keys(const struct inquiry *inquiry, const struct event *event, int64_t before_us)
{
    const struct facts *facts = inquiry->facts;
    struct suspicion *pending = inquiry->state;
    pending += facts->locks[event->lock].keys->index;
    for (int i = 0; i < facts->keys_per_lock; i++) {
        if (pending[i].open && pending[i].start_us <= before_us &&
            same_party(pending[i].party, facts_party(facts, event))) {
            pending[i].open = false;
            accuse(inquiry, &pending[i], FOREVER);
        }
    }
}

static void see_overlong(const struct inquiry *inquiry, const struct event *event)
{
    switch ((enum event_kind)event->kind) {
    case EVENT_HOLD:
    case EVENT_RENEWED:
        judge_keys(inquiry, event, event->t_us);
        break;
    case EVENT_REENTER:
        judge_keys(inquiry, event, event->detail == OUTCOME_OK ? event->t_us : -1);
        break;
    case EVENT_UNLOCK:
    case EVENT_DROP:
        if (event->detail != OUTCOME_DIED) {
            int64_t grace_us = facts_group(inquiry->facts, event->client)->grace_us;
            bool had_time =
                healthy_since_us(inquiry->facts, event->client) < event->t_us - grace_us;
            judge_keys(inquiry, event, had_time ? event->t_us - grace_us : -1);
        }
        break;
    default:
        see_key(inquiry, event);
    }
}

const struct checker overlong_lease_checker = {
    .start = start_overlong,
    .kinds = KIND(ACQUIRE) | KIND(RENEW) | KIND(RELEASE) | KIND(EXPIRE) | KIND(VANISH) |
             KIND(HOLD) | KIND(RENEWED) | KIND(REENTER) | KIND(UNLOCK) | KIND(DROP),
    .see = see_overlong,
};

static void judge_holder(const struct inquiry *inquiry, const struct worker_facts *worker, int node)
{
    const struct facts *facts = inquiry->facts;
    const struct group *group = facts_group(facts, worker->party.client);
    if (worker->renews && group->lock.renew_every_us < FOREVER) {
        int64_t healthy_us = facts->now_us - healthy_since_us(facts, worker->party.client);
        accuse(inquiry,
               &(struct suspicion){true, worker->lock, node, facts->now_us, worker->party, NOBODY},
               healthy_us - (group->lock.renew_every_us + group->grace_us) + 1);
    }
}

static void see_lapse(const struct inquiry *inquiry, const struct event *event)
{
    const struct facts *facts = inquiry->facts;
    int keys = keys_owned(facts, facts_party(facts, event), event->lock);
    if (!is_majority(facts, keys)) {
        return;
    }
    if (event->kind == EVENT_LOST) {
        judge_holder(inquiry, facts_worker(facts, event), -1);
        return;
    }
    for (const GList *entry = facts_believers(facts, event->lock)->head;
         entry != NULL && !is_majority(facts, keys - 1); entry = entry->next) {
        const struct worker_facts *worker = entry->data;
        if (worker->lock == event->lock && same_party(worker->party, facts_party(facts, event))) {
            judge_holder(inquiry, worker, event->node);
        }
    }
}

const struct checker missed_renewal_checker = {.kinds = KIND(EXPIRE) | KIND(LOST),
                                               .see = see_lapse};
