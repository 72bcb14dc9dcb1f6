/* A validated scenario, with every default filled in. Everything outside sim/scenario only reads
 * it. Clients, locks, nodes and faults are known everywhere by their index in it, from 0; threads
 * count from 1. Histories store the numbers of these enums: append only. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "sim/base/units.h"
#include "sim/check/property.h"

enum lock_kind { LOCK_WATCHLOCK, LOCK_LUA, LOCK_DRIVER };

struct lock_settings {
    enum lock_kind kind;
    char *use;     /* as messages name it: "watchlock", a bundled lock or a script's path */
    char *script;  /* LOCK_LUA: the script's text */
    char **driver; /* LOCK_DRIVER: its command line, ending in NULL */
    char *folder;  /* LOCK_DRIVER: where it starts, as an absolute path */
    int64_t lease_us;
    int64_t renew_every_us; /* FOREVER for a fixed lease */
    int64_t timeout_us;
    int64_t retry_every_us;
    char *key_prefix;
    json_t *options; /* an object, never NULL */
};

/* One for each pair of name and key. Groups with different key prefixes give one name several
 * keys, and all of them guard the same resource. */
struct lock_spec {
    char *name;
    char *key;
    int resource; /* the first lock with this name */
};

/* `extend-after: work` */
#define EXTEND_AFTER_WORK (FOREVER - 1)

struct group {
    char *name;
    int first_client; /* its members are consecutive */
    int count;
    int threads;
    int *locks;
    int lock_count;
    struct range start_us;
    struct range wait_us; /* may be FOREVER */
    struct range work_us; /* may be FOREVER */
    struct range think_us;
    int64_t rounds; /* may be FOREVER */
    int reenter;
    struct range extend_after_us; /* may be FOREVER or EXTEND_AFTER_WORK */
    struct lock_settings lock;
    int64_t grace_us; /* expect.grace, or its default for this group's lock */
};

struct client_spec {
    char *name;
    const struct group *group;
};

enum topology {
    TOPOLOGY_SINGLE,
    TOPOLOGY_REPLICATED,
    TOPOLOGY_QUORUM,
    TOPOLOGY_SENTINEL,
    TOPOLOGY_CLUSTER,
};

struct redis_settings {
    enum topology topology;
    int nodes; /* node i is called redis-(i+1); redis-1 starts as the primary */
    struct range replication_lag_us;
    int64_t failover_after_us; /* sentinel and cluster: the silence that marks a server as down */
    bool aof;
    char **config; /* name, value, name, value, ..., NULL */
};

enum fault_kind {
    FAULT_PAUSE,
    FAULT_CRASH,
    FAULT_CANCEL,
    FAULT_PARTITION,
    FAULT_DELAY,
    FAULT_RESET,
    FAULT_CLOCK_JUMP,
    FAULT_CLOCK_DRIFT,
    FAULT_EVICT,
    FAULT_FLUSH_SCRIPTS,
    FAULT_FILL_MEMORY,
    FAULT_FAILOVER,
    FAULT_MOVE_SLOT, /* cluster: the held locks' slots move to another primary */
    FAULT_KIND_COUNT,
};

struct fault_info {
    const char *name;
    bool instant;          /* takes no `for` */
    const char *on_client; /* what it does there; NULL where it doesn't apply */
    const char *on_redis;
};

extern const struct fault_info fault_kinds[FAULT_KIND_COUNT];

enum part_kind { PART_PROCESS, PART_WORKER, PART_WATCHDOG };

enum target_kind {
    TARGET_CLIENTS, /* a client, a group or `all`: `count` clients from `first` */
    TARGET_HOLDER,
    TARGET_WAITER,
    TARGET_RANDOM,
    TARGET_NODES, /* `redis` or `redis-N`: `count` nodes from `first` */
    TARGET_PRIMARY,
    TARGET_REPLICA,
};

struct target {
    enum target_kind kind;
    int first;
    int count;
};

/* The far end of the links that a partition or delay applies to. */
enum far_end {
    FROM_REDIS, /* a client's default */
    FROM_NODE,
    FROM_RESOURCE,
    FROM_ALL, /* a server's default */
    FROM_CLIENTS,
    FROM_PRIMARY,
};

enum direction { DIRECTION_BOTH, DIRECTION_REQUESTS, DIRECTION_REPLIES };

/* What a message is sent for. */
enum operation { OP_NONE, OP_ACQUIRE, OP_RENEW, OP_RELEASE, OP_WRITE };

enum moment_side { MOMENT_NONE, MOMENT_BEFORE, MOMENT_AFTER };

/* `after GET in release`. With no command, it is the operation's first command. With a command,
 * OP_NONE stands for any operation. */
struct moment {
    enum moment_side side;
    enum operation operation;
    char *command; /* upper case, or NULL */
};

struct fault_spec {
    enum fault_kind kind;
    enum part_kind part;
    /* For a fault that only applies to Redis, a client target picks the traffic for `when`. */
    struct target target;
    struct range at_us;    /* FOREVER if not given; with `every`, the first firing */
    struct range every_us; /* FOREVER if not given */
    struct moment when;
    int64_t not_before_us; /* earlier moments don't count */
    int64_t nth;
    double chance;       /* 0 if not given */
    struct range for_us; /* FOREVER if not given */
    struct range by_us;
    double rate;
    enum far_end from;
    int from_node;
    enum direction direction;
    bool old_primary_lives; /* failover with `old-primary: lives`: it keeps its connections */
    bool optional;
    int line;
};

/* One entry of expect.limits. */
struct limit {
    char *name;    /* such as "wait-p99" */
    int64_t bound; /* microseconds, or a count */
};

struct expectation {
    property_set violates;
    property_set tolerates;
    struct limit *limits;
    int limit_count;
};

struct scenario {
    char *name;
    char *description;
    char *path; /* of its file, as given */
    int64_t duration_us;
    struct range seeds;
    double speed; /* what every duration here has been divided by: 1 without `--speed` */
    bool live;    /* it can only run in the live engine, or asks to with `engine: live` */
    struct group *groups;
    int group_count;
    struct client_spec *clients;
    int client_count;
    struct lock_spec *locks;
    int lock_count;
    bool fencing;
    struct range latency_us;
    struct redis_settings redis;
    struct fault_spec *faults;
    int fault_count;
    struct expectation expect;
    struct scenario_source *source; /* private to sim/scenario */
};
