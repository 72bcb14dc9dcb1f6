/* The world's state, shared by the files of this folder. Engines see only stage.h.
 *
 * Whatever a process does is a job. Jobs run one after another at the present instant, so nothing
 * is ever re-entered, and a paused part's jobs wait in order until it runs again. */
#pragma once

#include "sim/world/clock.h"
#include "sim/world/stage.h"

/* Embedded in its user, with `queue` and `entry` zero at first. */
struct job {
    GList entry;
    GQueue *queue;           /* where it waits, or NULL */
    struct process *process; /* NULL: nothing can pause it */
    struct part part;
    bool was_held;
    void (*run)(void *context);
    void *context;
};

/* A client. It stays for the whole run, through all its lives. */
struct process {
    struct host host; /* first, so that a host is its process */
    struct world *world;
    bool alive;
    bool ready; /* its workers have started */
    const struct lock_type *lock_type;
    void *lock;
    struct worker *workers;
    struct clock clock;
    GQueue faults;
    GQueue held_jobs;
    GQueue alarms;
    GQueue links;
    int delayed_messages;
    /* Its own, so that shrinking can idle one client and leave the rest alone. */
    struct rng latency_rng;
};

struct node {
    bool up;
    bool retired;
    struct clock clock;
    GQueue faults;
};

struct world {
    const struct scenario *scenario;
    const struct stage_ops *ops;
    void *stage;
    struct schedule schedule;
    struct journal journal;
    GError *error;
    struct rng seed; /* only ever split */

    GQueue jobs;
    struct timer job_timer; /* runs jobs that were posted between steps */
    bool stepping;
    int64_t busy_since_us; /* the last instant, and the work done in it */
    int64_t busy_steps;
    int64_t busy_limit;

    struct process *processes;
    GArray *threads; /* for each actor so far, its thread */
    int64_t hold_count;
    int64_t *resource_tokens; /* for each resource, the greatest seen */

    struct node *nodes;
    int primary;
    GQueue links;
    struct rng lag_rng;
    struct trigger_set *triggers;
};

/* Labels for rng_split(). */
enum stream { STREAM_NETWORK, STREAM_WORKERS, STREAM_LOCKS, STREAM_FAULTS };

static inline int64_t world_now_us(const struct world *world)
{
    return world->schedule.now_us;
}

struct rng world_stream(const struct world *world, enum stream stream, int first, int second);

int world_add_actor(struct world *world, int thread);

/* Posting a job that is waiting already leaves it in its place. */
void job_post(struct world *world, struct job *job);
/* Makes a job of a paused part the last that this part has waiting. */
void job_hold(struct job *job);
void job_cancel(struct job *job);
/* Gives the process's held jobs another try, before any other. */
void jobs_resume(struct process *process);
