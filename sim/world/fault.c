#include "sim/world/fault.h"

#include "sim/world/network.h"
#include "sim/world/process.h"
#include "sim/world/worker.h"

static GQueue *list_of(const struct fault *fault)
{
    return fault->process != NULL ? &fault->process->faults
                                  : &fault->world->nodes[fault->node].faults;
}

static bool hits_workers(const struct fault_spec *spec)
{
    return spec->kind == FAULT_CANCEL || spec->part == PART_WORKER;
}

static bool hits(const struct fault *fault, const struct worker *worker)
{
    return fault->thread == 0 || fault->thread == worker->thread;
}

static bool is_of_the_network(const struct fault_spec *spec)
{
    return spec->kind == FAULT_PARTITION || spec->kind == FAULT_DELAY || spec->kind == FAULT_RESET;
}

static void record(const struct fault *fault, enum event_kind kind)
{
    struct world *world = fault->world;
    struct event event = fault->process != NULL ? process_event(fault->process, kind)
                                                : event_at(world_now_us(world), kind);
    event.thread = fault->thread;
    event.node = fault->node;
    event.ref = fault->spec - world->scenario->faults;
    event.detail = (uint16_t)fault->spec->kind;
    event.value = fault->by_us;
    if (kind == EVENT_HEAL) {
        event.since_us = fault->since_us;
    } else if (fault->for_us < FOREVER) {
        event.deadline_us = event.t_us + fault->for_us;
    }
    journal_add(&world->journal, &event);
}

static double rate_under(const GQueue *faults)
{
    double rate = 1;
    for (const GList *entry = faults->head; entry != NULL; entry = entry->next) {
        const struct fault_spec *spec = ((const struct fault *)entry->data)->spec;
        rate *= spec->kind == FAULT_CLOCK_DRIFT ? spec->rate : 1;
    }
    return rate;
}

static void heal(void *context);

/* A dead process or server is no longer paused, nor out of memory. */
static void heal_what_died(const GQueue *faults)
{
    for (GList *entry = faults->head; entry != NULL;) {
        struct fault *fault = entry->data;
        entry = entry->next;
        if (fault->spec->kind == FAULT_PAUSE || fault->spec->kind == FAULT_FILL_MEMORY) {
            heal(fault);
        }
    }
}

static void act_on_workers(const struct fault *fault, bool begins)
{
    struct process *process = fault->process;
    for (int i = 0; i < process->host.group->threads && process->ready; i++) {
        struct worker *worker = &process->workers[i];
        if (!hits(fault, worker) || worker->alive != begins) {
            continue;
        }
        if (fault->spec->kind == FAULT_CANCEL) {
            worker_cancel(worker);
        } else if (begins) {
            links_mute(process, worker->thread);
            worker_die(worker);
            process->lock_type->worker_died(process->lock, worker->thread);
        } else {
            worker_start(worker);
        }
    }
}

static void act_on_client(const struct fault *fault, bool begins)
{
    const struct fault_spec *spec = fault->spec;
    struct process *process = fault->process;
    if (process->lock != NULL && process->lock_type->fault != NULL) {
        process->lock_type->fault(process->lock, spec, fault->thread, fault->by_us, begins);
    }
    if (spec->kind == FAULT_PAUSE) {
        workers_follow_pauses(process);
        jobs_resume(process);
    } else if (hits_workers(spec)) {
        act_on_workers(fault, begins);
    } else if (spec->kind == FAULT_CRASH && begins) {
        process_crash(process);
        heal_what_died(&process->faults);
    } else if (spec->kind == FAULT_CRASH) {
        process_start(process);
    } else if (spec->kind == FAULT_CLOCK_JUMP) {
        process->clock.wall_offset_us += fault->by_us;
    } else if (spec->kind == FAULT_CLOCK_DRIFT) {
        process_set_rate(process, rate_under(&process->faults));
    }
}

static void act_on_node(const struct fault *fault, bool begins)
{
    const struct fault_spec *spec = fault->spec;
    struct world *world = fault->world;
    struct node *node = &world->nodes[fault->node];
    if (node->retired || is_of_the_network(spec)) {
        return;
    }
    if (spec->kind == FAULT_CRASH) {
        node->up = !begins;
        links_shut(world, fault->node);
        heal_what_died(&node->faults);
    } else if (spec->kind == FAULT_CLOCK_JUMP) {
        node->clock.wall_offset_us += fault->by_us;
    } else if (spec->kind == FAULT_CLOCK_DRIFT) {
        clock_set_rate(&node->clock, world_now_us(world), rate_under(&node->faults));
    }
    world->ops->fault(world->stage,
                      &(struct server_fault){spec, fault->node, fault->by_us, begins});
}

static void act(const struct fault *fault, bool begins)
{
    if (fault->process != NULL) {
        act_on_client(fault, begins);
    } else {
        act_on_node(fault, begins);
    }
    if (fault->spec->kind == FAULT_RESET) {
        links_reset(fault->world, fault->process, fault->node);
    } else if (!begins) {
        links_heal(fault->world, fault->process, fault->node);
    }
}

static void forget(struct fault *fault)
{
    timer_stop(&fault->world->schedule, &fault->timer);
    g_queue_unlink(list_of(fault), &fault->entry);
}

static void heal(void *context)
{
    g_autofree struct fault *fault = context;
    struct world *world = fault->world;
    world->ops->settle(world->stage);
    forget(fault);
    if (fault_lasts(fault->spec)) {
        record(fault, EVENT_HEAL);
    }
    act(fault, false);
}

bool node_is_open_to(const struct world *world, int node, const struct fault_spec *spec)
{
    return !world->nodes[node].retired &&
           (world->ops->can_fault == NULL || world->ops->can_fault(world->stage, spec, node));
}

static bool can_act(const struct fault *fault)
{
    const struct fault_spec *spec = fault->spec;
    const struct process *process = fault->process;
    const struct world *world = fault->world;
    /* A machine's links and clocks outlive its process. */
    bool needs_life = !is_of_the_network(spec) && spec->kind != FAULT_CLOCK_JUMP &&
                      spec->kind != FAULT_CLOCK_DRIFT && spec->kind != FAULT_FAILOVER;
    if (process == NULL) {
        return (world->nodes[fault->node].up || !needs_life) &&
               node_is_open_to(world, fault->node, spec);
    }
    if (!hits_workers(spec)) {
        return process->alive || !needs_life;
    }
    for (int i = 0; i < process->host.group->threads; i++) {
        const struct worker *worker = &process->workers[i];
        if (hits(fault, worker) &&
            (spec->kind == FAULT_CANCEL ? worker_is_busy(worker) : worker->alive)) {
            return true;
        }
    }
    return false;
}

bool fault_fire(const struct fault *plan)
{
    struct world *world = plan->world;
    world->ops->settle(world->stage);
    if (!can_act(plan)) {
        return false;
    }
    struct fault fired = *plan;
    fired.thread = hits_workers(plan->spec) ? plan->thread : 0;
    fired.since_us = world_now_us(world);
    record(&fired, EVENT_FAULT);
    if (!fault_kinds[plan->spec->kind].instant) {
        struct fault *fault = g_memdup2(&fired, sizeof fired);
        fault->timer = (struct timer){.fire = heal, .context = fault};
        fault->entry = (GList){.data = fault};
        g_queue_push_tail_link(list_of(fault), &fault->entry);
        timer_set(&world->schedule, &fault->timer, fault->since_us + fault->for_us);
    }
    act(&fired, true);
    return true;
}

void world_retire(struct world *world, int node)
{
    struct node *retired = &world->nodes[node];
    retired->up = false;
    retired->retired = true;
    links_shut(world, node);
    while (retired->faults.length > 0) {
        heal(g_queue_peek_head(&retired->faults));
    }
}

static void free_list(GQueue *faults)
{
    for (struct fault *fault; (fault = g_queue_peek_head(faults)) != NULL;) {
        forget(fault);
        g_free(fault);
    }
}

void faults_free(struct world *world)
{
    for (int client = 0; client < world->scenario->client_count; client++) {
        free_list(&world->processes[client].faults);
    }
    for (int node = 0; node < world->scenario->redis.nodes; node++) {
        free_list(&world->nodes[node].faults);
    }
}
