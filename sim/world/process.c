#include "sim/world/process.h"

#include "sim/world/fault.h"
#include "sim/world/network.h"
#include "sim/world/worker.h"

struct alarm {
    struct job job;
    struct timer timer;
    GList entry;
    int64_t at_us; /* on the process's clock */
};

bool part_is_paused(const struct process *process, struct part part)
{
    for (const GList *entry = process->faults.head; entry != NULL; entry = entry->next) {
        const struct fault *fault = entry->data;
        enum part_kind paused = fault->spec->part;
        bool same_worker = fault->thread == 0 || fault->thread == part.thread;
        if (fault->spec->kind == FAULT_PAUSE &&
            (paused == PART_PROCESS ||
             (paused == part.kind && (paused == PART_WATCHDOG || same_worker)))) {
            return true;
        }
    }
    return false;
}

int64_t process_now_us(const struct process *process)
{
    return clock_read_us(&process->clock, world_now_us(process->world));
}

static int64_t host_now_us(struct host *host)
{
    return process_now_us((struct process *)host);
}

static int64_t host_wall_us(struct host *host)
{
    const struct process *process = (struct process *)host;
    return WORLD_EPOCH_US + process_now_us(process) + process->clock.wall_offset_us;
}

static double host_rate(struct host *host)
{
    return ((struct process *)host)->clock.rate;
}

static void alarm_due(void *context)
{
    struct alarm *alarm = context;
    job_post(alarm->job.process->world, &alarm->job);
}

static struct alarm *alarm_new(struct host *host, struct part part, void (*ring)(void *context),
                               void *context)
{
    struct process *process = (struct process *)host;
    struct alarm *alarm = g_new(struct alarm, 1);
    *alarm = (struct alarm){
        .job = {.process = process, .part = part, .run = ring, .context = context},
        .timer = {.fire = alarm_due, .context = alarm},
        .entry = {.data = alarm},
    };
    g_queue_push_tail_link(&process->alarms, &alarm->entry);
    return alarm;
}

static void alarm_set(struct alarm *alarm, int64_t at_us)
{
    struct process *process = alarm->job.process;
    job_cancel(&alarm->job);
    alarm->at_us = at_us;
    timer_set(&process->world->schedule, &alarm->timer,
              clock_reaches_us(&process->clock, MAX(at_us, 0)));
}

static void alarm_free(struct alarm *alarm)
{
    alarm_set(alarm, FOREVER);
    g_queue_unlink(&alarm->job.process->alarms, &alarm->entry);
    g_free(alarm);
}

void process_set_rate(struct process *process, double rate)
{
    clock_set_rate(&process->clock, world_now_us(process->world), rate);
    for (GList *entry = process->alarms.head; entry != NULL; entry = entry->next) {
        struct alarm *alarm = entry->data;
        if (alarm->timer.slot != 0) {
            alarm_set(alarm, alarm->at_us);
        }
    }
    workers_follow_clock(process);
}

static struct link *host_connect(struct host *host, int node, struct part sender,
                                 struct part receiver, const struct link_handler *handler,
                                 void *context)
{
    struct process *process = (struct process *)host;
    return link_open(process, node == NODE_PRIMARY ? process->world->primary : node, sender,
                     receiver, handler, context);
}

static void host_ready(struct host *host)
{
    struct process *process = (struct process *)host;
    process->ready = true;
    for (int i = 0; i < host->group->threads; i++) {
        worker_start(&process->workers[i]);
    }
}

static void host_report(struct host *host, const struct report *report)
{
    worker_hear(&((struct process *)host)->workers[report->thread - 1], report);
}

static void host_fail(struct host *host, GError *error)
{
    world_fail(((struct process *)host)->world, error);
}

static const struct host_ops host_ops = {
    .now_us = host_now_us,
    .wall_us = host_wall_us,
    .rate = host_rate,
    .alarm_new = alarm_new,
    .alarm_set = alarm_set,
    .alarm_free = alarm_free,
    .connect = host_connect,
    .send = link_send,
    .close = link_close,
    .ready = host_ready,
    .report = host_report,
    .fail = host_fail,
};

struct event process_event(const struct process *process, enum event_kind kind)
{
    struct event event = event_at(world_now_us(process->world), kind);
    event.client = process->host.client;
    event.actor = process->host.actor;
    return event;
}

void process_init(struct world *world, int client)
{
    struct process *process = &world->processes[client];
    process->host = (struct host){.ops = &host_ops,
                                  .scenario = world->scenario,
                                  .group = world->scenario->clients[client].group,
                                  .client = client};
    process->world = world;
    process->clock = TRUE_CLOCK;
    process->latency_rng = world_stream(world, STREAM_NETWORK, client, 1);
    workers_init(process);
}

void process_start(struct process *process)
{
    struct world *world = process->world;
    struct host *host = &process->host;
    host->actor = world_add_actor(world, 0);
    host->rng = world_stream(world, STREAM_LOCKS, host->client, host->actor);
    process->alive = true;
    struct event event = process_event(process, EVENT_START);
    journal_add(&world->journal, &event);

    process->lock_type = world->ops->lock_type(world->stage, host->group);
    process->lock = process->lock_type->start(host);
    if (!process->lock_type->starts_slowly) {
        host_ready(host);
    }
}

void process_stop(struct process *process)
{
    if (!process->alive) {
        return;
    }
    process->alive = process->ready = false;
    links_mute(process, 0);
    for (int i = 0; i < process->host.group->threads; i++) {
        worker_stop(&process->workers[i]);
    }
    if (process->lock != NULL) {
        process->lock_type->stop(g_steal_pointer(&process->lock));
    }
}

void process_crash(struct process *process)
{
    for (int i = 0; i < process->host.group->threads; i++) {
        worker_die(&process->workers[i]);
    }
    struct event event = process_event(process, EVENT_DIE);
    journal_add(&process->world->journal, &event);
    process_stop(process);
}
