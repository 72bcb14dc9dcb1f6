#include "sim/live/server_faults.h"

#include "sim/live/config.h"
#include "sim/live/gate.h"
#include "sim/live/machine.h"
#include "sim/live/roles.h"
#include "sim/live/slots.h"
#include "sim/live/watch.h"
#include "sim/servers/settings.h"

static bool has_key(const struct machine *machine, int lock)
{
    return machine->follows < 0 && watch_key_exists(machine->live->watch, machine->node, lock);
}

static bool has_any_key(const struct machine *machine)
{
    bool has_one = false;
    for (int lock = 0; lock < machine->live->scenario->lock_count; lock++) {
        has_one |= has_key(machine, lock);
    }
    return has_one;
}

static bool can_be_promoted(const struct machine *machine)
{
    return machine->follows >= 0 && machine->console != NULL;
}

/* A failover that is aimed at a replica promotes that one. Otherwise the most current wins. */
static struct machine *successor(struct machine *target)
{
    struct live *live = target->live;
    if (target->node != world_primary(live->world)) {
        return can_be_promoted(target) ? target : NULL;
    }
    roles_poll(live->roles);
    backs_settle(live);
    struct machine *best = NULL;
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        if (can_be_promoted(&live->machines[node]) &&
            (best == NULL ||
             roles_offset(live->roles, node) > roles_offset(live->roles, best->node))) {
            best = &live->machines[node];
        }
    }
    return best;
}

static bool servers_decide(const struct live *live)
{
    return live->scenario->redis.topology >= TOPOLOGY_SENTINEL;
}

bool live_can_fault(void *stage, const struct fault_spec *spec, int node)
{
    struct live *live = stage;
    struct machine *machine = &live->machines[node];
    int primary = world_primary(live->world);
    if (spec->target.kind == TARGET_REPLICA &&
        (machine->follows < 0 || config_shard_of_node(live->scenario, node) !=
                                     config_shard_of_node(live->scenario, primary))) {
        return false;
    }
    switch (spec->kind) {
    case FAULT_FAILOVER:
        return servers_decide(live)
                   ? machine->follows < 0 && (node == primary || spec->target.kind == TARGET_NODES)
                   : successor(machine) != NULL;
    case FAULT_EVICT:
        return has_any_key(machine);
    case FAULT_MOVE_SLOT:
        return slots_can_move(live->slots, node);
    default:
        return true;
    }
}

static void restart(struct machine *machine)
{
    struct live *live = machine->live;
    GError *error = NULL;
    if (!machine_start_server(machine, &error) || !machine_start_sentinel(machine, &error)) {
        live_fail(live, error);
        return;
    }
    for (int lock = 0; lock < live->scenario->lock_count; lock++) {
        if (roles_speaks(live->roles, machine->node, lock)) {
            watch_adopt(live->watch, machine->node, lock, FAULT_CRASH);
        }
    }
}

static void retire(struct machine *machine)
{
    world_retire(machine->live->world, machine->node);
    machine_kill(machine);
}

static void promote(struct machine *promoted)
{
    struct live *live = promoted->live;
    g_autofree char *port = g_strdup_printf("%d", promoted->ports[SERVICE_REDIS]);
    console_send(promoted->console, WORDS("REPLICAOF", "NO", "ONE"), NULL, NULL);
    roles_promote(live->roles, promoted->node);
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        struct machine *machine = &live->machines[node];
        if (can_be_promoted(machine)) {
            console_send(machine->console, WORDS("REPLICAOF", ANNOUNCED_IP, port), NULL, NULL);
        }
        machine->follows = machine->follows >= 0 ? promoted->node : -1;
    }
}

static void fail_over(struct machine *target, bool old_primary_lives)
{
    struct live *live = target->live;
    if (servers_decide(live)) {
        retire(target);
        return;
    }
    struct machine *promoted = successor(target);
    if (!old_primary_lives) {
        retire(&live->machines[world_primary(live->world)]);
    }
    promote(promoted);
}

/* By deleting, as in the virtual engine. */
static void evict(struct machine *machine)
{
    struct live *live = machine->live;
    for (int lock = 0; lock < live->scenario->lock_count; lock++) {
        if (has_key(machine, lock)) {
            console_send(machine->console, WORDS("DEL", live->scenario->locks[lock].key),
                         console_ignore, NULL);
            watch_look(live->watch, machine->node, lock, FAULT_EVICT);
        }
    }
}

static void fill_memory(struct machine *machine, bool begins)
{
    machine->memory_fills += begins ? 1 : -1;
    struct memory_settings memory =
        settings_for_memory(&machine->live->scenario->redis, machine->memory_fills > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(memory.each); i++) {
        console_send(machine->console,
                     WORDS("CONFIG", "SET", memory.each[i].name, memory.each[i].value), NULL, NULL);
    }
}

static void act(struct machine *machine, const struct server_fault *fault)
{
    switch (fault->spec->kind) {
    case FAULT_PAUSE:
        machine_pause(machine, fault->begins);
        break;
    case FAULT_CRASH:
        (fault->begins ? machine_kill : restart)(machine);
        break;
    case FAULT_CLOCK_JUMP:
    case FAULT_CLOCK_DRIFT:
        machine_set_clock(machine);
        watch_refresh(machine->live->watch, machine->node);
        break;
    case FAULT_EVICT:
        evict(machine);
        break;
    case FAULT_FLUSH_SCRIPTS:
        console_send(machine->console, WORDS("SCRIPT", "FLUSH", "SYNC"), NULL, NULL);
        break;
    case FAULT_FILL_MEMORY:
        fill_memory(machine, fault->begins);
        break;
    case FAULT_FAILOVER:
        fail_over(machine, fault->spec->old_primary_lives);
        break;
    case FAULT_MOVE_SLOT:
        slots_move(machine->live->slots, machine->node);
        break;
    default: /* the world's own */
        break;
    }
}

void live_take_fault(void *stage, const struct server_fault *fault)
{
    struct live *live = stage;
    if (live->error == NULL) {
        act(&live->machines[fault->node], fault);
        backs_settle(live);
    }
}
