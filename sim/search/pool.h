/* Runs seeds on every core. Each worker is a process with its own engine and servers, started when
 * first needed and kept until the pool is freed, so a call costs little more than its seeds. */
#pragma once

#include "sim/search/result.h"
#include "sim/world/engine.h"

#define DEFAULT_MAX_EVENTS INT64_C(200000000)

/* All zero gives the defaults. */
struct pool_options {
    int jobs;                 /* 0: every allowed core, but one live run at a time */
    const char *redis_server; /* NULL: redis-server */
    const char *log_folder;
    int64_t max_events; /* in one seed */
};

struct task {
    const struct scenario *scenario;
    const struct engine_type *engine;
    struct seed_plan seeds;
    /* No more seeds start once one has violated one of these. The result then counts fewer seeds,
     * and misses none; its first seed of such a violation is still the lowest. */
    property_set stop_at;
};

struct pool;

/* Starts nothing. Until it is freed, SIGINT, SIGTERM and SIGHUP interrupt the search instead of
 * ending the process. */
struct pool *pool_new(const struct pool_options *options);
void pool_free(struct pool *pool);

/* For g_autoptr(OwnedPool). */
typedef struct pool OwnedPool;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedPool, pool_free)

/* Runs the tasks and judges each, keeping no history. What stops one task, such as a mistake in a
 * script, is its result's `error`. Returns NULL if it is interrupted or no engine can start. The
 * scenarios must outlive the results. */
struct results *pool_run(struct pool *pool, const struct task *tasks, int count, GError **error);

/* Runs a task of one seed, and gives its events to the sink. Here the task's error is *error. */
struct results *pool_trace(struct pool *pool, const struct task *task, struct sink sink,
                           GError **error);
