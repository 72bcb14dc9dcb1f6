#include "sim/world/belief.h"

#include "sim/world/process.h"

struct event worker_event(const struct worker *worker, enum event_kind kind)
{
    struct event event = process_event(worker->process, kind);
    event.thread = worker->thread;
    event.actor = worker->actor;
    event.lock = worker->lock;
    event.ref = worker->hold;
    event.value = worker->token;
    return event;
}

void worker_record(const struct worker *worker, enum event_kind kind, enum outcome outcome,
                   int64_t since_us)
{
    struct event event = worker_event(worker, kind);
    event.detail = (uint16_t)outcome;
    event.since_us = since_us;
    journal_add(&worker->process->world->journal, &event);
}

static int64_t deadline_us(const struct worker *worker)
{
    int64_t t_us = clock_reaches_us(&worker->process->clock, MAX(worker->valid_until_us, 0));
    return t_us < FOREVER ? t_us : NO_VALUE;
}

void belief_watch(struct worker *worker)
{
    int64_t t_us = worker->believes ? deadline_us(worker) : NO_VALUE;
    timer_set(&worker->process->world->schedule, &worker->validity_timer,
              t_us == NO_VALUE ? FOREVER : t_us);
}

void belief_begin(struct worker *worker, const struct report *report)
{
    struct world *world = worker->process->world;
    worker->believes = true;
    worker->hold = ++world->hold_count;
    worker->token = report->token;
    worker->hold_began_us = world_now_us(world);
    worker->valid_until_us = report->valid_until_us == NO_VALUE ? FOREVER : report->valid_until_us;
    belief_watch(worker);

    struct event event = worker_event(worker, EVENT_HOLD);
    event.since_us = worker->round_began_us;
    event.deadline_us = deadline_us(worker);
    event.detail = report->renews;
    journal_add(&world->journal, &event);
}

void belief_end(struct worker *worker, enum event_kind kind, enum outcome outcome)
{
    if (worker->believes) {
        worker->believes = false;
        belief_watch(worker);
        worker_record(worker, kind, outcome, worker->hold_began_us);
    }
}

void belief_extend(struct worker *worker, int64_t valid_until_us)
{
    if (!worker->believes || valid_until_us == NO_VALUE ||
        valid_until_us == worker->valid_until_us) {
        return;
    }
    worker->valid_until_us = valid_until_us;
    belief_watch(worker);
    struct event event = worker_event(worker, EVENT_VALID);
    event.deadline_us = deadline_us(worker);
    journal_add(&worker->process->world->journal, &event);
}
