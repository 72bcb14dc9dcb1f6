/* token-order. A worker may hear of its grant long after Redis made it, and after later holds, so
 * each wait keeps the tokens that its own will have to lie between. */
#include "sim/check/checker.h"

struct token {
    int64_t value;
    struct party party;
};

/* The grant that a wait may end in. It lies from `first` to `last` in the order of all grants; they
 * differ where only the process is known, or Redis was not seen to grant anything. */
struct grant {
    bool seen;
    int64_t sent_us;
    int64_t first;
    int64_t last;
    struct token floor;
    struct token ceiling;
    GList entry;
};

struct resource {
    struct token greatest;
    GQueue grants; /* seen, and not yet heard of */
};

struct tokens {
    int64_t count;
    int64_t promoted; /* the count at the last failover */
    struct resource *resources;
    struct grant grants[]; /* for each worker */
};

static const struct token no_ceiling = {INT64_MAX, {-1, 0, -1, -1}};

static void *start(const struct facts *facts)
{
    size_t grants = sizeof(struct grant) * (size_t)facts->worker_count;
    size_t resources = sizeof(struct resource) * (size_t)facts->scenario->lock_count;
    struct tokens *tokens = g_malloc0(sizeof *tokens + grants + resources);
    tokens->resources = (struct resource *)(void *)&tokens->grants[facts->worker_count];
    for (int lock = 0; lock < facts->scenario->lock_count; lock++) {
        tokens->resources[lock].greatest = (struct token){NO_VALUE, NOBODY};
    }
    return tokens;
}

static void forget(struct resource *resource, struct grant *grant)
{
    if (grant->seen) {
        grant->seen = false;
        g_queue_unlink(&resource->grants, &grant->entry);
    }
}

static void begin(struct tokens *tokens, struct resource *resource, struct grant *grant)
{
    forget(resource, grant);
    *grant = (struct grant){.first = ++tokens->count,
                            .floor = resource->greatest,
                            .ceiling = no_ceiling,
                            .entry.data = grant};
}

/* Of a worker's grants, its hold comes from the one that it asked for last. */
static void note_grant(struct tokens *tokens, struct resource *resource, struct grant *grant,
                       int64_t sent_us, bool surely_its_own)
{
    if (grant->seen && surely_its_own && sent_us <= grant->sent_us) {
        return;
    }
    if (!grant->seen || surely_its_own) {
        begin(tokens, resource, grant);
        grant->seen = true;
        g_queue_push_tail_link(&resource->grants, &grant->entry);
    }
    grant->sent_us = sent_us;
    grant->last = ++tokens->count;
    grant->ceiling = no_ceiling;
}

static void see_acquire(const struct inquiry *inquiry, const struct event *event,
                        struct resource *resource)
{
    const struct facts *facts = inquiry->facts;
    struct tokens *tokens = inquiry->state;
    struct party party = facts_party(facts, event);
    const struct key_facts *key = facts_key(facts, event);
    int others =
        keys_owned(facts, party, event->lock) - (key->exists && same_party(key->owner, party));
    if (is_majority(facts, others) || !is_majority(facts, others + 1)) {
        return;
    }
    int threads = facts_group(facts, event->client)->threads;
    int count = event->thread > 0 ? 1 : threads;
    const struct worker_facts *workers =
        facts->clients[event->client].workers + MAX(event->thread - 1, 0);
    for (const struct worker_facts *worker = workers; worker < workers + count; worker++) {
        if (worker->waits && worker->lock == event->lock && same_party(worker->party, party) &&
            event->since_us >= worker->since_us) {
            note_grant(tokens, resource, &tokens->grants[worker->index], event->since_us,
                       count == 1);
        }
    }
}

/* A deposed primary's grants aren't observed, so one may have replaced a grant from before. */
static void see_command(const struct inquiry *inquiry, const struct event *event,
                        struct resource *resource)
{
    struct tokens *tokens = inquiry->state;
    for (GList *entry = resource->grants.head; entry != NULL && event->detail == OP_ACQUIRE;) {
        struct grant *grant = entry->data;
        entry = entry->next;
        struct party party = inquiry->facts->workers[grant - tokens->grants].party;
        if (grant->last <= tokens->promoted && event->since_us > grant->sent_us &&
            same_party(party, facts_party(inquiry->facts, event))) {
            forget(resource, grant);
            grant->ceiling = no_ceiling;
        }
    }
}

static void see_hold(const struct inquiry *inquiry, const struct event *event,
                     struct resource *resource, const struct grant *grant)
{
    struct token token = {event->value, facts_party(inquiry->facts, event)};
    if (token.value <= grant->floor.value) {
        accuse_event(inquiry, event, grant->floor.party);
    } else if (grant->ceiling.party.client >= 0 && token.value >= grant->ceiling.value) {
        accuse_event(inquiry, event, grant->ceiling.party);
    }
    for (GList *entry = resource->grants.head; entry != NULL; entry = entry->next) {
        struct grant *other = entry->data;
        if (grant->seen && grant->last < other->first && token.value > other->floor.value) {
            other->floor = token;
        } else if (grant->first > other->last && token.value <= other->ceiling.value) {
            other->ceiling = token;
        }
    }
    if (token.value > resource->greatest.value) {
        resource->greatest = token;
    }
}

static void see(const struct inquiry *inquiry, const struct event *event)
{
    const struct facts *facts = inquiry->facts;
    struct tokens *tokens = inquiry->state;
    if (event->kind == EVENT_PROMOTE) {
        tokens->promoted = tokens->count;
        return;
    }
    struct resource *resource = &tokens->resources[facts->scenario->locks[event->lock].resource];
    if (event->kind == EVENT_ACQUIRE || event->kind == EVENT_COMMAND) {
        (event->kind == EVENT_ACQUIRE ? see_acquire : see_command)(inquiry, event, resource);
        return;
    }
    const struct worker_facts *worker = facts_worker(facts, event);
    struct grant *grant = &tokens->grants[worker->index];
    if (event->kind == EVENT_HOLD && event->value != NO_VALUE && worker->waits) {
        see_hold(inquiry, event, resource, grant);
    }
    forget(&tokens->resources[facts->scenario->locks[worker->lock].resource], grant);
    if (event->kind == EVENT_WAIT) {
        begin(tokens, resource, grant);
    }
}

const struct checker token_order_checker = {.start = start,
                                            .kinds = KIND(ACQUIRE) | KIND(COMMAND) | KIND(PROMOTE) |
                                                     KIND(WAIT) | KIND(HOLD) | KIND(GIVE_UP),
                                            .see = see};
