/* A run from start to finish, and the loop that runs its jobs. */
#include "sim/world/world.h"

#include "sim/scenario/duration.h"
#include "sim/world/fault.h"
#include "sim/world/network.h"
#include "sim/world/process.h"
#include "sim/world/trigger.h"
#include "sim/world/worker.h"

/* Steps at one instant, beyond which time is taken to stand still. */
#define BUSY_LIMIT 1000000
#define BUSY_LIMIT_PER_WORKER 100

struct rng world_stream(const struct world *world, enum stream stream, int first, int second)
{
    return rng_split(rng_split(rng_split(world->seed, stream), (uint64_t)first), (uint64_t)second);
}

int world_add_actor(struct world *world, int thread)
{
    g_array_append_val(world->threads, thread);
    return (int)world->threads->len - 1;
}

static void enqueue(GQueue *queue, struct job *job)
{
    job->entry.data = job;
    job->queue = queue;
    g_queue_push_tail_link(queue, &job->entry);
}

static void wake(struct world *world)
{
    if (!world->stepping && world->job_timer.slot == 0) {
        timer_set(&world->schedule, &world->job_timer, world_now_us(world));
    }
}

void job_post(struct world *world, struct job *job)
{
    if (job->queue == NULL) {
        enqueue(&world->jobs, job);
        wake(world);
    }
}

void job_hold(struct job *job)
{
    job->was_held = true;
    enqueue(&job->process->held_jobs, job);
}

void job_cancel(struct job *job)
{
    if (job->queue != NULL) {
        g_queue_unlink(job->queue, &job->entry);
        job->queue = NULL;
    }
}

void jobs_resume(struct process *process)
{
    struct world *world = process->world;
    for (GList *entry; (entry = g_queue_pop_tail_link(&process->held_jobs)) != NULL;) {
        ((struct job *)entry->data)->queue = &world->jobs;
        g_queue_push_head_link(&world->jobs, entry);
    }
    wake(world);
}

static bool makes_progress(struct world *world)
{
    if (world->busy_since_us != world_now_us(world)) {
        world->busy_since_us = world_now_us(world);
        world->busy_steps = 0;
    }
    if (++world->busy_steps > world->busy_limit) {
        world_fail(world,
                   error_new(ERROR_INPUT,
                             "scenario '%s' makes no progress at %s: its clients keep busy "
                             "and take no time. Give them work, think or latency above 0s",
                             world->scenario->name, duration_stamp(world_now_us(world)).text));
    }
    return world->error == NULL;
}

static void run_next_job(struct world *world)
{
    struct job *job = g_queue_peek_head(&world->jobs);
    job_cancel(job);
    if (job->process != NULL && part_is_paused(job->process, job->part)) {
        job_hold(job);
    } else {
        job->run(job->context);
    }
}

static void do_nothing(void *context)
{
    (void)context;
}

bool world_step(struct world *world, int64_t until_us)
{
    if (schedule_next_us(&world->schedule) > until_us || !makes_progress(world)) {
        return false;
    }
    world->stepping = true;
    schedule_fire_next(&world->schedule);
    while (world->jobs.length > 0 && makes_progress(world)) {
        run_next_job(world);
    }
    world->stepping = false;
    return true;
}

struct world *world_new(const struct scenario *scenario, int64_t seed, struct sink sink,
                        const struct stage_ops *ops, void *stage)
{
    struct world *world = g_new(struct world, 1);
    *world = (struct world){
        .scenario = scenario,
        .ops = ops,
        .stage = stage,
        .seed = {(uint64_t)seed},
        .job_timer = {.fire = do_nothing},
        .busy_limit = BUSY_LIMIT,
        .processes = g_new0(struct process, scenario->client_count),
        .threads = g_array_new(FALSE, FALSE, sizeof(int)),
        .resource_tokens = g_new(int64_t, scenario->lock_count),
        .nodes = g_new(struct node, scenario->redis.nodes),
    };
    journal_init(&world->journal, sink);
    world->lag_rng = world_stream(world, STREAM_NETWORK, 0, 0);
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        world->resource_tokens[lock] = NO_VALUE;
    }
    for (int node = 0; node < scenario->redis.nodes; node++) {
        world->nodes[node] = (struct node){.up = true, .clock = TRUE_CLOCK};
    }
    for (int client = 0; client < scenario->client_count; client++) {
        process_init(world, client);
        world->busy_limit += BUSY_LIMIT_PER_WORKER * scenario->clients[client].group->threads;
    }
    world->triggers = triggers_new(world);
    return world;
}

void world_start(struct world *world)
{
    /* Faults go first, so that one at 0s is in place before the first request. */
    triggers_start(world->triggers);
    for (int client = 0; client < world->scenario->client_count && world->error == NULL; client++) {
        process_start(&world->processes[client]);
    }
}

bool world_finish(struct world *world, int64_t uncertainty_us, GError **error)
{
    if (world->error == NULL) {
        world->ops->settle(world->stage);
    }
    if (world->error != NULL) {
        g_propagate_error(error, g_error_copy(world->error));
        return false;
    }
    for (int client = 0; client < world->scenario->client_count; client++) {
        workers_finish(&world->processes[client]);
    }
    struct event end = event_at(world_now_us(world), EVENT_END);
    end.value = uncertainty_us;
    journal_add(&world->journal, &end);
    journal_flush(&world->journal, end.t_us);
    return true;
}

void world_free(struct world *world)
{
    triggers_free(world->triggers);
    faults_free(world);
    for (int client = 0; client < world->scenario->client_count; client++) {
        process_stop(&world->processes[client]);
    }
    network_free(world);
    for (int client = 0; client < world->scenario->client_count; client++) {
        g_free(world->processes[client].workers);
    }
    schedule_clear(&world->schedule);
    journal_clear(&world->journal);
    g_clear_error(&world->error);
    g_array_unref(world->threads);
    g_free(world->processes);
    g_free(world->resource_tokens);
    g_free(world->nodes);
    g_free(world);
}

struct schedule *world_schedule(struct world *world)
{
    return &world->schedule;
}

struct journal *world_journal(struct world *world)
{
    return &world->journal;
}

void world_fail(struct world *world, GError *error)
{
    if (world->error == NULL) {
        world->error = error;
    } else {
        g_error_free(error);
    }
}

int64_t world_server_clock_us(const struct world *world, int node)
{
    const struct clock *clock = &world->nodes[node].clock;
    return clock_read_us(clock, world_now_us(world)) + clock->wall_offset_us;
}

int64_t world_server_reaches_us(const struct world *world, int node, int64_t reading_us)
{
    const struct clock *clock = &world->nodes[node].clock;
    return clock_reaches_us(clock, reading_us - clock->wall_offset_us);
}

int world_primary(const struct world *world)
{
    return world->primary;
}

void world_set_primary(struct world *world, int node)
{
    world->primary = node;
}

void world_promote(struct world *world, int node)
{
    world_set_primary(world, node);
    struct event event = event_at(world_now_us(world), EVENT_PROMOTE);
    event.node = node;
    journal_add(&world->journal, &event);
}
