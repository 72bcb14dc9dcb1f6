/* Runs seeds on every core. Each worker is a process with its own engine and servers, started when
 * first needed and kept until the pool is freed, so a call costs little more than its seeds. */
#pragma once

#include "sim/history/writer.h"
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
    const struct scenario *scenario; /* workers get it through scenario_store() */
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

struct progress {
    int64_t done; /* seeds, over all tasks */
    int64_t planned;
    int64_t failing;
    int64_t elapsed_us;
};

/* What becomes of the runs of pool_record(). */
struct recording {
    struct writer *writer;
    struct history_entry *entries; /* the writer's, one for each task; they are kept up to date */
    bool failing_only;             /* the events of other seeds are left out */
    int64_t time_limit_us;         /* 0: none */
    void (*show)(void *context, const struct progress *progress); /* ten times a second, or NULL */
    void *context;
};

/* Like pool_run(), but into a history. It always returns results: if the search could not go on,
 * *error is set as well, and they cover the seeds that had finished. */
struct results *pool_record(struct pool *pool, const struct task *tasks, int count,
                            const struct recording *recording, GError **error);

/* The entry of a task that has not begun. */
struct history_entry task_entry(const struct task *task, const struct pool_options *options);

/* Runs a task of one seed, and gives its events to the sink. Here the task's error is *error. */
struct results *pool_trace(struct pool *pool, const struct task *task, struct sink sink,
                           GError **error);
