/* Each step of a round starts something and names the step that follows it. A worker that has
 * abandoned its round skips those steps and releases. */
#include "sim/world/worker.h"

#include "sim/world/belief.h"
#include "sim/world/network.h"
#include "sim/world/process.h"
#include "sim/world/resource.h"

static void begin_round(struct worker *worker);
static void work(struct worker *worker);

static int64_t now_us(const struct worker *worker)
{
    return world_now_us(worker->process->world);
}

static struct part part_of(const struct worker *worker)
{
    return (struct part){PART_WORKER, worker->thread};
}

static void set_timer(struct worker *worker, int64_t at_us)
{
    timer_set(&worker->process->world->schedule, &worker->timer, at_us);
}

/* Forgets whatever it was sleeping on or waiting for, except a call. */
static void interrupt(struct worker *worker)
{
    set_timer(worker, FOREVER);
    job_cancel(&worker->wake_job);
    worker->working = false;
    worker->awaits_resource = false;
}

static void wake(void *context)
{
    struct worker *worker = context;
    worker->working = false;
    job_post(worker->process->world, &worker->wake_job);
}

static void abandon(struct worker *worker)
{
    worker->abandoned = true;
    if (!worker->calling) {
        interrupt(worker);
        wake(worker);
    }
}

static void call(struct worker *worker, void (*function)(void *, const struct call *), int depth,
                 void (*next)(struct worker *))
{
    worker->calling = true;
    worker->called_us = now_us(worker);
    worker->next = next;
    function(worker->process->lock, &(struct call){.thread = worker->thread,
                                                   .actor = worker->actor,
                                                   .lock = worker->lock,
                                                   .wait_us = worker->wait_us,
                                                   .depth = depth});
}

static void end_round(struct worker *worker)
{
    const struct group *group = worker->process->host.group;
    worker->abandoned = false;
    if (--worker->rounds_left <= 0) {
        return;
    }
    int64_t think_us = rng_draw(&worker->rng, group->think_us);
    if (think_us == 0 && worker->hold == NO_VALUE && now_us(worker) == worker->round_began_us) {
        /* Its lock refused without asking Redis, and would do so for ever in this instant. */
        think_us = group->lock.retry_every_us;
    }
    worker->next = begin_round;
    set_timer(worker, now_us(worker) + think_us);
}

static void release(struct worker *worker)
{
    if (worker->depth == 1) {
        belief_end(worker, EVENT_UNLOCK, OUTCOME_OK);
    }
    call(worker, worker->process->lock_type->release, worker->depth - 1, work);
}

static void resume(void *context)
{
    struct worker *worker = context;
    if (!worker->abandoned) {
        worker->next(worker);
    } else if (worker->depth > 0) {
        release(worker);
    } else {
        end_round(worker);
    }
}

static void resource_asked(void *context)
{
    struct worker *worker = context;
    if (worker->awaits_resource) {
        set_timer(worker, now_us(worker) + worker->process->host.group->lock.timeout_us);
    }
}

static void reenter(struct worker *worker)
{
    if (worker->depth <= worker->process->host.group->reenter) {
        call(worker, worker->process->lock_type->acquire, worker->depth, reenter);
    } else {
        work(worker);
    }
}

static void resource_answered(void *context, const char *bytes, size_t size)
{
    struct worker *worker = context;
    struct access access = access_in(bytes, size);
    if (!worker->awaits_resource || access.number != worker->access_count) {
        return;
    }
    if (access.accepted && !access.write) {
        interrupt(worker);
        reenter(worker);
    } else {
        abandon(worker);
    }
}

static void resource_closed(void *context)
{
    struct worker *worker = context;
    link_close(g_steal_pointer(&worker->resource));
    if (worker->awaits_resource) {
        abandon(worker);
    }
}

static void ask_resource(struct worker *worker, bool write)
{
    static const struct link_handler handler = {resource_asked, resource_answered, resource_closed};
    if (worker->resource == NULL) {
        worker->resource = link_open(worker->process, NODE_RESOURCE, part_of(worker),
                                     part_of(worker), &handler, worker);
    }
    struct access access = {.number = ++worker->access_count,
                            .hold = worker->hold,
                            .token = worker->token,
                            .write = write};
    worker->awaits_resource = true;
    worker->next = abandon;
    link_send(worker->resource, (const char *)&access, sizeof access,
              &(struct purpose){.operation = write ? OP_WRITE : OP_NONE,
                                .first = true,
                                .actor = worker->actor,
                                .lock = worker->lock});
}

static void work_for(struct worker *worker, int64_t stretch_us)
{
    worker->working = true;
    worker->paused_stretch_us = NO_VALUE;
    worker->stretch_ends_us = now_us(worker) + stretch_us;
    set_timer(worker, worker->stretch_ends_us);
}

/* The work goes in stretches, which end where a nested release or the extension is due. */
static void work(struct worker *worker)
{
    int64_t leave_us = worker->depth > 1 ? worker->work_us / 2 : FOREVER;
    int64_t stop_us = MIN(worker->work_us, MIN(leave_us, worker->extend_after_us));
    if (worker->worked_us < stop_us) {
        worker->next = work;
        work_for(worker, stop_us - worker->worked_us);
        worker->worked_us = stop_us;
    } else if (stop_us == leave_us) {
        release(worker);
    } else if (stop_us == worker->extend_after_us) {
        worker->extend_after_us = FOREVER;
        call(worker, worker->process->lock_type->extend, worker->depth, work);
    } else {
        ask_resource(worker, true);
    }
}

static void read_resource(struct worker *worker)
{
    ask_resource(worker, false);
}

static void begin_round(struct worker *worker)
{
    const struct group *group = worker->process->host.group;
    worker->lock = group->locks[rng_below(&worker->rng, group->lock_count)];
    worker->wait_us = rng_draw(&worker->rng, group->wait_us);
    worker->work_us = rng_draw(&worker->rng, group->work_us);
    worker->extend_after_us = rng_draw(&worker->rng, group->extend_after_us);
    if (worker->extend_after_us == EXTEND_AFTER_WORK) {
        worker->extend_after_us = worker->work_us;
    }
    worker->worked_us = 0;
    worker->hold = NO_VALUE;
    worker->token = NO_VALUE;
    worker->round_began_us = now_us(worker);
    worker->waiting = true;
    worker_record(worker, EVENT_WAIT, OUTCOME_OK, NO_VALUE);
    call(worker, worker->process->lock_type->acquire, 0, read_resource);
}

static void lose(struct worker *worker, enum outcome how)
{
    belief_end(worker, EVENT_LOST, how);
    abandon(worker);
}

static void validity_passed(void *context)
{
    lose(context, OUTCOME_EXPIRED);
}

static void end_wait(struct worker *worker, enum outcome outcome)
{
    if (worker->waiting) {
        worker->waiting = false;
        worker_record(worker, EVENT_GIVE_UP, outcome, worker->round_began_us);
    }
}

static void acquire_returned(struct worker *worker, const struct report *report)
{
    bool acquired = report->outcome == OUTCOME_OK;
    worker->depth += acquired;
    worker->abandoned |= !acquired;
    if (!worker->waiting) {
        worker_record(worker, EVENT_REENTER, report->outcome, worker->called_us);
        belief_extend(worker, acquired ? report->valid_until_us : NO_VALUE);
    } else if (acquired) {
        worker->waiting = false;
        belief_begin(worker, report);
    } else {
        end_wait(worker, report->outcome);
    }
}

static void call_returned(struct worker *worker, const struct report *report)
{
    if (report->kind == REPORT_ACQUIRED) {
        acquire_returned(worker, report);
    } else if (report->kind == REPORT_RELEASED) {
        worker_record(worker, EVENT_UNLOCKED, report->outcome, worker->called_us);
        worker->abandoned |= --worker->depth == 0;
    } else if (report->outcome == OUTCOME_OK && worker->believes) {
        worker_record(worker, EVENT_RENEWED, OUTCOME_OK, worker->called_us);
        belief_extend(worker, report->valid_until_us);
    }
    /* An extension or a nested release that says "not yours" tells the worker of the loss. */
    if (report->kind != REPORT_ACQUIRED && report->outcome == OUTCOME_REFUSED) {
        lose(worker, OUTCOME_REFUSED);
    }
    /* The validity timer would fire in this instant too, but only after the worker's next step. */
    if (worker->believes && worker->valid_until_us <= process_now_us(worker->process)) {
        lose(worker, OUTCOME_EXPIRED);
    }
    worker->calling = false;
    wake(worker);
}

void worker_hear(struct worker *worker, const struct report *report)
{
    bool holds_it = worker->believes && report->lock == worker->lock;
    switch (report->kind) {
    case REPORT_ACQUIRED:
    case REPORT_EXTENDED:
    case REPORT_RELEASED:
        if (worker->calling) {
            call_returned(worker, report);
        }
        break;
    case REPORT_RENEWED:
    case REPORT_VALID:
        if (holds_it && report->kind == REPORT_RENEWED) {
            int64_t took_us = process_now_us(worker->process) - report->started_us;
            worker_record(worker, EVENT_RENEWED, OUTCOME_OK, MAX(now_us(worker) - took_us, 0));
        }
        belief_extend(worker, holds_it ? report->valid_until_us : NO_VALUE);
        break;
    case REPORT_LOST:
        if (holds_it) {
            lose(worker, OUTCOME_REFUSED);
        }
        break;
    }
}

bool worker_is_busy(const struct worker *worker)
{
    return worker->alive && (worker->calling || worker->depth > 0);
}

static void cancel(void *context)
{
    struct worker *worker = context;
    if (worker_is_busy(worker)) {
        bool calling = worker->calling;
        abandon(worker);
        if (calling) {
            worker->process->lock_type->cancel(worker->process->lock, worker->thread);
        }
    }
}

void worker_cancel(struct worker *worker)
{
    job_post(worker->process->world, &worker->cancel_job);
}

void workers_follow_pauses(struct process *process)
{
    for (int i = 0; i < process->host.group->threads; i++) {
        struct worker *worker = &process->workers[i];
        if (!worker->working) {
            continue;
        }
        bool paused = part_is_paused(process, part_of(worker));
        if (paused && worker->paused_stretch_us == NO_VALUE) {
            worker->paused_stretch_us = MAX(worker->stretch_ends_us - now_us(worker), 0);
            set_timer(worker, FOREVER);
        } else if (!paused && worker->paused_stretch_us != NO_VALUE) {
            work_for(worker, worker->paused_stretch_us);
        }
    }
}

void workers_follow_clock(struct process *process)
{
    for (int i = 0; i < process->host.group->threads; i++) {
        belief_watch(&process->workers[i]);
    }
}

void workers_init(struct process *process)
{
    const struct group *group = process->host.group;
    process->workers = g_new(struct worker, group->threads);
    for (int i = 0; i < group->threads; i++) {
        struct worker *worker = &process->workers[i];
        struct part part = {PART_WORKER, i + 1};
        *worker = (struct worker){
            .process = process,
            .thread = part.thread,
            .rng = world_stream(process->world, STREAM_WORKERS, process->host.client, i),
            .timer = {.fire = wake, .context = worker},
            .validity_timer = {.fire = validity_passed, .context = worker},
            .wake_job = {.process = process, .part = part, .run = resume, .context = worker},
            .cancel_job = {.process = process, .part = part, .run = cancel, .context = worker},
        };
        worker->starts_us = rng_draw(&worker->rng, group->start_us);
    }
}

static void record_life(struct worker *worker, enum event_kind kind)
{
    worker->lock = -1;
    worker->hold = NO_VALUE;
    worker->token = NO_VALUE;
    worker_record(worker, kind, OUTCOME_OK, NO_VALUE);
}

void worker_start(struct worker *worker)
{
    worker->alive = true;
    worker->actor = world_add_actor(worker->process->world, worker->thread);
    worker->rounds_left = worker->process->host.group->rounds;
    record_life(worker, EVENT_START);
    worker->next = begin_round;
    set_timer(worker, worker->rounds_left > 0 ? worker->starts_us : FOREVER);
}

void worker_stop(struct worker *worker)
{
    interrupt(worker);
    job_cancel(&worker->cancel_job);
    worker->alive = worker->waiting = worker->calling = false;
    worker->abandoned = worker->believes = false;
    worker->depth = 0;
    belief_watch(worker);
    if (worker->resource != NULL) {
        link_close(g_steal_pointer(&worker->resource));
    }
}

void worker_die(struct worker *worker)
{
    if (worker->alive) {
        end_wait(worker, OUTCOME_DIED);
        belief_end(worker, EVENT_DROP, OUTCOME_DIED);
        record_life(worker, EVENT_DIE);
        worker_stop(worker);
    }
}

void workers_finish(struct process *process)
{
    for (int i = 0; i < process->host.group->threads; i++) {
        end_wait(&process->workers[i], OUTCOME_UNFINISHED);
        belief_end(&process->workers[i], EVENT_DROP, OUTCOME_UNFINISHED);
    }
}
