/* A worker and its round: acquire, read the resource, work, write it back, release, think. */
#pragma once

#include "sim/world/world.h"

struct worker {
    struct process *process;
    int thread;
    int actor;
    bool alive;
    struct rng rng;
    int64_t starts_us;
    int64_t rounds_left;

    void (*next)(struct worker *worker); /* what it does on waking */
    struct timer timer;
    struct job wake_job;
    struct job cancel_job;

    int lock;
    int64_t round_began_us;
    int64_t wait_us;
    bool waiting;   /* in the outermost acquire */
    bool calling;   /* in any call to its lock */
    bool abandoned; /* nothing is left of this round but releasing */
    int64_t called_us;
    int depth;

    bool believes;
    int64_t hold;
    int64_t token;
    int64_t hold_began_us;
    int64_t valid_until_us; /* on the process's clock */
    struct timer validity_timer;

    bool working;
    int64_t work_us;
    int64_t extend_after_us;
    int64_t worked_us;         /* up to the end of the stretch that it is on */
    int64_t paused_stretch_us; /* what a pause has left of that stretch, or NO_VALUE */
    int64_t stretch_ends_us;

    struct link *resource;
    int64_t access_count;
    bool awaits_resource;
};

void workers_init(struct process *process);
void worker_start(struct worker *worker);
/* Ends its wait or hold on the record, and stops it. */
void worker_die(struct worker *worker);
void worker_stop(struct worker *worker);
/* Ends the waits and holds that the run's end finds open. */
void workers_finish(struct process *process);

void worker_hear(struct worker *worker, const struct report *report);
/* Whether a `cancel` would find anything to interrupt. */
bool worker_is_busy(const struct worker *worker);
void worker_cancel(struct worker *worker);
/* A pause has begun or ended. */
void workers_follow_pauses(struct process *process);
/* The clock's rate has changed. */
void workers_follow_clock(struct process *process);
