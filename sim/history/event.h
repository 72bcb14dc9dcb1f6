/* What happened in a run. Events are all that checkers, timings and reports know of it. They come
 * in order of time, and EVENT_END is the last. Histories store these numbers: append only.
 *
 * An actor is one life of a process (thread 0) or of a worker. Actors are numbered from 0 in each
 * run, and EVENT_START introduces each. */
#pragma once

#include "sim/scenario/scenario.h"

enum event_kind {
    /* What Redis did to a lock's key, as observed on `node`. `client`, `thread` and `actor` are the
     * command's sender, `detail` its enum operation, and `since_us` when it was sent. While the key
     * stays, `value` is its PTTL in ms and `deadline_us` its deadline; -1 and NO_VALUE without. */
    EVENT_ACQUIRE, /* created, overwritten, or re-entered by its owner */
    EVENT_REFUSE,  /* an acquire's command left it with its owner */
    EVENT_RENEW,   /* its deadline was set */
    EVENT_RELEASE, /* deleted */
    EVENT_COMMAND, /* named by a command that changed neither its owner nor its deadline */
    /* The same, with no command behind it: the actor is the key's owner. */
    EVENT_EXPIRE,
    EVENT_VANISH,  /* evicted, or lost in a restart or failover; `detail`: the enum fault_kind */
    EVENT_INHERIT, /* found on a restarted server or a new primary */

    /* What a worker did and believed. `ref` numbers the run's holds from 1, and `value` is the
     * hold's token or NO_VALUE. Every wait ends in one EVENT_HOLD or EVENT_GIVE_UP, and every hold
     * in one EVENT_UNLOCK, EVENT_LOST or EVENT_DROP; `since_us` is then when it began. */
    EVENT_WAIT,
    EVENT_GIVE_UP,  /* `detail`: enum outcome */
    EVENT_HOLD,     /* `deadline_us`: its validity; `detail`: 1 if renewal is on */
    EVENT_UNLOCK,   /* it calls the outermost release while it believes */
    EVENT_LOST,     /* `detail`: OUTCOME_REFUSED if told, OUTCOME_EXPIRED if its validity passed */
    EVENT_DROP,     /* `detail`: OUTCOME_DIED or OUTCOME_UNFINISHED */
    EVENT_UNLOCKED, /* a release returned; `detail`: enum outcome; `since_us`: the call */
    EVENT_REENTER,  /* a nested acquire returned; `detail`: enum outcome */
    EVENT_RENEWED,  /* the client learnt that a renewal worked; `since_us`: when it began */
    EVENT_VALID,    /* its validity moved to `deadline_us` */

    /* At the resource. `ref` is the hold and `value` its token. */
    EVENT_READ,
    EVENT_WRITE,
    EVENT_FENCED, /* refused; `detail`: 1 for a write */

    /* Faults. `client` or `node` is the one hit, with `thread` if it is a single worker. `ref` is
     * the fault's index in the scenario, `detail` its enum fault_kind and `value` the drawn `by`.
     */
    EVENT_FAULT,   /* `deadline_us`: its planned end, if any */
    EVENT_HEAL,    /* a lasting fault is over; `since_us`: when it fired */
    EVENT_BACKLOG, /* `value`: 1 once `client` has delayed messages on their way, 0 once none */
    /* A message that a fault held up arrives: a request at `node` or, with `detail` 1, a reply from
     * it. `since_us` is when it was sent. */
    EVENT_LATE,

    EVENT_START,   /* an actor starts; a process comes before its workers */
    EVENT_DIE,     /* an actor dies; workers come before their process */
    EVENT_PROMOTE, /* `node` is now the primary: of `lock`, or of all */
    EVENT_END,     /* `value`: the uncertainty of this run's times, 0 in the virtual engine */
    EVENT_KIND_COUNT,
};

enum outcome {
    OUTCOME_OK,
    OUTCOME_REFUSED, /* the lock was taken, or wasn't the caller's */
    OUTCOME_FAILED,  /* an error, so the result may be unknown */
    OUTCOME_CANCELLED,
    OUTCOME_EXPIRED,
    OUTCOME_DIED,
    OUTCOME_UNFINISHED, /* the run ended first */
};

/* Unused indexes are -1, and unused 64-bit fields NO_VALUE. It has no padding. */
struct event {
    int64_t t_us;
    int64_t since_us;
    int64_t deadline_us;
    int64_t value;
    int64_t ref;
    int32_t client;
    int32_t thread; /* 0: the whole process */
    int32_t actor;
    int32_t lock;
    int32_t node;
    uint16_t kind;
    uint16_t detail;
};

/* As in the `events` view. */
extern const char *const event_names[EVENT_KIND_COUNT];

static inline struct event event_at(int64_t t_us, enum event_kind kind)
{
    return (struct event){.t_us = t_us,
                          .since_us = NO_VALUE,
                          .deadline_us = NO_VALUE,
                          .value = NO_VALUE,
                          .ref = NO_VALUE,
                          .client = -1,
                          .actor = -1,
                          .lock = -1,
                          .node = -1,
                          .kind = (uint16_t)kind};
}

/* Whether its EVENT_FAULT is followed by an EVENT_HEAL, unless the run ends first. */
static inline bool fault_lasts(const struct fault_spec *spec)
{
    return !fault_kinds[spec->kind].instant &&
           !(spec->kind == FAULT_CRASH && spec->part == PART_WORKER);
}

/* Where events go. */
struct sink {
    void (*take)(void *context, const struct event *event);
    void *context;
};
