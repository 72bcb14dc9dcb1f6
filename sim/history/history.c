/* Reads a history. Scenarios and records carry a checksum, and each chunk the run's digest so far,
 * so nothing damaged reaches a checker. */
#include "sim/history/history.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "sim/history/digest.h"
#include "sim/history/format.h"
#include "sim/scenario/load.h"

struct stored_entry {
    struct history_entry entry;
    struct scenario *scenario;
    json_t *settings;
    GArray *baseline;
};

struct history {
    char *path;
    sqlite3 *db;
    GPtrArray *entries;
    sqlite3_stmt *violations;
    sqlite3_stmt *chunks;
};

typedef sqlite3_stmt Statement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, sqlite3_finalize)

static bool damaged(const struct history *history, const char *what, GError **error)
{
    return error_set(error, ERROR_INPUT, "%s is damaged: %s", history->path, what);
}

static bool damaged_seed(const struct history *history, const char *part, int64_t seed,
                         GError **error)
{
    g_autofree char *what = g_strdup_printf(
        "the %s of seed %" G_GINT64_FORMAT " are not as they were written", part, seed);
    return damaged(history, what, error);
}

static bool unreadable(const struct history *history, GError **error)
{
    const char *message = sqlite3_errmsg(history->db);
    switch (sqlite3_errcode(history->db)) {
    case SQLITE_NOTADB:
        return error_set(error, ERROR_INPUT, "%s is not a locksim history: it is no SQLite file",
                         history->path);
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
        return damaged(history, message, error);
    default:
        return error_set(error, ERROR_RUN, "cannot read %s: %s", history->path, message);
    }
}

static bool prepare(struct history *history, const char *sql, sqlite3_stmt **statement,
                    GError **error)
{
    return sqlite3_prepare_v2(history->db, sql, -1, statement, NULL) == SQLITE_OK ||
           unreadable(history, error);
}

/* Leaves the statement at its first row. */
static bool ask(struct history *history, const char *sql, sqlite3_stmt **statement, GError **error)
{
    return prepare(history, sql, statement, error) &&
           (sqlite3_step(*statement) == SQLITE_ROW || unreadable(history, error));
}

static const char *column_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text != NULL ? text : "";
}

static bool identify(struct history *history, GError **error)
{
    g_autoptr(Statement) application = NULL;
    g_autoptr(Statement) version = NULL;
    if (!ask(history, "PRAGMA application_id", &application, error) ||
        !ask(history, "PRAGMA user_version", &version, error)) {
        return false;
    }
    if (sqlite3_column_int(application, 0) != HISTORY_APPLICATION_ID) {
        return error_set(error, ERROR_INPUT,
                         "%s is not a locksim history: it is empty, or another program's database",
                         history->path);
    }
    int format = sqlite3_column_int(version, 0);
    if (format > HISTORY_FORMAT) {
        return error_set(error, ERROR_INPUT,
                         "%s is from a newer version of locksim: it has format %d, and locksim %s "
                         "reads up to format %d",
                         history->path, format, LOCKSIM_VERSION, HISTORY_FORMAT);
    }
    return format > 0 || damaged(history, "it has no format version", error);
}

static void stored_entry_free(void *pointer)
{
    struct stored_entry *stored = pointer;
    g_clear_pointer(&stored->scenario, scenario_free);
    json_decref(stored->settings);
    g_array_unref(stored->baseline);
    g_free(stored);
}

static bool read_entry(struct history *history, sqlite3_stmt *row, int *expected, GError **error)
{
    const char *source = column_text(row, 0);
    const char *settings = column_text(row, 1);
    uint64_t checksum = format_entry_checksum((int)history->entries->len, source, settings);
    struct stored_entry *stored = g_new0(struct stored_entry, 1);
    stored->baseline = g_array_new(false, false, sizeof(struct baseline_figure));
    g_ptr_array_add(history->entries, stored);
    stored->settings = format_parse_settings(settings, &stored->entry, expected, stored->baseline);
    if (checksum != (uint64_t)sqlite3_column_int64(row, 2) || stored->settings == NULL) {
        return damaged(history, "a scenario is not as it was written", error);
    }
    stored->entry.scenario = stored->scenario = scenario_restore(source, error);
    if (stored->scenario == NULL) {
        g_prefix_error(error, "cannot read the scenario in %s: ", history->path);
    }
    return stored->scenario != NULL;
}

static bool read_entries(struct history *history, GError **error)
{
    g_autoptr(Statement) rows = NULL;
    if (!prepare(history, "SELECT source, settings, checksum FROM scenario ORDER BY id", &rows,
                 error)) {
        return false;
    }
    int expected = -1;
    int status = SQLITE_OK;
    while ((status = sqlite3_step(rows)) == SQLITE_ROW) {
        if (!read_entry(history, rows, &expected, error)) {
            return false;
        }
    }
    if (status != SQLITE_DONE) {
        return unreadable(history, error);
    }
    return (int)history->entries->len == expected ||
           damaged(history, "a scenario is missing", error);
}

/* One transaction lasts as long as the history is open, in case a search is still writing it. */
static bool connect_to(struct history *history, GError **error)
{
    if (access(history->path, R_OK) != 0) {
        return error_set(error, ERROR_INPUT, "cannot open %s: %s", history->path,
                         g_strerror(errno));
    }
    return (format_open(history->path, SQLITE_OPEN_READONLY, &history->db) == SQLITE_OK &&
            sqlite3_exec(history->db, "BEGIN", NULL, NULL, NULL) == SQLITE_OK) ||
           unreadable(history, error);
}

struct history *history_open(const char *path, GError **error)
{
    g_autoptr(OwnedHistory) history = g_new0(struct history, 1);
    history->path = g_file_test(path, G_FILE_TEST_IS_DIR)
                        ? g_build_filename(path, HISTORY_FILE, NULL)
                        : g_strdup(path);
    history->entries = g_ptr_array_new_with_free_func(stored_entry_free);
    bool opened = connect_to(history, error) && identify(history, error) &&
                  read_entries(history, error) &&
                  prepare(history, "SELECT * FROM violation WHERE run = ? ORDER BY number",
                          &history->violations, error) &&
                  prepare(history, "SELECT * FROM chunk WHERE run = ? ORDER BY rowid",
                          &history->chunks, error);
    return opened ? g_steal_pointer(&history) : NULL;
}

void history_close(struct history *history)
{
    if (history == NULL) {
        return;
    }
    sqlite3_finalize(history->violations);
    sqlite3_finalize(history->chunks);
    sqlite3_close(history->db);
    g_ptr_array_unref(history->entries);
    g_free(history->path);
    g_free(history);
}

const char *history_path(const struct history *history)
{
    return history->path;
}

int history_entry_count(const struct history *history)
{
    return (int)history->entries->len;
}

const struct history_entry *history_entry(const struct history *history, int index)
{
    const struct stored_entry *stored = history->entries->pdata[index];
    return &stored->entry;
}

bool history_verify_pages(struct history *history, GError **error)
{
    g_autoptr(Statement) answer = NULL;
    return ask(history, "PRAGMA quick_check(1)", &answer, error) &&
           (strcmp(column_text(answer, 0), "ok") == 0 ||
            damaged(history, "SQLite finds its pages inconsistent", error));
}

static bool within(int64_t index, int64_t count)
{
    return index >= -1 && index < count;
}

static bool read_violations(struct history *history, const struct scenario *scenario, int64_t run,
                            GArray *violations)
{
    sqlite3_stmt *row = history->violations;
    sqlite3_bind_int64(row, 1, run);
    bool fit = true;
    while (sqlite3_step(row) == SQLITE_ROW) {
        struct violation found = {.property = sqlite3_column_int(row, 2),
                                  .lock = sqlite3_column_int(row, 3),
                                  .node = sqlite3_column_int(row, 4),
                                  .start_us = sqlite3_column_int64(row, 5),
                                  .end_us = sqlite3_column_int64(row, 6),
                                  .client = sqlite3_column_int(row, 7),
                                  .thread = sqlite3_column_int(row, 8),
                                  .other_client = sqlite3_column_int(row, 9),
                                  .other_thread = sqlite3_column_int(row, 10)};
        fit &= (unsigned)found.property < PROPERTY_COUNT &&
               within(found.lock, scenario->lock_count) &&
               within(found.client, scenario->client_count) &&
               within(found.other_client, scenario->client_count);
        g_array_append_val(violations, found);
    }
    sqlite3_reset(row);
    return fit;
}

/* The record's arrays lie in the row, in `violations` and in `fired`. */
static bool read_record(struct history *history, int index, sqlite3_stmt *row, GArray *violations,
                        int64_t *fired, struct run_record *record)
{
    const struct scenario *scenario = history_entry(history, index)->scenario;
    *record = (struct run_record){.run = sqlite3_column_int64(row, 0),
                                  .seed = sqlite3_column_int64(row, 2),
                                  .digest = sqlite3_column_int64(row, 3),
                                  .events = sqlite3_column_int64(row, 4),
                                  .holds = sqlite3_column_int64(row, 5),
                                  .rounds = sqlite3_column_int64(row, 6),
                                  .simulated_us = sqlite3_column_int64(row, 7),
                                  .wall_us = sqlite3_column_int64(row, 8),
                                  .uncertainty_us = sqlite3_column_int64(row, 9),
                                  .doubtful = sqlite3_column_int64(row, 10),
                                  .doubted = sqlite3_column_int(row, 11),
                                  .kept = sqlite3_column_int(row, 12),
                                  .failed = sqlite3_column_int(row, 13),
                                  .fired = fired,
                                  .fault_count = scenario->fault_count,
                                  .timings = sqlite3_column_blob(row, 16)};
    record->timings_size = sqlite3_column_bytes(row, 16);
    char *next = (char *)column_text(row, 15);
    for (int i = 0; i < scenario->fault_count; i++) {
        fired[i] = g_ascii_strtoll(next, &next, 10);
    }
    g_array_set_size(violations, 0);
    if (sqlite3_column_int64(row, 14) > 0 &&
        !read_violations(history, scenario, record->run, violations)) {
        return false;
    }
    record->violations = (const struct violation *)violations->data;
    record->violation_count = violations->len;
    return format_record_checksum(index, record) == (uint64_t)sqlite3_column_int64(row, 17);
}

bool history_runs(struct history *history, int index, struct range seeds, record_visitor *visit,
                  void *context, GError **error)
{
    g_autoptr(Statement) rows = NULL;
    if (!prepare(history,
                 "SELECT * FROM run WHERE scenario = ? AND seed BETWEEN ? AND ? ORDER BY seed",
                 &rows, error)) {
        return false;
    }
    sqlite3_bind_int(rows, 1, index);
    sqlite3_bind_int64(rows, 2, seeds.low);
    sqlite3_bind_int64(rows, 3, seeds.high);
    g_autoptr(GArray) violations = g_array_new(false, false, sizeof(struct violation));
    g_autofree int64_t *fired =
        g_new(int64_t, history_entry(history, index)->scenario->fault_count);
    int64_t previous_seed = NO_VALUE;
    int status = SQLITE_OK;
    while ((status = sqlite3_step(rows)) == SQLITE_ROW) {
        struct run_record record;
        if (!read_record(history, index, rows, violations, fired, &record) ||
            record.seed <= previous_seed) {
            return damaged_seed(history, "results", record.seed, error);
        }
        previous_seed = record.seed;
        GError *failure = NULL;
        if (!visit(context, &record, &failure)) {
            if (failure != NULL) {
                g_propagate_error(error, failure);
            }
            return failure == NULL;
        }
    }
    return status == SQLITE_DONE || unreadable(history, error);
}

static bool read_chunk(sqlite3_stmt *row, struct chunk *chunk)
{
    chunk->run = sqlite3_column_int64(row, 0);
    chunk->first = sqlite3_column_int64(row, 1);
    chunk->digest = sqlite3_column_int64(row, 2);
    chunk->count = sqlite3_column_int64(row, 3);
    bool fits = chunk->count > 0 && chunk->count <= CHUNK_EVENTS;
    for (int field = 0, column = CHUNK_HEAD_COLUMNS; field < FIELD_COUNT && fits;
         field++, column += 3) {
        chunk->bases[field] = sqlite3_column_int64(row, column);
        chunk->widths[field] = (uint8_t)sqlite3_column_int(row, column + 1);
        chunk->digits[field] = sqlite3_column_blob(row, column + 2);
        fits = chunk->widths[field] <= CHUNK_MAX_WIDTH &&
               sqlite3_column_bytes(row, column + 2) == chunk->count * chunk->widths[field];
    }
    return fits;
}

static bool event_fits(const struct event *event, const struct scenario *scenario)
{
    bool names_fault = event->kind == EVENT_FAULT || event->kind == EVENT_HEAL;
    return event->kind < EVENT_KIND_COUNT && within(event->client, scenario->client_count) &&
           within(event->lock, scenario->lock_count) &&
           within(event->node, scenario->redis.nodes) &&
           (!names_fault || (event->ref >= 0 && event->ref < scenario->fault_count));
}

bool history_chunks(struct history *history, int index, const struct run_record *record,
                    chunk_visitor *visit, void *context, GError **error)
{
    const struct scenario *scenario = history_entry(history, index)->scenario;
    sqlite3_stmt *rows = history->chunks;
    sqlite3_bind_int64(rows, 1, record->run);
    uint64_t digest = DIGEST_START;
    bool whole = true;
    for (int64_t seen = 0; whole && sqlite3_step(rows) == SQLITE_ROW;) {
        struct chunk chunk;
        struct event events[CHUNK_EVENTS];
        whole = read_chunk(rows, &chunk) && chunk.first == seen &&
                chunk_unpack(&chunk, &digest, events);
        for (int i = 0; whole && i < chunk.count; i++) {
            whole = event_fits(&events[i], scenario);
        }
        if (whole) {
            visit(context, &chunk, events);
            seen += chunk.count;
        }
    }
    if (sqlite3_reset(rows) != SQLITE_OK) {
        return unreadable(history, error);
    }
    return (whole && digest == record->digest) ||
           damaged_seed(history, "events", record->seed, error);
}

static void pour(void *context, const struct chunk *chunk, const struct event *events)
{
    const struct sink *sink = context;
    for (int i = 0; i < chunk->count; i++) {
        sink->take(sink->context, &events[i]);
    }
}

bool history_events(struct history *history, int index, const struct run_record *record,
                    struct sink sink, GError **error)
{
    return history_chunks(history, index, record, pour, &sink, error);
}
