/* orphan and leak: keys that stay although their owner doesn't believe in them. */
#include "sim/check/checker.h"

/* How soon after a clock's jump the expiries that it brings are sure to have been observed. */
#define JUMP_SETTLES_US (100 * MILLISECOND)

static bool is_left_over(const struct facts *facts, const struct key_facts *key)
{
    return key->owner.client >= 0 && !facts->over && !party_believes(facts, key->owner, key->lock);
}

static struct suspicion suspect_key(const struct facts *facts, const struct key_facts *key)
{
    return (struct suspicion){true, key->lock, key->node, facts->now_us, key->owner, NOBODY};
}

/* Whether the span is still about this key as it is, and nothing has restarted its count. */
static bool goes_on(const struct suspicion *span, const struct key_facts *key, int64_t restart_us)
{
    return span->party.actor == key->owner.actor && span->node == key->node &&
           restart_us <= span->start_us;
}

static void *start_orphans(const struct facts *facts)
{
    return g_new0(struct suspicion, facts->key_count);
}

static void review_orphan(const struct inquiry *inquiry, const struct key_facts *key)
{
    const struct facts *facts = inquiry->facts;
    struct suspicion *span = (struct suspicion *)inquiry->state + key->index;
    bool suspect = is_left_over(facts, key) && party_is_alive(facts, key->owner);
    int64_t healthy_us = suspect ? healthy_since_us(facts, key->owner.client) : FOREVER;
    if (span->open && !goes_on(span, key, healthy_us)) {
        span->open = false;
        accuse(inquiry, span,
               facts->now_us - span->start_us - facts_group(facts, span->party.client)->grace_us);
    }
    if (!span->open && healthy_us < FOREVER) {
        *span = suspect_key(facts, key);
    }
}

static void review_orphans(const struct inquiry *inquiry, int lock)
{
    for (int i = 0; i < inquiry->facts->keys_per_lock; i++) {
        review_orphan(inquiry, &inquiry->facts->locks[lock].keys[i]);
    }
}

const struct checker orphan_checker = {.start = start_orphans, .review = review_orphans};

struct leak {
    struct suspicion span;
    int64_t set_reading_us; /* Redis's clock when the key's deadline was last set */
    int64_t start_reading_us;
    int64_t longest_us; /* on Redis's clock, up to its last jump */
    int64_t jumped_us;  /* when that was, or NO_VALUE */
};

static void *start_leaks(const struct facts *facts)
{
    return g_new0(struct leak, facts->key_count);
}

static int64_t reading_us(const struct facts *facts, int node)
{
    const struct clock *clock = &facts->nodes[node].clock;
    return clock_read_us(clock, facts->now_us) + clock->wall_offset_us;
}

/* A key that a jump has expired didn't stay through the time that was skipped. */
static void measure(const struct facts *facts, struct leak *leak)
{
    if (leak->jumped_us == NO_VALUE || facts->now_us - leak->jumped_us > JUMP_SETTLES_US) {
        int64_t stayed_us = reading_us(facts, leak->span.node) - leak->start_reading_us;
        leak->longest_us = MAX(leak->longest_us, stayed_us);
    }
}

static void see_leak(const struct inquiry *inquiry, const struct event *event)
{
    struct leak *leaks = inquiry->state;
    if (event->kind != EVENT_FAULT) {
        leaks[facts_key(inquiry->facts, event)->index].set_reading_us =
            reading_us(inquiry->facts, event->node);
        return;
    }
    bool jump = event->client < 0 && event->detail == FAULT_CLOCK_JUMP;
    for (size_t i = 0; jump && i < inquiry->facts->key_count; i++) {
        if (leaks[i].span.open && leaks[i].span.node == event->node) {
            measure(inquiry->facts, &leaks[i]);
            leaks[i].jumped_us = event->t_us;
        }
    }
}

static int64_t allowance_us(const struct group *group)
{
    const struct lock_settings *lock = &group->lock;
    return lock->lease_us + (lock->renew_every_us < FOREVER ? lock->renew_every_us : 0) +
           group->grace_us;
}

/* Nothing is known of a key while its server is down. */
static void review_leak(const struct inquiry *inquiry, const struct key_facts *key)
{
    const struct facts *facts = inquiry->facts;
    struct leak *leak = (struct leak *)inquiry->state + key->index;
    bool suspect = is_left_over(facts, key) && !facts->nodes[key->node].down;
    if (leak->span.open && !(suspect && goes_on(&leak->span, key, key->late_us))) {
        leak->span.open = false;
        measure(facts, leak);
        accuse(inquiry, &leak->span,
               leak->longest_us - allowance_us(facts_group(facts, leak->span.party.client)));
    }
    if (!leak->span.open && suspect) {
        /* A clock that was set back has to catch up before the lease runs on. */
        *leak = (struct leak){.span = suspect_key(facts, key),
                              .set_reading_us = leak->set_reading_us,
                              .start_reading_us =
                                  MAX(reading_us(facts, key->node), leak->set_reading_us),
                              .jumped_us = NO_VALUE};
    }
}

static void review_leaks(const struct inquiry *inquiry, int lock)
{
    for (int i = 0; i < inquiry->facts->keys_per_lock; i++) {
        review_leak(inquiry, &inquiry->facts->locks[lock].keys[i]);
    }
}

const struct checker leak_checker = {.start = start_leaks,
                                     .kinds = KIND(FAULT) | KIND(ACQUIRE) | KIND(RENEW),
                                     .see = see_leak,
                                     .review = review_leaks};
