#include "sim/virtual/server_faults.h"

#include "sim/virtual/batch.h"
#include "sim/virtual/replica.h"
#include "sim/virtual/session.h"
#include "sim/virtual/topics.h"

static bool has_key(const struct virtual_node *node, int lock)
{
    return node->role != ROLE_REPLICA &&
           observer_key(node->run->observer, node->index, lock)->exists;
}

static bool has_any_key(const struct virtual_node *node)
{
    for (int lock = 0; lock < node->run->scenario->lock_count; lock++) {
        if (has_key(node, lock)) {
            return true;
        }
    }
    return false;
}

static bool can_be_promoted(const struct virtual_node *node)
{
    return node->role == ROLE_REPLICA && instance_runs(node->instance);
}

/* A failover that is aimed at a replica promotes that one. Otherwise the most current wins. */
static struct virtual_node *successor(struct virtual_node *target)
{
    if (target->role != ROLE_PRIMARY) {
        return can_be_promoted(target) ? target : NULL;
    }
    struct virtual_node *best = NULL;
    for (int index = 0; index < target->run->scenario->redis.nodes; index++) {
        struct virtual_node *node = &target->run->nodes[index];
        if (can_be_promoted(node) &&
            (best == NULL || replica_is_ahead(node->replica, best->replica))) {
            best = node;
        }
    }
    return best;
}

bool server_can_fault(void *stage, const struct fault_spec *spec, int index)
{
    struct virtual_node *node = &((struct run *)stage)->nodes[index];
    if (spec->target.kind == TARGET_REPLICA && node->role == ROLE_DEPOSED) {
        return false;
    }
    if (spec->kind == FAULT_FAILOVER) {
        return successor(node) != NULL;
    }
    return spec->kind != FAULT_EVICT || has_any_key(node);
}

static void kill_server(struct virtual_node *node)
{
    bool keeps_data = node->run->scenario->redis.aof;
    if (node->role == ROLE_REPLICA) {
        replica_stop(node->replica, keeps_data);
    }
    for (int lock = 0; lock < node->run->scenario->lock_count; lock++) {
        server_alarm_set(&node->expiries[lock], NO_VALUE);
    }
    topics_reset(node->topics);
    instance_kill(node->instance, keeps_data);
}

static void restart_server(struct virtual_node *node)
{
    instance_start(node->instance, node_clock_us(node));
    instance_watch(node->instance, node->run->scenario);
    if (node->role == ROLE_REPLICA) {
        replica_follow(node->replica);
    } else if (node->role == ROLE_PRIMARY) {
        batch_adopt_keys(node, FAULT_CRASH);
    }
}

static void fail_over(struct virtual_node *target, bool old_primary_lives)
{
    struct run *run = target->run;
    struct virtual_node *old = &run->nodes[world_primary(run->world)];
    struct virtual_node *promoted = successor(target);
    old->role = ROLE_DEPOSED;
    if (!old_primary_lives) {
        world_retire(run->world, old->index);
        kill_server(old);
    }
    batch_tick(promoted);
    replica_promote(promoted->replica);
    promoted->role = ROLE_PRIMARY;
    world_promote(run->world, promoted->index);
    batch_adopt_keys(promoted, FAULT_FAILOVER);
    for (int index = 0; index < run->scenario->redis.nodes; index++) {
        if (can_be_promoted(&run->nodes[index])) {
            replica_follow(run->nodes[index].replica);
        }
    }
    node_is_well(promoted);
}

static void follow_clock(struct virtual_node *node)
{
    for (int lock = 0; lock < node->run->scenario->lock_count; lock++) {
        server_alarm_set(&node->expiries[lock], node->expiries[lock].reading_ms);
    }
    sessions_follow_clock(node);
}

/* By deleting, since Redis's own choice of victims doesn't replay. */
static void evict(struct virtual_node *node)
{
    const struct scenario *scenario = node->run->scenario;
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        if (has_key(node, lock)) {
            g_autoptr(GString) command = g_string_new(NULL);
            resp_append_words(command, (const char *[]){"DEL", scenario->locks[lock].key, NULL});
            batch_add(node,
                      &(struct step){.command = {command->str, command->len}, .cause = FAULT_EVICT},
                      &lock, 1);
        }
    }
    batches_settle(node->run);
}

static void limit_memory(struct virtual_node *node)
{
    struct memory_settings memory =
        settings_for_memory(&node->run->scenario->redis, node->memory_fills > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(memory.each); i++) {
        connection_call(node->instance->admin, "CONFIG", "SET", memory.each[i].name,
                        memory.each[i].value);
    }
}

void server_lift_faults(struct virtual_node *node)
{
    if (node->memory_fills > 0 && instance_runs(node->instance)) {
        node->memory_fills = 0;
        limit_memory(node);
    }
}

void server_take_fault(void *stage, const struct server_fault *fault)
{
    struct virtual_node *node = &((struct run *)stage)->nodes[fault->node];
    switch (fault->spec->kind) {
    case FAULT_CRASH:
        (fault->begins ? kill_server : restart_server)(node);
        break;
    case FAULT_CLOCK_JUMP:
    case FAULT_CLOCK_DRIFT:
        follow_clock(node);
        break;
    case FAULT_EVICT:
        evict(node);
        break;
    case FAULT_FLUSH_SCRIPTS:
        connection_call(node->instance->admin, "SCRIPT", "FLUSH", "SYNC");
        instance_quiesce(node->instance);
        break;
    case FAULT_FILL_MEMORY:
        node->memory_fills += fault->begins ? 1 : -1;
        limit_memory(node);
        break;
    case FAULT_FAILOVER:
        fail_over(node, fault->spec->old_primary_lives);
        break;
    default: /* a pause is all in the network */
        break;
    }
    sessions_catch_up(node);
    node_is_well(node);
}
