/* Hands seeds to a pool's runners, and collects what they send back. A task's seeds start in
 * order, so whenever it is stopped, every seed below the one that stopped it still finishes. */
#include <inttypes.h>
#include <poll.h>
#include <string.h>

#include "sim/history/digest.h"
#include "sim/scenario/load.h"
#include "sim/search/crew.h"

/* A batch is long enough to hide the wait for the next, and short enough to share out the end. */
#define BATCH_US (25 * MILLISECOND)
/* Between commits, and between updates of the progress bar. */
#define TICK_US (100 * MILLISECOND)
/* How long the seeds in progress may go on after the time limit. */
#define OVERTIME_US (500 * MILLISECOND)

struct task_state {
    char *stored; /* its scenario, once a runner has needed it */
    int64_t planned;
    int64_t started;
    int64_t busy_us; /* summed over its finished seeds */
    int64_t began_us;
    int64_t store_again_us;
    bool stopped;
    int64_t error_seed;
};

struct search {
    struct pool *pool;
    const struct task *tasks;
    struct task_state *states;
    struct results *results;
    const struct recording *recording; /* or NULL */
    const struct sink *trace;          /* or NULL */
    uint64_t trace_digest;
    enum keep keep;
    int64_t began_us;
    int64_t deadline_us;
    struct progress progress;
    GError *failure; /* what ends the whole search */
};

struct history_entry task_entry(const struct task *task, const struct pool_options *options)
{
    return (struct history_entry){.scenario = task->scenario,
                                  .engine = task->engine->name,
                                  .plan = task->seeds,
                                  .cut_at_seed = NO_VALUE,
                                  .locksim_version = LOCKSIM_VERSION,
                                  .server_version = "",
                                  .redis_server =
                                      options->redis_server ? options->redis_server : "",
                                  .error = ""};
}

/* Returns -1 if no seed is left to start. Under a time limit, the tasks share the time. */
static int next_task(const struct search *search)
{
    int best = -1;
    for (int i = 0; i < search->results->count; i++) {
        const struct task_state *state = &search->states[i];
        if (state->stopped || state->started == state->planned) {
            continue;
        }
        if (search->deadline_us == FOREVER || state->started == 0) {
            return i;
        }
        if (best < 0 || state->busy_us < search->states[best].busy_us) {
            best = i;
        }
    }
    return best;
}

static int64_t batch_size(const struct search *search, int task)
{
    const struct task_state *state = &search->states[task];
    int64_t finished = search->results->of[task].seeds;
    int64_t fitting = finished > 0 ? BATCH_US / (state->busy_us / finished + 1) : 1;
    int64_t share = (state->planned - state->started) / (2 * search->pool->seat_count);
    return MAX(1, MIN(MIN(fitting, share), finished));
}

static void assign(struct search *search, struct seat *seat, int task)
{
    struct task_state *state = &search->states[task];
    const struct seed_plan *plan = &search->tasks[task].seeds;
    if (state->stored == NULL) {
        state->stored = scenario_store(search->tasks[task].scenario);
        state->began_us = g_get_monotonic_time();
    }
    if (seat->task != task) {
        wire_put_text(&seat->wire, MESSAGE_SCENARIO, state->stored);
    }
    struct batch batch = {seed_plan_at(plan, state->started), seed_plan_step(plan),
                          batch_size(search, task), search->keep};
    wire_put_batch(&seat->wire, &batch);
    /* If the runner has gone, reading from it will tell why. */
    wire_flush(&seat->wire);
    seat->task = task;
    seat->next_index = state->started;
    seat->seeds_left = batch.count;
    state->started += batch.count;
}

/* Anything else on the machine blurs a live run's times, so by default it runs alone. */
static bool has_room(const struct pool *pool, const struct engine_type *engine)
{
    for (int i = 0; pool->options.jobs == 0 && i < pool->seat_count; i++) {
        const struct seat *seat = &pool->seats[i];
        if (seat->seeds_left > 0 && (engine == &live_engine || seat->engine == &live_engine)) {
            return false;
        }
    }
    return true;
}

static void dispatch(struct search *search)
{
    struct pool *pool = search->pool;
    for (struct seat *seat = pool->seats; seat < pool->seats + pool->seat_count; seat++) {
        if (seat->seeds_left > 0) {
            continue;
        }
        int task = next_task(search);
        if (task < 0 || !has_room(pool, search->tasks[task].engine) ||
            !seat_fill(pool, seat, search->tasks[task].engine, &search->failure)) {
            return;
        }
        assign(search, seat, task);
    }
}

static int64_t seed_in_progress(const struct search *search, const struct seat *seat)
{
    return seed_plan_at(&search->tasks[seat->task].seeds, seat->next_index);
}

static void store_entry(struct search *search, int task)
{
    if (search->recording != NULL) {
        search->recording->entries[task] = search->results->of[task].entry;
        writer_update_entry(search->recording->writer, task, &search->failure);
    }
}

static void take_chunk(struct search *search, const struct seat *seat, struct chunk chunk)
{
    if (search->trace == NULL) {
        struct writer *writer = search->recording->writer;
        chunk.run = writer_run_number(writer, seat->task, seed_in_progress(search, seat));
        writer_add_chunk(writer, &chunk, &search->failure);
        return;
    }
    struct event events[CHUNK_EVENTS];
    bool whole = chunk_unpack(&chunk, &search->trace_digest, events);
    g_assert(whole);
    for (int i = 0; i < chunk.count; i++) {
        search->trace->take(search->trace->context, &events[i]);
    }
}

static void take_record(struct search *search, struct seat *seat, struct run_record record)
{
    struct task_state *state = &search->states[seat->task];
    struct result *result = &search->results->of[seat->task];
    result->entry.wall_us = g_get_monotonic_time() - state->began_us;
    result->entry.server_version = seat->server_version;
    /* Often enough that the time is about right after a kill -9. */
    if (result->entry.wall_us >= state->store_again_us) {
        state->store_again_us = result->entry.wall_us + result->entry.wall_us / 20 + TICK_US;
        store_entry(search, seat->task);
    }
    if (search->recording != NULL) {
        record.run = writer_run_number(search->recording->writer, seat->task, record.seed);
        writer_add_run(search->recording->writer, seat->task, &record, &search->failure);
    }
    result_add(result, &record);
    state->busy_us += record.wall_us;
    state->stopped |= (record_violated(&record) & search->tasks[seat->task].stop_at) != 0;
    search->progress.done++;
    search->progress.failing += record.failed;
    seat->next_index++;
    seat->seeds_left--;
}

static bool is_interrupted(struct search *search)
{
    if (pool_interruption() != 0) {
        error_set(&search->failure, ERROR_RUN, "interrupted by SIG%s",
                  sigabbrev_np(pool_interruption()));
    }
    return pool_interruption() != 0;
}

/* Takes the error, and the runner with it. The lowest seed's is kept, whichever came first. */
static void take_error(struct search *search, struct seat *seat, GError *error)
{
    struct task_state *state = &search->states[seat->task];
    struct result *result = &search->results->of[seat->task];
    int64_t seed = seed_in_progress(search, seat);
    if (is_interrupted(search)) {
        /* A scheduler signals every process of a job: this error is only the echo of that. */
    } else if (seat->server_version == NULL) {
        error_set(&search->failure, error->code, "%s", error->message);
    } else if (result->error == NULL || seed < state->error_seed) {
        g_clear_error(&result->error);
        result->error = error_new(error->code, "%s (seed %" PRId64 ")", error->message, seed);
        state->error_seed = seed;
        state->stopped = true;
    }
    g_error_free(error);
    seat_vacate(seat);
}

static void take_death(struct search *search, struct seat *seat)
{
    /* The socket closes a moment before the process ends: killing it now could hide the cause. */
    struct seat dead = *seat;
    seat->seeds_left = 0;
    int status = seat_vacate(seat);
    dead.keeper = 0;
    take_error(search, &dead,
               status > 128
                   ? error_new(ERROR_RUN, "the simulation died: %s", g_strsignal(status - 128))
                   : error_new(ERROR_RUN, "the simulation ended with status %d", status));
}

static void listen_to(struct search *search, struct seat *seat)
{
    if (!wire_fill(&seat->wire)) {
        take_death(search, seat);
    }
    struct message message;
    while (seat->seeds_left > 0 && wire_take(&seat->wire, &message)) {
        if (message.kind == MESSAGE_CHUNK) {
            take_chunk(search, seat, message_chunk(&message));
        } else if (message.kind == MESSAGE_RECORD) {
            take_record(search, seat, message_record(&message));
        } else if (message.kind == MESSAGE_VERSION) {
            seat->server_version = g_intern_string((const char *)message.body);
        } else {
            take_error(search, seat, message_error(&message));
        }
    }
}

/* Returns false if no runner has work. */
static bool collect(struct search *search, struct pollfd *polled)
{
    struct pool *pool = search->pool;
    bool busy = false;
    for (int i = 0; i < pool->seat_count; i++) {
        const struct seat *seat = &pool->seats[i];
        polled[i] = (struct pollfd){seat->seeds_left > 0 ? seat->wire.fd : -1, POLLIN, 0};
        busy |= seat->seeds_left > 0;
    }
    if (busy && poll(polled, pool->seat_count, TICK_US / MILLISECOND) > 0) {
        for (int i = 0; i < pool->seat_count; i++) {
            if (polled[i].revents != 0) {
                listen_to(search, &pool->seats[i]);
            }
        }
    }
    return busy;
}

static void tick(struct search *search, int64_t now_us)
{
    const struct recording *recording = search->recording;
    if (recording == NULL || now_us - search->began_us < search->progress.elapsed_us + TICK_US) {
        return;
    }
    search->progress.elapsed_us = now_us - search->began_us;
    writer_commit(recording->writer, &search->failure);
    if (recording->show != NULL) {
        recording->show(recording->context, &search->progress);
    }
}

static void work(struct search *search)
{
    g_autofree struct pollfd *polled = g_new(struct pollfd, search->pool->seat_count);
    for (bool busy = true; busy && search->failure == NULL && !is_interrupted(search);) {
        int64_t now_us = g_get_monotonic_time();
        if (now_us < search->deadline_us) {
            dispatch(search);
        }
        busy = now_us < search->deadline_us + OVERTIME_US && collect(search, polled);
        tick(search, now_us);
    }
}

/* Seeds that were left out on purpose are not missing. */
static void conclude(struct search *search, int task)
{
    struct result *result = &search->results->of[task];
    struct task_state *state = &search->states[task];
    if (result->seeds < state->planned && result->error == NULL) {
        if (search->failure != NULL) {
            result->error = error_new(ERROR_RUN, "%s", search->failure->message);
        } else {
            result->entry.cut_at_seed =
                seed_plan_at(&result->entry.plan, seed_set_leading(&result->finished)) - 1;
        }
    }
    if (result->error != NULL) {
        result->entry.error = g_intern_string(result->error->message);
    }
    store_entry(search, task);
    result_judge(result);
    g_free(state->stored);
}

static struct results *run_search(struct search *search, int count, GError **error)
{
    struct pool *pool = search->pool;
    int64_t limit_us = search->recording != NULL ? search->recording->time_limit_us : 0;
    g_autofree struct task_state *states = search->states = g_new0(struct task_state, count);
    search->results = results_new(count);
    search->began_us = g_get_monotonic_time();
    search->deadline_us = limit_us > 0 ? search->began_us + limit_us : FOREVER;
    for (int i = 0; i < count; i++) {
        struct history_entry entry = search->recording != NULL
                                         ? search->recording->entries[i]
                                         : task_entry(&search->tasks[i], &pool->given);
        result_init(&search->results->of[i], &entry);
        states[i].planned = seed_plan_count(&entry.plan);
        search->progress.planned += states[i].planned;
    }
    work(search);
    for (struct seat *seat = pool->seats; seat < pool->seats + pool->seat_count; seat++) {
        if (seat->seeds_left > 0) {
            seat_vacate(seat);
        }
        seat->task = -1;
    }
    for (int i = 0; i < count; i++) {
        conclude(search, i);
    }
    if (search->failure != NULL) {
        g_propagate_error(error, search->failure);
    }
    return search->results;
}

struct results *pool_record(struct pool *pool, const struct task *tasks, int count,
                            const struct recording *recording, GError **error)
{
    struct search search = {.pool = pool,
                            .tasks = tasks,
                            .recording = recording,
                            .keep = recording->failing_only ? KEEP_FAILING : KEEP_ALL};
    return run_search(&search, count, error);
}

struct results *pool_run(struct pool *pool, const struct task *tasks, int count, GError **error)
{
    struct search search = {.pool = pool, .tasks = tasks, .keep = KEEP_NONE};
    g_autoptr(OwnedResults) results = run_search(&search, count, error);
    return search.failure == NULL ? g_steal_pointer(&results) : NULL;
}

struct results *pool_trace(struct pool *pool, const struct task *task, struct sink sink,
                           GError **error)
{
    g_assert(seed_plan_count(&task->seeds) == 1);
    struct search search = {.pool = pool,
                            .tasks = task,
                            .trace = &sink,
                            .trace_digest = DIGEST_START,
                            .keep = KEEP_ALL};
    g_autoptr(OwnedResults) results = run_search(&search, 1, error);
    const GError *failure = results->of[0].error;
    if (failure != NULL) {
        error_set(error, failure->code, "%s", failure->message);
    }
    return failure == NULL && search.failure == NULL ? g_steal_pointer(&results) : NULL;
}
