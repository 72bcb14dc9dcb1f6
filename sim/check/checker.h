/* What a property's checker is, and how it accuses. */
#pragma once

#include "sim/check/check.h"
#include "sim/check/facts.h"

/* What a checker is given. */
struct inquiry {
    const struct facts *facts;
    enum property property;
    void *state;
    GArray *accusations;
};

#define KIND(name) (UINT32_C(1) << EVENT_##name)

/* Every member is optional. */
struct checker {
    /* Returns its state, which is freed with g_free(). */
    void *(*start)(const struct facts *facts);
    /* Sees an event of one of these kinds before the facts have taken it in. */
    uint32_t kinds;
    void (*see)(const struct inquiry *inquiry, const struct event *event);
    /* Looks at a lock after an event that may have changed something for it. */
    void (*review)(const struct inquiry *inquiry, int lock);
};

extern const struct checker overlap_checker, stale_write_checker, silent_loss_checker,
    foreign_release_checker, foreign_renewal_checker, token_order_checker, overlong_lease_checker,
    missed_renewal_checker, orphan_checker, leak_checker, stall_checker;

/* A span that is open, or a violation that ends now. */
struct suspicion {
    bool open;
    int lock;
    int node;
    int64_t start_us;
    struct party party;
    struct party other;
};

struct accusation {
    struct violation violation;
    int64_t margin_us; /* by how much the run's times would have to be wrong to clear it */
};

/* Does nothing unless the margin is above zero. */
void accuse(const struct inquiry *inquiry, const struct suspicion *suspicion, int64_t margin_us);
/* For what happened at one instant, and doesn't depend on how long anything took. */
void accuse_event(const struct inquiry *inquiry, const struct event *event, struct party other);
