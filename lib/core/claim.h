/* Locks, and this client's claims on them. A claim is one attempt and all that follows from it:
 *
 *   ASKING -> GRANTED -> HELD -> FORFEIT
 *      |         |        |       |
 *      +---------+--------+-------+--> LEAVING -> freed
 *
 * 1. Its field is used by no other claim, ever.
 * 2. It is freed only when every server that may have its key has answered a release.
 * 3. A hold is valid until a lease, less the drift allowance, after the time by which a majority of
 *    its legs had been asked for what they then confirmed. Once that has passed it stays lost.
 *
 * attempt.c has the first two states, hold.c the next two, and release.c the last. */
#pragma once

#include "lib/core/link.h"

struct wl_lock {
    struct wl_entry entry;
    struct wl_claim *claims;
    struct wl_queue *queue; /* while threads wait for it */
    uint32_t references;
    uint16_t slot; /* 0 outside a cluster */
    char name[];
};

/* A thread that has asked for a lock. */
struct wl_owner {
    struct wl_entry entry;
    struct wl_list holds;
    uint64_t id;
};

enum wl_claim_state { WL_ASKING, WL_GRANTED, WL_HELD, WL_FORFEIT, WL_LEAVING };

struct wl_claim {
    struct wl_job job;
    struct wl_lock *lock;
    struct wl_claim *next; /* on the same lock */
    struct wl_list in_owner;
    struct wl_task *task;     /* the call that waits on it, if any */
    struct wl_node *importer; /* where its next command goes, after ASK */
    const char *loss;         /* FORFEIT: why */
    uint64_t owner;
    int64_t number;
    int64_t token;
    int64_t lease_us;
    int64_t valid_until_us;
    int64_t ends_us;       /* HELD: the cap on the hold. Otherwise when this state is given up */
    int64_t renew_from_us; /* legs that were last confirmed before this time are to be renewed */
    int64_t retry_us;
    int tag;
    int count;
    uint8_t state;
    uint8_t failures;
    bool renews;
    bool renews_alone; /* a batch with it has failed */
    bool was_held;

    wl_legs placed;     /* its key may be there, or may yet land */
    wl_legs unsure;     /* a command for it has had an unknown outcome */
    wl_legs busy;       /* an acquire, raise or release is out */
    wl_legs renewing;   /* a renewal is out */
    wl_legs raised;     /* the server's counter has reached its token */
    wl_legs restorable; /* its key may be put back, once in each round of renewals */
    wl_legs resent;     /* LEAVING: a release has had an unknown outcome */
    wl_legs deleted;    /* LEAVING: the key was its own until the release */
    wl_legs absent;     /* LEAVING: it wasn't */

    /* For each leg, when the command that last confirmed the key was sent, or WL_LONG_AGO_US; and
     * then for each leg, the not-after time of its latest acquire. */
    int64_t confirmed_us[];
};

static inline struct wl_text wl_lock_name(const struct wl_lock *lock)
{
    return (struct wl_text){lock->name, lock->entry.key_size};
}

static inline int64_t *wl_claim_not_after_us(const struct wl_core *core, struct wl_claim *claim,
                                             int leg)
{
    return &claim->confirmed_us[core->leg_count + leg];
}

/* claim.c */

/* Takes a reference. Returns NULL without memory. */
struct wl_lock *wl_lock_get(struct wl_core *core, struct wl_text name);
void wl_lock_put(struct wl_core *core, struct wl_lock *lock);
/* The owner's claim that is HELD or FORFEIT, or NULL. */
struct wl_claim *wl_claim_find(const struct wl_core *core, uint64_t owner, struct wl_text name);
/* Returns NULL without memory. */
struct wl_claim *wl_claim_new(struct wl_core *core, struct wl_lock *lock,
                              const struct wl_call *call);
void wl_claim_free(struct wl_core *core, struct wl_claim *claim);
/* Visits every claim. `visit` frees nothing. */
void wl_claims_each(struct wl_core *core, void (*visit)(struct wl_core *, struct wl_claim *));

/* The legs on which its key has been confirmed. */
wl_legs wl_claim_confirmed(const struct wl_core *core, const struct wl_claim *claim);
/* The server for its next command on a leg; or NULL, and the claim is parked. */
struct wl_node *wl_claim_reach(struct wl_core *core, struct wl_claim *claim, int leg);
/* The link for the claim's next command to that server, prepared for it; or NULL. */
struct wl_link *wl_claim_lane(struct wl_core *core, struct wl_claim *claim, struct wl_node *node);
/* Sends core->command, and marks the leg busy. */
bool wl_claim_send(struct wl_core *core, struct wl_claim *claim, struct wl_link *link,
                   struct wl_request request);
/* Notes a failed command, and paces the next. */
void wl_claim_fail(struct wl_core *core, struct wl_claim *claim, const struct wl_answer *answer);

/* attempt.c */

/* Sends an acquire on one leg, whose server is ready. */
void wl_attempt_send(struct wl_core *core, struct wl_claim *claim, int leg, bool first);
void wl_attempt_step(struct wl_core *core, struct wl_claim *claim);

/* hold.c */

/* Makes a grant a hold. */
void wl_hold_begin(struct wl_core *core, struct wl_claim *claim, struct wl_owner *owner);
void wl_hold_step(struct wl_core *core, struct wl_claim *claim);
/* Does nothing unless the claim is HELD. `cause` is a literal. */
void wl_hold_lose(struct wl_core *core, struct wl_claim *claim, const char *cause);
/* NULL while it may be trusted; otherwise why not. */
const char *wl_hold_loss(const struct wl_claim *claim, int64_t now_us);
struct wl_hold_state wl_hold_state_of(const struct wl_claim *claim);
/* A server is back. Every hold looks again, and if it is another server, is renewed at once. */
void wl_holds_review(struct wl_core *core, bool replaced);

/* renewal.c */

/* Puts a leg in line for the next batch. Returns false without memory. */
bool wl_renewal_add(struct wl_core *core, struct wl_claim *claim, int leg, struct wl_node *node);
void wl_renewals_send(struct wl_core *core);

/* release.c */

/* From any state. The claim's task, if it has one, is not told. */
void wl_release_begin(struct wl_core *core, struct wl_claim *claim);
void wl_release_step(struct wl_core *core, struct wl_claim *claim);
