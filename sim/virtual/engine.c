/* The virtual engine: time jumps from one timer to the next, and real servers follow it. */
#include "sim/world/engine.h"

#include <string.h>
#include <sys/resource.h>

#include "sim/scenario/names.h"
#include "sim/virtual/batch.h"
#include "sim/virtual/feed.h"
#include "sim/virtual/replica.h"
#include "sim/virtual/server_faults.h"
#include "sim/virtual/session.h"
#include "sim/virtual/topics.h"

struct engine {
    char *program;
    struct server_version version;
    GPtrArray *instances;
};

static const struct lock_type *lock_type(void *stage, const struct group *group)
{
    (void)stage;
    return group->lock.kind == LOCK_LUA ? &lua_lock : &watchlock_lock;
}

static void take_request(void *stage, struct request *request)
{
    struct virtual_node *node = &((struct run *)stage)->nodes[link_node(request->link)];
    if (request->sender.client >= 0) {
        session_request(node, request);
    } else {
        feed_request(node, request);
        sessions_catch_up(node);
    }
}

static void hang_up(void *stage, struct link *link)
{
    struct virtual_node *node = &((struct run *)stage)->nodes[link_node(link)];
    if (!feed_hang_up(node, link)) {
        session_hang_up(node, link);
    }
}

static void settle(void *stage)
{
    batches_settle(stage);
}

static const struct stage_ops stage_ops = {
    .lock_type = lock_type,
    .request = take_request,
    .hang_up = hang_up,
    .settle = settle,
    .fault = server_take_fault,
    .can_fault = server_can_fault,
};

static void touch_key(void *context)
{
    struct server_alarm *alarm = context;
    struct virtual_node *node = alarm->node;
    int lock = (int)(alarm - node->expiries);
    alarm->reading_ms = NO_VALUE;
    batch_add(node, &(struct step){.cause = FAULT_EVICT}, &lock, 1);
    sessions_catch_up(node);
}

static void node_init(struct run *run, int index, struct instance *instance)
{
    struct virtual_node *node = &run->nodes[index];
    bool replica = run->scenario->redis.topology == TOPOLOGY_REPLICATED && index > 0;
    *node = (struct virtual_node){
        .run = run,
        .index = index,
        .role = replica ? ROLE_REPLICA : ROLE_PRIMARY,
        .instance = instance,
        .expiries = g_new(struct server_alarm, run->scenario->lock_count),
        .new_owners = g_array_new(FALSE, FALSE, sizeof(int)),
        .replica = replica ? replica_new(node) : NULL,
    };
    batch_init(&node->batch);
    node->topics = topics_new(node);
    for (int lock = 0; lock < run->scenario->lock_count; lock++) {
        struct server_alarm *alarm = &node->expiries[lock];
        *alarm = (struct server_alarm){{.fire = touch_key, .context = alarm}, node, NO_VALUE};
    }
}

static void node_clear(struct virtual_node *node)
{
    server_lift_faults(node);
    topics_free(node->topics);
    batch_clear(&node->batch);
    g_array_unref(node->new_owners);
    g_free(node->expiries);
    g_free(node->replica);
}

static void run_init(struct run *run, struct engine *engine, int64_t seed, struct sink sink)
{
    const struct scenario *scenario = run->scenario;
    run->world = world_new(scenario, seed, sink, &stage_ops, run);
    run->schedule = world_schedule(run->world);
    run->observer = observer_new(scenario, world_journal(run->world));
    run->nodes = g_new(struct virtual_node, scenario->redis.nodes);
    run->settle_timer = (struct timer){.fire = settle, .context = run};
    run->settle_by_us = FOREVER;
    run->reply = g_string_new(NULL);
    run->probes = g_new(struct probe, scenario->lock_count);
    run->pttl_commands = g_new0(GString *, scenario->lock_count);
    for (int i = 0; i < scenario->group_count; i++) {
        run->counts_subscribers |= !lock_type(run, &scenario->groups[i])->ignores_subscriber_counts;
    }
    for (int index = 0; index < scenario->redis.nodes; index++) {
        node_init(run, index, engine->instances->pdata[index]);
    }
}

static void run_clear(struct run *run)
{
    batches_settle(run);
    for (int index = 0; index < run->scenario->redis.nodes; index++) {
        if (run->nodes[index].replica != NULL) {
            replica_stop(run->nodes[index].replica, false);
        }
    }
    world_free(run->world);
    for (int index = 0; index < run->scenario->redis.nodes; index++) {
        node_clear(&run->nodes[index]);
    }
    observer_free(run->observer);
    g_string_free(run->reply, TRUE);
    for (int lock = 0; lock < run->scenario->lock_count; lock++) {
        if (run->pttl_commands[lock] != NULL) {
            g_string_free(run->pttl_commands[lock], TRUE);
        }
    }
    g_free(run->pttl_commands);
    g_free(run->probes);
    g_free(run->nodes);
}

static bool prepare_servers(struct engine *engine, const struct scenario *scenario, GError **error)
{
    for (guint index = 0; index < (guint)scenario->redis.nodes; index++) {
        if (index == engine->instances->len) {
            struct instance *fresh = instance_new(engine->program, (int)index, error);
            if (fresh == NULL) {
                return false;
            }
            g_ptr_array_add(engine->instances, fresh);
        }
        struct instance *instance = engine->instances->pdata[index];
        instance_prepare(instance, &scenario->redis, &engine->version);
        instance_watch(instance, scenario);
        if (instance->peer.error != NULL) {
            g_propagate_error(error, g_error_copy(instance->peer.error));
            return false;
        }
    }
    return true;
}

static bool run_seed(void *state, const struct scenario *scenario, int64_t seed, struct sink sink,
                     GError **error)
{
    if (!prepare_servers(state, scenario, error)) {
        return false;
    }
    struct run run = {.scenario = scenario};
    run_init(&run, state, seed, sink);
    for (int index = 0; index < scenario->redis.nodes; index++) {
        if (run.nodes[index].replica != NULL) {
            replica_start(run.nodes[index].replica);
        }
    }
    world_start(run.world);
    while (world_step(run.world, scenario->duration_us)) {
        if (run.settle_by_us == FOREVER) {
            journal_flush(world_journal(run.world), run.schedule->now_us);
        }
    }
    run.schedule->now_us = scenario->duration_us;
    for (int index = 0; index < scenario->redis.nodes; index++) {
        node_is_well(&run.nodes[index]);
    }
    bool finished = world_finish(run.world, 0, error);
    run_clear(&run);
    return finished;
}

static bool accepts(const struct scenario *scenario, GError **error)
{
    const struct redis_settings *redis = &scenario->redis;
    if (redis->topology == TOPOLOGY_SENTINEL || redis->topology == TOPOLOGY_CLUSTER) {
        return error_set(error, ERROR_INPUT, "%s: topology '%s' needs --engine live",
                         scenario->path, topology_names[redis->topology]);
    }
    if (strcmp(settings_value(redis, "min-replicas-to-write", "0"), "0") != 0) {
        return error_set(error, ERROR_INPUT,
                         "%s: min-replicas-to-write needs --engine live, since Redis applies it "
                         "on a real timer",
                         scenario->path);
    }
    for (int i = 0; i < scenario->group_count; i++) {
        if (scenario->groups[i].lock.kind == LOCK_DRIVER) {
            return error_set(error, ERROR_INPUT, "%s: a driver needs --engine live",
                             scenario->path);
        }
    }
    return true;
}

static void *open_engine(const struct engine_options *options, GError **error)
{
    struct server_version version;
    if (!server_version(options->redis_server, &version, error)) {
        return NULL;
    }
    /* Each link may need a connection of its own, and the servers inherit the limit. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    struct engine *engine = g_new(struct engine, 1);
    *engine = (struct engine){g_strdup(options->redis_server), version,
                              g_ptr_array_new_with_free_func((GDestroyNotify)instance_free)};
    return engine;
}

static const char *version_text(void *state)
{
    return ((struct engine *)state)->version.text;
}

static void close_engine(void *state)
{
    struct engine *engine = state;
    g_ptr_array_unref(engine->instances);
    g_free(engine->program);
    g_free(engine);
}

const struct engine_type virtual_engine = {
    .name = "virtual",
    .accepts = accepts,
    .open = open_engine,
    .server_version = version_text,
    .run = run_seed,
    .close = close_engine,
};
