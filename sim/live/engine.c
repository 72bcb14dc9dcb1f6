/* The live engine: the world in real time, with real processes, signals and sockets. Each run has
 * servers, addresses and passwords of its own. */
#include "sim/world/engine.h"

#include <sys/random.h>
#include <sys/resource.h>

#include "sim/live/driver.h"
#include "sim/live/fleet.h"
#include "sim/live/front.h"
#include "sim/live/machine.h"
#include "sim/live/proxy.h"
#include "sim/live/roles.h"
#include "sim/live/server_faults.h"
#include "sim/live/slots.h"
#include "sim/live/watch.h"

#define CLIENT_LIMIT 1000
#define PASSWORD_BYTES 16

/* The loop wakes at least this often, so no stall that is longer can go unseen. */
#define TICK_US (2 * MILLISECOND)
/* How often each server is asked for its role, and a share of the drivers is examined. */
#define ROUND_US (10 * MILLISECOND)
#define ROUNDS_FOR_ALL_DRIVERS 10
/* Redis counts in milliseconds, and a key outlives its deadline by one. */
#define ROUNDING_US (2 * MILLISECOND)
/* For drivers to exit by themselves once their input has closed. */
#define FAREWELL_US (300 * MILLISECOND)

struct engine {
    struct engine_options options;
    struct server_version version;
};

struct run {
    struct live live;
    struct sink sink;
    int64_t next_round_us; /* on CLOCK_MONOTONIC */
    int next_examined;
    int64_t wall_ahead_us; /* of CLOCK_MONOTONIC, at the last round */
};

static const struct lock_type *lock_type(void *stage, const struct group *group)
{
    (void)group;
    return driver_lock_for(stage);
}

static void take_request(void *stage, struct request *request)
{
    (void)stage;
    back_request(*link_stage_data(request->link), request);
}

static void hang_up(void *stage, struct link *link)
{
    (void)stage;
    struct back *back = *link_stage_data(link);
    if (back != NULL) {
        back_hang_up(back);
    }
}

static void settle(void *stage)
{
    backs_settle(stage);
}

static const struct stage_ops stage_ops = {
    .lock_type = lock_type,
    .request = take_request,
    .hang_up = hang_up,
    .settle = settle,
    .fault = live_take_fault,
    .can_fault = live_can_fault,
};

static void take_event(void *context, const struct event *event)
{
    struct run *run = context;
    struct live *live = &run->live;
    if (event->kind == EVENT_FAULT || event->kind == EVENT_HEAL) {
        int lasts = fault_lasts(&live->scenario->faults[event->ref]);
        live->faults_in_force += event->kind == EVENT_FAULT ? lasts : -1;
    }
    if (event->kind == EVENT_FAULT || event->kind == EVENT_HEAL || event->kind == EVENT_LATE) {
        live->last_fault_us = live->started_us + event->t_us;
    }
    run->sink.take(run->sink.context, event);
}

static void keep_time(void *context)
{
    live_now_us(context);
}

static char *new_password(void)
{
    guchar bytes[PASSWORD_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) {
        g_error("the system has no random numbers");
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes, sizeof bytes);
}

static void run_init(struct run *run, struct engine *engine, const struct scenario *scenario,
                     int64_t seed)
{
    struct live *live = &run->live;
    *live = (struct live){.scenario = scenario,
                          .options = &engine->options,
                          .version = &engine->version,
                          .seed = seed,
                          .password = new_password(),
                          .admin_password = new_password(),
                          .started_us = NO_VALUE,
                          .machines = g_new0(struct machine, scenario->redis.nodes),
                          .drivers = g_new0(struct driver *, scenario->client_count),
                          .unreaped = g_array_new(FALSE, FALSE, sizeof(pid_t))};
    loop_init(&live->loop);
    live->loop.woke = keep_time;
    live->loop.context = live;
    live->world = world_new(scenario, seed, (struct sink){take_event, run}, &stage_ops, live);
    live->watch = watch_new(live);
    live->roles = roles_new(live);
}

static void dismiss_drivers(struct live *live)
{
    int64_t until_us = g_get_monotonic_time() + FAREWELL_US;
    for (int pass = 0; pass < 2; pass++) {
        for (int client = 0; client < live->scenario->client_count; client++) {
            const struct driver *driver = live->drivers[client];
            if (driver == NULL || driver->child == NULL || driver->child->stopped) {
                continue;
            }
            if (pass == 0) {
                child_close_input(driver->child);
            } else if (!driver_is_ours(driver)) {
                child_has_ended(driver->child, until_us, &(int){0});
            }
        }
    }
}

static void run_clear(struct live *live)
{
    fronts_close(live, -1);
    dismiss_drivers(live);
    slots_free(live->slots);
    backs_free(live);
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        machine_clear(&live->machines[node]);
    }
    watch_free(live->watch);
    roles_free(live->roles);
    live->loop.woke = NULL;
    world_free(live->world);
    for (int client = 0; client < live->scenario->client_count; client++) {
        g_clear_pointer(&live->drivers[client], driver_free);
    }
    children_reap(live, true);
    proxy_close(live->proxy);
    loop_clear(&live->loop);
    g_array_unref(live->unreaped);
    g_free(live->drivers);
    g_free(live->machines);
    g_free(live->password);
    g_free(live->admin_password);
    g_clear_error(&live->error);
}

static void examine_drivers(struct run *run, int count, bool run_is_over)
{
    struct live *live = &run->live;
    for (int i = 0; i < count && live->error == NULL; i++) {
        run->next_examined = (run->next_examined + 1) % live->scenario->client_count;
        if (live->drivers[run->next_examined] != NULL) {
            driver_examine(live->drivers[run->next_examined], run_is_over);
        }
    }
}

/* The servers' keys expire by the machine's wall clock, so a step in that is as bad as a stall. */
static void watch_wall_clock(struct run *run)
{
    int64_t ahead_us = g_get_real_time() - g_get_monotonic_time();
    live_note_stall(&run->live, ABS(ahead_us - run->wall_ahead_us));
    run->wall_ahead_us = ahead_us;
}

static void make_round_if_due(struct run *run)
{
    struct live *live = &run->live;
    if (g_get_monotonic_time() >= run->next_round_us) {
        watch_wall_clock(run);
        roles_poll(live->roles);
        examine_drivers(run, live->scenario->client_count / ROUNDS_FOR_ALL_DRIVERS + 1, false);
        children_reap(live, false);
        run->next_round_us = g_get_monotonic_time() + ROUND_US;
    }
}

static void start_drivers(struct run *run)
{
    struct live *live = &run->live;
    int count = live->scenario->client_count;
    for (int client = 0; client < count && live->error == NULL; client++) {
        driver_launch(live, client);
        loop_wait(&live->loop, 0);
    }
    for (int client = 0; client < count && live->error == NULL; client++) {
        while (live->error == NULL && !live->drivers[client]->initialised) {
            make_round_if_due(run);
            loop_wait(&live->loop, run->next_round_us);
        }
        if (live->error == NULL) {
            driver_can_take_faults(live->drivers[client], &live->error);
        }
    }
}

static bool prepare(struct run *run)
{
    struct live *live = &run->live;
    for (int node = 0; node < live->scenario->redis.nodes && live->error == NULL; node++) {
        machine_init(live, node, &live->error);
    }
    live->proxy = live->error == NULL ? proxy_open(live, &live->error) : NULL;
    fleet_start(live);
    start_drivers(run);
    fleet_arm(live);
    backs_settle(live);
    return live->error == NULL;
}

static void play(struct run *run)
{
    struct live *live = &run->live;
    const struct schedule *schedule = world_schedule(live->world);
    int64_t duration_us = live->scenario->duration_us;
    for (int client = 0; client < live->scenario->client_count; client++) {
        strain_forgive(live->drivers[client]->child->strain);
    }
    watch_wall_clock(run);
    live->started_us = g_get_monotonic_time();
    world_start(live->world);
    fronts_attach(live);
    for (int64_t tick_us = TICK_US; live->error == NULL;) {
        while (world_step(live->world, MIN(schedule->now_us, duration_us))) {
        }
        bool world_has_failed = schedule_next_us(schedule) <= MIN(schedule->now_us, duration_us);
        if (world_has_failed || schedule->now_us >= duration_us) {
            break;
        }
        journal_flush(world_journal(live->world), watch_settled_us(live->watch) - 1);
        int64_t due_us = MIN(MIN(schedule_next_us(schedule), duration_us), tick_us);
        make_round_if_due(run);
        loop_wait(&live->loop, live->started_us + due_us);
        live_note_stall(live, live_now_us(live) - due_us);
        tick_us = tick_us > schedule->now_us ? tick_us : schedule->now_us + TICK_US;
    }
    examine_drivers(run, live->scenario->client_count, true);
}

static bool run_once(void *engine, const struct scenario *scenario, int64_t seed, struct sink sink,
                     GError **error)
{
    struct run run = {.sink = sink};
    struct live *live = &run.live;
    run_init(&run, engine, scenario, seed);
    if (prepare(&run)) {
        play(&run);
        backs_settle(live);
    }
    bool succeeded =
        live->error == NULL &&
        world_finish(live->world, live->longest_stall_us + TICK_US + ROUNDING_US, &live->error);
    if (!succeeded) {
        g_propagate_error(error, g_steal_pointer(&live->error));
    }
    run_clear(live);
    return succeeded;
}

static bool accepts_fault(const struct scenario *scenario, const struct fault_spec *fault,
                          GError **error)
{
    bool is_ordered = fault->kind == FAULT_FAILOVER &&
                      (fault->old_primary_lives || fault->target.kind == TARGET_REPLICA);
    return !is_ordered || scenario->redis.topology < TOPOLOGY_SENTINEL ||
           error_set(error, ERROR_INPUT,
                     "%s:%d: Sentinel and Cluster choose the new primary themselves, and only when "
                     "they cannot reach the old one; use a plain failover, or a partition",
                     scenario->path, fault->line);
}

static bool accepts_group(const struct scenario *scenario, const struct group *group,
                          GError **error)
{
    if (group->lock.lease_us < MILLISECOND) {
        return error_set(error, ERROR_INPUT, "%s: a live lease must be 1ms or more, after --speed",
                         scenario->path);
    }
    return group->lock.kind != LOCK_LUA || scenario->redis.topology != TOPOLOGY_CLUSTER ||
           error_set(error, ERROR_INPUT,
                     "%s: a Lua lock cannot follow a cluster's redirections; use watchlock or a "
                     "driver",
                     scenario->path);
}

static bool accepts(const struct scenario *scenario, GError **error)
{
    bool accepted = scenario->client_count <= CLIENT_LIMIT ||
                    error_set(error, ERROR_INPUT,
                              "%s: the live engine runs up to %d clients, since each is a process; "
                              "use threads, or the virtual engine",
                              scenario->path, CLIENT_LIMIT);
    for (int i = 0; i < scenario->group_count; i++) {
        accepted = accepted && accepts_group(scenario, &scenario->groups[i], error);
    }
    for (int i = 0; i < scenario->fault_count; i++) {
        accepted = accepted && accepts_fault(scenario, &scenario->faults[i], error);
    }
    return accepted;
}

static void *engine_open(const struct engine_options *options, GError **error)
{
    struct engine engine = {.options = *options};
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return server_version(options->redis_server, &engine.version, error)
               ? g_memdup2(&engine, sizeof engine)
               : NULL;
}

static const char *version_of(void *engine)
{
    return ((struct engine *)engine)->version.text;
}

const struct engine_type live_engine = {.name = "live",
                                        .accepts = accepts,
                                        .open = engine_open,
                                        .server_version = version_of,
                                        .run = run_once,
                                        .close = g_free};
