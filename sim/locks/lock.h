/* The interface between a lock under test and the client process that hosts it. The host gives
 * it clocks, alarms and connections; the workers call it, and it answers with reports.
 *
 * The host never calls into the lock from inside one of the lock's own calls to it, and holds a
 * callback back while the part that it belongs to is paused. */
#pragma once

#include <stddef.h>

#include "sim/base/error.h"
#include "sim/base/rng.h"
#include "sim/history/event.h"

/* Who runs a piece of code. PART_PROCESS stops only with the whole process. */
struct part {
    enum part_kind kind;
    int thread; /* for PART_WORKER */
};

/* Why a command is sent: for triggers, and to tell whose it is. */
struct purpose {
    enum operation operation;
    bool first;    /* the operation's first command; again when that is resent after NOSCRIPT */
    bool overhead; /* a handshake or script load, which triggers skip */
    int actor;     /* the worker's, from its call; -1 for the whole process */
    int lock;      /* or -1 */
};

/* A worker's call. Each is answered by one report, and a worker makes one call at a time. */
struct call {
    int thread;
    int actor; /* differs for a worker that was restarted */
    int lock;
    int64_t wait_us; /* acquire: 0 tries once; may be FOREVER */
    /* The worker's successful acquires that are not yet released, not counting this call's own:
     * 0 for the outermost acquire and the outermost release. */
    int depth;
};

enum report_kind {
    REPORT_ACQUIRED, /* these three answer a call */
    REPORT_EXTENDED,
    REPORT_RELEASED,
    REPORT_RENEWED, /* these may come at any time, and are ignored outside a hold of that lock */
    REPORT_VALID,
    REPORT_LOST,
};

/* Times are on the host's monotonic clock. */
struct report {
    enum report_kind kind;
    int thread;
    int lock;
    enum outcome outcome;   /* of a call; a refused extend is a loss */
    int64_t token;          /* ACQUIRED; or NO_VALUE */
    bool renews;            /* ACQUIRED: something is meant to renew this hold */
    int64_t valid_until_us; /* ACQUIRED, EXTENDED, RENEWED, VALID; or NO_VALUE */
    int64_t started_us;     /* RENEWED: when the renewal began */
};

struct link_handler {
    /* Optional: a request has left the process, so its timeout may start. */
    void (*left)(void *context);
    /* One whole reply or pushed message, in RESP. */
    void (*reply)(void *context, const char *bytes, size_t size);
    /* The far end closed or refused. Nothing follows, and the lock still closes its end. */
    void (*closed)(void *context);
};

/* For `connect`: the single server, or whichever is the primary at that moment. */
#define NODE_PRIMARY (-2)

struct alarm;
struct link;
struct host;

struct host_ops {
    int64_t (*now_us)(struct host *host); /* monotonic */
    int64_t (*wall_us)(struct host *host);
    double (*rate)(struct host *host); /* of both, under the drift of the moment */

    struct alarm *(*alarm_new)(struct host *host, struct part part, void (*ring)(void *context),
                               void *context);
    /* Replaces the earlier setting, even one that is due. A past time rings as soon as the part
     * runs; FOREVER never does. */
    void (*alarm_set)(struct alarm *alarm, int64_t at_us);
    void (*alarm_free)(struct alarm *alarm);

    /* Usable at once. Requests leave while `sender` runs, and the handler runs as `receiver`. */
    struct link *(*connect)(struct host *host, int node, struct part sender, struct part receiver,
                            const struct link_handler *handler, void *context);
    /* One whole command, in RESP. The bytes are copied. */
    void (*send)(struct link *link, const char *bytes, size_t size, const struct purpose *purpose);
    /* What was sent still arrives. The handler is not called again. */
    void (*close)(struct link *link);

    /* Starts the workers of a lock that `starts_slowly`. Once in each life. */
    void (*ready)(struct host *host);
    void (*report)(struct host *host, const struct report *report);
    /* Ends the run with this error, which the host takes. */
    void (*fail)(struct host *host, GError *error);
};

/* One life of a client process. */
struct host {
    const struct host_ops *ops;
    const struct scenario *scenario;
    const struct group *group;
    int client;
    int actor;
    struct rng rng; /* for the lock's own use */
};

struct lock_type {
    /* Returns the state that the other functions get; NULL after calling `fail`. */
    void *(*start)(struct host *host);
    /* The process is dead, so nothing more leaves it. Frees the state, with its alarms and links.
     */
    void (*stop)(void *state);

    void (*acquire)(void *state, const struct call *call);
    void (*extend)(void *state, const struct call *call);
    void (*release)(void *state, const struct call *call);
    /* Interrupts the call in progress, which is still answered. */
    void (*cancel)(void *state, int thread);
    /* The worker is gone, and its call is not answered. */
    void (*worker_died)(void *state, int thread);

    /* Optional, for a real process: a fault on this client begins or ends. */
    void (*fault)(void *state, const struct fault_spec *fault, int thread, int64_t by_us,
                  bool begins);
    /* It never looks at how many subscribers a channel has, which lets an engine save work. */
    bool ignores_subscriber_counts;
    /* It takes no calls until it has said `ready`. */
    bool starts_slowly;
};

extern const struct lock_type watchlock_lock;
extern const struct lock_type lua_lock;
