/* One run of a scenario, and what happened in it: the rounds that its workers really did, and the
 * faults that really fired. Scripted scenarios are made from these. */
#pragma once

#include "sim/check/check.h"
#include "sim/search/pool.h"

/* What is not known, or never came, is NO_VALUE. */
struct round {
    int client;
    int thread;
    int lock;
    int previous;       /* the same client's round before this one, or -1 */
    int64_t asked_us;   /* its wait began */
    int64_t granted_us; /* the request that Redis granted was sent */
    int64_t held_us;
    int64_t read_us;
    int64_t written_us; /* whether or not the resource accepted it */
    int64_t gave_up_us;
};

struct witness {
    struct scenario *scenario; /* owned */
    int64_t seed;
    int64_t events;
    property_set violated;
    struct violation first[PROPERTY_COUNT]; /* of each of those */
    GArray *rounds;                         /* struct round, by `asked_us` */
    GArray *firings;                        /* struct event: each EVENT_FAULT */
};

/* Takes the scenario, also when it fails. */
struct witness *witness_run(struct pool *pool, struct scenario *scenario, int64_t seed,
                            GError **error);
struct witness *witness_ref(struct witness *witness);
void witness_unref(struct witness *witness);

/* For g_autoptr(OwnedWitness). */
typedef struct witness OwnedWitness;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedWitness, witness_unref)

static inline const struct round *witness_round(const struct witness *witness, guint index)
{
    return &g_array_index(witness->rounds, struct round, index);
}

static inline const struct event *witness_firing(const struct witness *witness, guint index)
{
    return &g_array_index(witness->firings, struct event, index);
}

/* The work that it drew, to within the latency. A round that was cut short gets the most that its
 * group does, which behaves the same up to the cut. */
int64_t round_work_us(const struct witness *witness, const struct round *round);
/* When a fault stopped acting: at once for an instant, and FOREVER if it has no end. */
int64_t firing_end_us(const struct event *firing);
