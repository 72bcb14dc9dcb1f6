/* Reads a history. Whatever it hands over has been verified: indexes lie within the scenario, and
 * damage is an ERROR_INPUT that names the file. docs/history.md describes the format. */
#pragma once

#include "sim/base/error.h"
#include "sim/history/chunk.h"
#include "sim/history/record.h"
#include "sim/history/seeds.h"
#include "sim/timing/limits.h"

/* A figure of an earlier history, turned into a limit by `--baseline`. A count is given for
 * BASELINE_COUNT_SEEDS seeds. */
#define BASELINE_COUNT_SEEDS 1e6
struct baseline_figure {
    const struct limit_kind *kind;
    int64_t earlier;
    int64_t bound;
};

/* A scenario in a history, and how it was run. */
struct history_entry {
    const struct scenario *scenario;
    const char *engine; /* "virtual" or "live" */
    struct seed_plan plan;
    /* If `--time-limit` ended the search: the last seed that it has to have. Else NO_VALUE. */
    int64_t cut_at_seed;
    const char *locksim_version;
    const char *server_version; /* such as "Redis 7.0.15"; "" if no server started */
    const char *redis_server;   /* as given to `--redis-server`, or "" */
    const char *error;          /* what stopped it, or "" */
    int64_t wall_us;
    const struct baseline_figure *baseline;
    int baseline_count;
};

struct history;

#define HISTORY_FILE "history.db"

/* `path` is the file, or the folder that holds history.db. */
struct history *history_open(const char *path, GError **error);
void history_close(struct history *history);

/* For g_autoptr(OwnedHistory). */
typedef struct history OwnedHistory;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedHistory, history_close)

const char *history_path(const struct history *history); /* of the file */
int history_entry_count(const struct history *history);
/* It belongs to the history. */
const struct history_entry *history_entry(const struct history *history, int index);

/* Has SQLite check the structure of the whole file, the parts that only the views use included. */
bool history_verify_pages(struct history *history, GError **error);

/* Visits an entry's finished runs whose seeds lie in the range, in order of seed. The visitor may
 * call history_events(). Returns false only on an error. */
bool history_runs(struct history *history, int index, struct range seeds, record_visitor *visit,
                  void *context, GError **error);
#define ALL_SEEDS ((struct range){0, INT64_MAX})

/* Streams the events of a run that was `kept`, through EVENT_END. */
bool history_events(struct history *history, int index, const struct run_record *record,
                    struct sink sink, GError **error);

/* The same events as they are stored, for copying. */
typedef void chunk_visitor(void *context, const struct chunk *chunk, const struct event *events);
bool history_chunks(struct history *history, int index, const struct run_record *record,
                    chunk_visitor *visit, void *context, GError **error);
