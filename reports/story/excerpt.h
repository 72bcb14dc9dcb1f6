/* The events of a run that could bear on one violation. It keeps the latest few of each sort
 * before the violation, and the first and last few during it, so its size is bounded however long
 * the run is and however many bystanders it has. */
#pragma once

#include <glib.h>

#include "sim/check/check.h"

/* A worker, a whole process (thread 0), or nobody (client -1). */
struct party {
    int client;
    int thread;
};

#define NOBODY ((struct party){-1, 0})

static inline struct party party_of(const struct event *event)
{
    return (struct party){event->client, event->thread};
}

/* A process is the same party as each of its workers. */
static inline bool same_party(struct party left, struct party right)
{
    return left.client >= 0 && left.client == right.client &&
           (left.thread == right.thread || left.thread <= 0 || right.thread <= 0);
}

#define KIND(kind) (UINT32_C(1) << (kind))
#define KEY_LEAVES (KIND(EVENT_RELEASE) | KIND(EVENT_EXPIRE) | KIND(EVENT_VANISH))
#define KEY_ARRIVES (KIND(EVENT_ACQUIRE) | KIND(EVENT_INHERIT))
#define HOLD_ENDS (KIND(EVENT_UNLOCK) | KIND(EVENT_LOST) | KIND(EVENT_DROP))

/* A place is where a key counts: each node of a quorum, and otherwise Redis as a whole. */
static inline int place_count(const struct scenario *scenario)
{
    return scenario->redis.topology == TOPOLOGY_QUORUM ? scenario->redis.nodes : 1;
}

static inline int place_of(const struct scenario *scenario, const struct event *event)
{
    return scenario->redis.topology == TOPOLOGY_QUORUM ? MAX(event->node, 0) : 0;
}

struct note {
    struct event event;
    int64_t order;
    struct party owner; /* of the key, just before an event at Redis */
    int64_t token;      /* of the hold that an acquire led to */
    bool told;
};

struct excerpt;

/* The scenario must outlive it. */
struct excerpt *excerpt_new(const struct scenario *scenario, const struct violation *violation);
void excerpt_event(struct excerpt *excerpt, const struct event *event);
/* Frees the excerpt, and returns its notes in order. */
GArray *excerpt_finish(struct excerpt *excerpt);
