#include "sim/world/trigger.h"

#include "sim/servers/resp.h"
#include "sim/world/fault.h"
#include "sim/world/worker.h"

struct trigger {
    struct world *world;
    const struct fault_spec *spec;
    int member; /* a client or a node; -1 if the target is chosen at each firing */
    struct rng rng;
    struct timer timer;
    int64_t moments; /* seen so far */
};

struct trigger_set {
    struct world *world;
    struct trigger **members; /* for each fault */
    GPtrArray *watchers;      /* the first member of each fault that has a `when` */
};

/* A client with, perhaps, one of its workers; or a node. */
struct victim {
    struct process *process;
    int thread;
    int node;
};

static const struct victim nobody = {.node = -1};

static bool is_somebody(struct victim victim)
{
    return victim.process != NULL || victim.node >= 0;
}

static bool has_members(const struct target *target)
{
    return target->kind == TARGET_CLIENTS || target->kind == TARGET_NODES;
}

static int member_count(const struct fault_spec *spec)
{
    return has_members(&spec->target) ? spec->target.count : 1;
}

static void strike(struct trigger *trigger, struct victim victim, struct message *message)
{
    const struct fault_spec *spec = trigger->spec;
    bool has_by = spec->kind == FAULT_DELAY || spec->kind == FAULT_CLOCK_JUMP;
    struct fault plan = {.world = trigger->world,
                         .spec = spec,
                         .process = victim.process,
                         .thread = victim.thread,
                         .node = victim.node};
    plan.for_us = rng_draw(&trigger->rng, spec->for_us);
    plan.by_us = has_by ? rng_draw(&trigger->rng, spec->by_us) : NO_VALUE;
    plan.one_message = spec->kind == FAULT_DELAY && message != NULL && plan.for_us == FOREVER;
    if (plan.one_message) {
        plan.for_us = plan.by_us;
    }
    if (fault_fire(&plan) && plan.one_message) {
        message->extra_us += plan.by_us;
    }
}

static void fire(struct trigger *trigger, struct victim victim, struct message *message)
{
    const struct world *world = trigger->world;
    if (victim.process == NULL || fault_kinds[trigger->spec->kind].on_client != NULL) {
        strike(trigger, victim, message);
        return;
    }
    /* A fault of Redis's, for which a client only chose the moment. */
    enum topology topology = world->scenario->redis.topology;
    bool all = topology == TOPOLOGY_QUORUM || topology == TOPOLOGY_CLUSTER;
    int first = all ? 0 : world->primary;
    for (int i = 0; i < (all ? world->scenario->redis.nodes : 1); i++) {
        strike(trigger, (struct victim){.node = first + i}, message);
    }
}

/* Draws evenly from candidates that come one at a time. */
struct draw {
    struct rng *rng;
    int count;
    struct victim chosen;
};

static void consider(struct draw *draw, struct victim victim)
{
    if (rng_below(draw->rng, ++draw->count) == 0) {
        draw->chosen = victim;
    }
}

static void consider_client(struct draw *draw, struct process *process, enum target_kind kind)
{
    if (kind == TARGET_RANDOM && process->alive) {
        consider(draw, (struct victim){process, 0, -1});
    }
    for (int i = 0; i < process->host.group->threads && kind != TARGET_RANDOM; i++) {
        const struct worker *worker = &process->workers[i];
        if (kind == TARGET_HOLDER ? worker->believes : worker->waiting) {
            consider(draw, (struct victim){process, worker->thread, -1});
        }
    }
}

static struct victim choose(struct trigger *trigger)
{
    struct world *world = trigger->world;
    enum target_kind kind = trigger->spec->target.kind;
    struct draw draw = {&trigger->rng, 0, nobody};
    switch (kind) {
    case TARGET_CLIENTS:
        return (struct victim){&world->processes[trigger->member], 0, -1};
    case TARGET_NODES:
        return (struct victim){.node = trigger->member};
    case TARGET_PRIMARY:
        return (struct victim){.node = world->primary};
    case TARGET_REPLICA:
        for (int node = 0; node < world->scenario->redis.nodes; node++) {
            if (node != world->primary && node_is_open_to(world, node, trigger->spec)) {
                consider(&draw, (struct victim){.node = node});
            }
        }
        return draw.chosen;
    default:
        for (int client = 0; client < world->scenario->client_count; client++) {
            consider_client(&draw, &world->processes[client], kind);
        }
        return draw.chosen;
    }
}

static void time_comes(void *context)
{
    struct trigger *trigger = context;
    struct world *world = trigger->world;
    timer_set(&world->schedule, &trigger->timer,
              world_now_us(world) + rng_draw(&trigger->rng, trigger->spec->every_us));
    struct victim victim = choose(trigger);
    if (is_somebody(victim)) {
        fire(trigger, victim, NULL);
    }
}

/* In its traffic, a worker is the holder from Redis's grant until its release has returned. */
static struct victim worker_behind(const struct message *message, enum target_kind kind)
{
    struct process *process = message->request.link->process;
    int sender = message->request.sender.thread;
    for (int i = 0; i < process->host.group->threads; i++) {
        const struct worker *worker = &process->workers[i];
        bool holder = worker->depth > 0 || (worker->waiting && message->granted);
        if ((sender == 0 || sender == worker->thread) &&
            (kind == TARGET_HOLDER ? holder : worker->waiting && !holder)) {
            return (struct victim){process, worker->thread, -1};
        }
    }
    return nobody;
}

/* Whom the fault would hit, if this message is in its target's traffic. */
static struct victim victim_of(struct trigger *trigger, const struct message *message)
{
    const struct link *link = message->request.link;
    bool any_node = link->node == NODE_RESOURCE;
    switch (trigger->spec->target.kind) {
    case TARGET_CLIENTS:
    case TARGET_RANDOM:
        return (struct victim){link->process, message->request.sender.thread, -1};
    case TARGET_NODES:
    case TARGET_PRIMARY: {
        struct victim victim = choose(trigger);
        return any_node || link->node == victim.node ? victim : nobody;
    }
    case TARGET_REPLICA: /* clients don't talk to it, so any of their traffic counts */
        return choose(trigger);
    default:
        return worker_behind(message, trigger->spec->target.kind);
    }
}

static void moment_comes(struct trigger *trigger, struct message *message)
{
    const struct fault_spec *spec = trigger->spec;
    if (world_now_us(trigger->world) < spec->not_before_us) {
        return;
    }
    struct victim victim = victim_of(trigger, message);
    if (is_somebody(victim) && (spec->chance > 0 ? rng_chance(&trigger->rng, spec->chance)
                                                 : ++trigger->moments == spec->nth)) {
        fire(trigger, victim, message);
    }
}

static void tell_members(struct trigger *members, struct message *message)
{
    const struct target *target = &members->spec->target;
    if (target->kind != TARGET_CLIENTS) {
        for (int i = 0; i < member_count(members->spec); i++) {
            moment_comes(&members[i], message);
        }
        return;
    }
    int index = message->request.sender.client - target->first;
    if (index >= 0 && index < target->count) {
        moment_comes(&members[index], message);
    }
}

static bool is_moment(const struct moment *when, const struct message *message)
{
    const struct purpose *purpose = &message->request.purpose;
    if (when->command == NULL) {
        return purpose->operation == when->operation && purpose->first;
    }
    bool any = message->request.link->node != NODE_RESOURCE && g_str_equal(when->command, "ANY");
    return (any || g_strcmp0(when->command, message->command) == 0) &&
           (when->operation == OP_NONE || when->operation == purpose->operation);
}

static const struct moment *moment_of(const struct trigger_set *set, guint watcher)
{
    return &((const struct trigger *)set->watchers->pdata[watcher])->spec->when;
}

static const char *watched_command(const struct trigger_set *set, const struct message *message)
{
    struct slice rest = {message->bytes, message->request.size};
    struct slice name;
    if (message->request.link->node == NODE_RESOURCE || !resp_next(&rest, &name)) {
        return NULL;
    }
    for (guint i = 0; i < set->watchers->len; i++) {
        const char *command = moment_of(set, i)->command;
        if (command != NULL && slice_is(name, command)) {
            return command;
        }
    }
    return NULL;
}

void triggers_see_request(struct trigger_set *set, struct message *message)
{
    struct link *link = message->request.link;
    if (set->watchers->len == 0 || link->process == NULL || message->request.purpose.overhead) {
        return;
    }
    /* A script that is sent again after NOSCRIPT has had its `before` already. */
    int *resends = &link->resends[message->request.purpose.operation];
    bool resent = *resends > 0;
    *resends -= resent;
    message->command = watched_command(set, message);
    for (guint i = 0; i < set->watchers->len; i++) {
        const struct moment *when = moment_of(set, i);
        if (!is_moment(when, message)) {
            continue;
        }
        if (when->side == MOMENT_AFTER) {
            message->watched = true;
        } else if (!resent || g_strcmp0(when->command, "EVAL") == 0) {
            tell_members(set->watchers->pdata[i], message);
        }
    }
}

void triggers_see_reply(struct trigger_set *set, struct message *message)
{
    for (guint i = 0; i < set->watchers->len; i++) {
        if (moment_of(set, i)->side == MOMENT_AFTER && is_moment(moment_of(set, i), message)) {
            tell_members(set->watchers->pdata[i], message);
        }
    }
}

struct trigger_set *triggers_new(struct world *world)
{
    const struct scenario *scenario = world->scenario;
    struct trigger_set *set = g_new(struct trigger_set, 1);
    *set = (struct trigger_set){world, g_new(struct trigger *, scenario->fault_count),
                                g_ptr_array_new()};
    for (int index = 0; index < scenario->fault_count; index++) {
        const struct fault_spec *spec = &scenario->faults[index];
        struct trigger *members = g_new(struct trigger, member_count(spec));
        for (int i = 0; i < member_count(spec); i++) {
            members[i] = (struct trigger){
                .world = world,
                .spec = spec,
                .member = has_members(&spec->target) ? spec->target.first + i : -1,
                .rng = world_stream(world, STREAM_FAULTS, index, i),
                .timer = {.fire = time_comes, .context = &members[i]},
            };
        }
        set->members[index] = members;
        if (spec->when.side != MOMENT_NONE) {
            g_ptr_array_add(set->watchers, members);
        }
    }
    return set;
}

void triggers_start(struct trigger_set *set)
{
    const struct scenario *scenario = set->world->scenario;
    for (int index = 0; index < scenario->fault_count; index++) {
        const struct fault_spec *spec = &scenario->faults[index];
        for (int i = 0; i < member_count(spec); i++) {
            struct trigger *trigger = &set->members[index][i];
            struct range first_us = spec->at_us.low < FOREVER ? spec->at_us : spec->every_us;
            timer_set(&set->world->schedule, &trigger->timer, rng_draw(&trigger->rng, first_us));
        }
    }
}

void triggers_free(struct trigger_set *set)
{
    const struct scenario *scenario = set->world->scenario;
    for (int index = 0; index < scenario->fault_count; index++) {
        for (int i = 0; i < member_count(&scenario->faults[index]); i++) {
            timer_stop(&set->world->schedule, &set->members[index][i].timer);
        }
        g_free(set->members[index]);
    }
    g_ptr_array_unref(set->watchers);
    g_free(set->members);
    g_free(set);
}
