/* The pure core of libwatchlock. It reads no clock, socket or random source: every input carries
 * its time, and all work goes out through `struct wl_effects`. The runtime and the simulator drive
 * this same code, and every decision is made here.
 *
 * One thread at a time may be inside a core, and an effect never calls back into it. `now_us` is on
 * a monotonic clock that keeps counting while the machine is suspended, and never decreases from
 * one input to the next. After any input, wl_core_wake_us() may have changed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/watchlock.h"

/* An endless wait, a renewal that never comes, no cap. A few of them can be added up. */
#define WL_NEVER_US (INT64_C(1) << 60)
#define WL_CAUSE_SIZE 200

enum wl_topology {
    WL_TOPOLOGY_PRIMARY,  /* one server, with or without replicas */
    WL_TOPOLOGY_QUORUM,   /* independent servers, of which a majority decides */
    WL_TOPOLOGY_SENTINEL, /* the servers are sentinels */
    WL_TOPOLOGY_CLUSTER,  /* the servers are some of the cluster's nodes */
};

struct wl_address {
    const char *host; /* a name, an IPv4 or IPv6 address without brackets, or a socket's path */
    int port;         /* 0 for a Unix socket */
};

struct wl_server_settings {
    struct wl_address address;
    const char *username; /* NULL for none */
    const char *password; /* NULL for none */
    int database;
};

/* For `replica_acks`: the default, which follows the replicas that the primary has. */
#define WL_CORE_ACKS_AUTO (-1)

/* All of it is copied. Start from wl_core_defaults(). */
struct wl_core_settings {
    enum wl_topology topology;
    /* Servers that are discovered later get the first one's login and database. With Sentinel that
     * login is for the data servers, and the sentinels' own is below. */
    const struct wl_server_settings *servers;
    size_t server_count;
    const char *sentinel_master;
    const char *sentinel_username;
    const char *sentinel_password;

    int64_t lease_us;
    int64_t renew_every_us; /* 0: a third of the lease. WL_NEVER_US: leases are fixed */
    int64_t timeout_us;     /* for one command. 0: 3 s, or less for a short lease */
    int64_t max_hold_us;    /* or WL_NEVER_US */
    double drift;           /* the share of a lease that a holder doesn't count on */
    int replica_acks;       /* 0 waits for none */

    uint8_t id[16]; /* random, and different for every core that ever exists */
};

enum wl_call_kind {
    WL_CALL_CONNECT, /* succeeds once locks can be served, and otherwise says why not */
    WL_CALL_ACQUIRE,
    WL_CALL_EXTEND,
    WL_CALL_RELEASE,
    WL_CALL_FORCE_RELEASE, /* whoever holds it; WL_NOT_HELD if nobody did */
    WL_CALL_TIME_LEFT,     /* asks Redis, whoever holds it */
    WL_CALL_CLOSE, /* fails waits with WL_CLOSED and releases every hold, within a timeout */
};

/* What an owner holds, as far as this client knows. */
struct wl_hold_state {
    int count; /* acquires that are not yet released */
    int64_t token;
    int64_t valid_until_us; /* the hold may be trusted before this time */
    bool renews;
};

/* One blocking call. The caller zeroes it and fills in the request, and keeps it and its name in
 * place until wl_core_begin() or wl_core_claim() returns true, or wl_core_owner_gone() is called.
 */
struct wl_call {
    enum wl_call_kind kind;
    uint64_t owner; /* the calling thread: not 0, and not used again for another thread */
    const char *name;
    size_t name_size;
    int64_t wait_us;  /* ACQUIRE: 0 tries once; may be WL_NEVER_US */
    int64_t lease_us; /* ACQUIRE: above 0 for a fixed lease */
    int tag;          /* the caller's own; it comes back in purposes and notices */
    void *context;    /* the caller's own */

    /* The result. */
    enum wl_code code;
    struct wl_hold_state hold; /* ACQUIRE, EXTEND, RELEASE */
    int64_t time_left_ms;      /* TIME_LEFT: as PTTL, so -2 if it is free and -1 without expiry */
    char cause[WL_CAUSE_SIZE]; /* unless WL_OK: the reason, without the action or the lock's name */

    /* The core's own. */
    struct wl_task *task;
    bool finished;
};

enum wl_operation { WL_OP_NONE, WL_OP_ACQUIRE, WL_OP_RENEW, WL_OP_RELEASE };

/* Why a command is sent. Only the simulator looks. */
struct wl_purpose {
    enum wl_operation operation;
    bool first;     /* the first command of an attempt */
    bool overhead;  /* a handshake, script load or probe */
    uint64_t owner; /* 0 for the whole client */
    int tag;        /* or -1 */
};

/* News of a hold. The pointers last for the effect only. */
struct wl_notice {
    uint64_t owner;
    const char *name; /* followed by a NUL */
    size_t name_size;
    int tag;
    struct wl_hold_state hold;
    int64_t started_us; /* renewed: when the renewal was sent */
    const char *cause;  /* lost: why; a string literal */
};

struct wl_core;
struct wl_link; /* the core's end of a connection */

/* The work that the core hands out. None of these may block. */
struct wl_effects {
    /* Starts connecting, and returns the driver's end, which takes `send` at once; or NULL if it is
     * out of memory. Any other failure is reported later, through wl_core_closed(). */
    void *(*connect)(void *context, struct wl_link *link, const struct wl_address *address);
    /* One whole command, to be copied. A failure is reported later, through wl_core_closed(). */
    void (*send)(void *context, void *socket, const char *bytes, size_t size,
                 const struct wl_purpose *purpose);
    /* Comes once for every socket, possibly from inside wl_core_receive() or wl_core_closed() for
     * that same one. Its link is then gone. Unsent bytes may be dropped. */
    void (*close)(void *context, void *socket);
    /* The call's thread should wake and call wl_core_claim(). */
    void (*ready)(void *context, struct wl_call *call);
    /* A hold can no longer be trusted. Comes at most once for each hold, and not after release. */
    void (*lost)(void *context, const struct wl_notice *notice);
    /* Optional: the watchdog has moved a hold's validity. */
    void (*renewed)(void *context, const struct wl_notice *notice);
};

struct wl_core_settings wl_core_defaults(void);

/* Sends nothing: connections open when they are first needed. Returns WL_INVALID for settings that
 * cannot work, or WL_SYSTEM, with the reason in `cause`. `effects` must outlive the core. */
enum wl_code wl_core_new(const struct wl_core_settings *settings, const struct wl_effects *effects,
                         void *context, struct wl_core **out, char cause[WL_CAUSE_SIZE]);
/* Closes every socket, and has no other effect: what is still held is left to expire. */
void wl_core_free(struct wl_core *core);

/* Returns true if the call is over already. Otherwise `ready` follows, from a later input. */
bool wl_core_begin(struct wl_core *core, int64_t now_us, struct wl_call *call);
/* Called by the call's own thread after `ready`. Returns true if the call is over. A grant becomes
 * a hold only here, so one that went stale while its thread slept is given back: the result is then
 * false, and `ready` comes again. */
bool wl_core_claim(struct wl_core *core, int64_t now_us, struct wl_call *call);
/* Makes an acquire that isn't over end in WL_CANCELLED, through `ready` unless that has come
 * already. Other calls go on. */
void wl_core_cancel(struct wl_core *core, int64_t now_us, struct wl_call *call);
/* A thread has ended. Its locks are released, and its call in progress (or NULL) is forgotten. */
void wl_core_owner_gone(struct wl_core *core, int64_t now_us, uint64_t owner, struct wl_call *call);

/* WL_OK, WL_LOST or WL_NOT_HELD. It changes nothing and has no effects. */
enum wl_code wl_core_inspect(const struct wl_core *core, int64_t now_us, uint64_t owner,
                             const char *name, size_t name_size, struct wl_hold_state *state);

/* Bytes from a server, split anywhere. */
void wl_core_receive(struct wl_core *core, int64_t now_us, struct wl_link *link, const char *bytes,
                     size_t size);
/* The connection failed or was closed by the server. `reason` is copied. `close` follows. */
void wl_core_closed(struct wl_core *core, int64_t now_us, struct wl_link *link, const char *reason);

/* When wl_core_tick() is next due, or WL_NEVER_US. Ticking early is harmless. Only a tick renews
 * and times out, so the driver reads what has arrived before it ticks. */
int64_t wl_core_wake_us(const struct wl_core *core);
void wl_core_tick(struct wl_core *core, int64_t now_us);
