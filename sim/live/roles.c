#include "sim/live/roles.h"

#include <string.h>

#include "sim/live/config.h"
#include "sim/live/watch.h"

struct role {
    struct roles *roles;
    int node;
    int questions; /* unanswered */
    int64_t offset;
};

struct roles {
    struct live *live;
    struct role *nodes;
    int *shards; /* of each lock */
    int leaders[CLUSTER_SHARDS];
};

struct roles *roles_new(struct live *live)
{
    struct roles *roles = g_new(struct roles, 1);
    *roles = (struct roles){.live = live,
                            .nodes = g_new(struct role, live->scenario->redis.nodes),
                            .shards = g_new0(int, live->scenario->lock_count)};
    for (int shard = 0; shard < CLUSTER_SHARDS; shard++) {
        roles->leaders[shard] = shard;
    }
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        roles->nodes[node] = (struct role){.roles = roles, .node = node};
    }
    return roles;
}

void roles_free(struct roles *roles)
{
    g_free(roles->nodes);
    g_free(roles->shards);
    g_free(roles);
}

static enum topology topology_of(const struct roles *roles)
{
    return roles->live->scenario->redis.topology;
}

bool roles_speaks(const struct roles *roles, int node, int lock)
{
    return topology_of(roles) == TOPOLOGY_QUORUM || roles->leaders[roles->shards[lock]] == node;
}

int roles_leader(const struct roles *roles, int shard)
{
    return roles->leaders[shard];
}

int64_t roles_offset(const struct roles *roles, int node)
{
    return roles->nodes[node].offset;
}

/* In a cluster, `target: primary` means that of the first lock. */
void roles_place(struct roles *roles, int lock, int shard)
{
    struct live *live = roles->live;
    roles->shards[lock] = shard;
    struct event event = event_at(live_now_us(live), EVENT_PROMOTE);
    event.lock = lock;
    event.node = roles->leaders[shard];
    journal_add(world_journal(live->world), &event);
    if (lock == 0) {
        world_set_primary(live->world, event.node);
    }
    watch_adopt(live->watch, event.node, lock, FAULT_FAILOVER);
}

void roles_promote(struct roles *roles, int node)
{
    struct live *live = roles->live;
    int shard = config_shard_of_node(live->scenario, node);
    bool sharded = topology_of(roles) == TOPOLOGY_CLUSTER;
    roles->leaders[shard] = node;
    live->machines[node].follows = -1;
    if (!sharded) {
        world_promote(live->world, node);
    }
    for (int lock = 0; lock < live->scenario->lock_count; lock++) {
        if (!sharded) {
            watch_adopt(live->watch, node, lock, FAULT_FAILOVER);
        } else if (roles->shards[lock] == shard) {
            roles_place(roles, lock, shard);
        }
    }
}

/* A failover that is called off leaves the word with the primary that it was meant to replace. */
static void demote(struct roles *roles, int node, int primary)
{
    struct live *live = roles->live;
    int shard = config_shard_of_node(live->scenario, node);
    live->machines[node].follows = primary;
    for (int other = 0; other < live->scenario->redis.nodes; other++) {
        if (roles->leaders[shard] == node && live->machines[other].follows < 0 &&
            live->machines[other].console != NULL &&
            config_shard_of_node(live->scenario, other) == shard) {
            roles_promote(roles, other);
        }
    }
}

/* `primary` is the node that this one follows, or -1. */
static void learn(struct role *role, int primary)
{
    struct roles *roles = role->roles;
    if (primary >= 0) {
        demote(roles, role->node, primary);
    } else if (roles->live->machines[role->node].follows >= 0) {
        roles_promote(roles, role->node);
    }
}

static int64_t number_in(struct slice word)
{
    return word.size > 0 ? g_ascii_strtoll(word.bytes, NULL, 10) : 0;
}

static int node_at_port(const struct live *live, int64_t port)
{
    int node = live->scenario->redis.nodes - 1;
    while (node > 0 && live->machines[node].ports[SERVICE_REDIS] != port) {
        node--;
    }
    return node;
}

/* "master", or "slave" with its primary's host and port, the link's state and the offset. */
static void on_role(void *context, struct slice reply)
{
    struct role *role = context;
    struct slice words[5] = {0};
    role->questions--;
    for (size_t i = 0; i < G_N_ELEMENTS(words) && resp_next(&reply, &words[i]); i++) {
    }
    bool is_replica = slice_is(words[0], "slave");
    role->offset = is_replica ? number_in(words[4]) : role->offset;
    if (topology_of(role->roles) == TOPOLOGY_SENTINEL &&
        (is_replica || slice_is(words[0], "master"))) {
        learn(role, is_replica ? node_at_port(role->roles->live, number_in(words[2])) : -1);
    }
}

/* ROLE won't do here: a replica that has just started calls itself a primary for a moment. */
static void on_cluster_nodes(void *context, struct slice reply)
{
    static const char replica[] = "myself,slave ";
    static const char primary[] = "myself,master";
    struct role *role = context;
    role->questions--;
    const char *follows = memmem(reply.bytes, reply.size, replica, sizeof replica - 1);
    if (follows != NULL) {
        learn(role, (int)MAX(number_in((struct slice){follows + sizeof replica - 1, 1}) - 1, 0));
    } else if (memmem(reply.bytes, reply.size, primary, sizeof primary - 1) != NULL) {
        learn(role, -1);
    }
}

static void ask(struct role *role)
{
    struct console *console = role->roles->live->machines[role->node].console;
    role->questions++;
    if (topology_of(role->roles) == TOPOLOGY_CLUSTER) {
        console_send(console, WORDS("CLUSTER", "NODES"), on_cluster_nodes, role);
    } else {
        console_send(console, WORDS("ROLE"), on_role, role);
    }
}

void roles_poll(struct roles *roles)
{
    for (int node = 0; node < roles->live->scenario->redis.nodes; node++) {
        if (machine_is_running(&roles->live->machines[node]) && roles->nodes[node].questions == 0) {
            ask(&roles->nodes[node]);
        }
    }
}

void roles_check_replica(struct roles *roles, int node)
{
    if (topology_of(roles) >= TOPOLOGY_SENTINEL && roles->live->machines[node].follows >= 0) {
        ask(&roles->nodes[node]);
    }
}
