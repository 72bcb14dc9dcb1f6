/* While it is written a history is in WAL mode, so that others can query it and a kill -9 leaves
 * nothing to roll back. Closing makes it one plain file again. Nothing waits for the disk: only a
 * crash of the whole machine can damage it, and the checksums would show that. */
#include "sim/history/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/history/format.h"
#include "sim/scenario/load.h"

/* The most that a full disk can take from the runs that had finished. */
#define COMMIT_BYTES (INT64_C(256) << 10)

struct writer {
    char *path;
    sqlite3 *db;
    const struct history_entry *entries;
    int entry_count;
    int64_t *first_runs; /* of each entry */
    sqlite3_stmt *put_entry;
    sqlite3_stmt *put_name;
    sqlite3_stmt *put_run;
    sqlite3_stmt *put_violation;
    sqlite3_stmt *put_chunk;
    sqlite3_stmt *drop_chunks;
    sqlite3_stmt *find_run;
    GHashTable *unfinished; /* runs that have chunks but no record yet */
    int64_t waiting_bytes;
    GError *failure;
};

/* Notes the first failure. */
static bool succeeded(struct writer *writer, int status)
{
    if (status != SQLITE_OK && status != SQLITE_DONE) {
        int cause = sqlite3_system_errno(writer->db);
        error_set(&writer->failure, ERROR_RUN, "cannot write %s: %s", writer->path,
                  status == SQLITE_IOERR && cause != 0 ? g_strerror(cause)
                                                       : sqlite3_errmsg(writer->db));
    }
    return writer->failure == NULL;
}

static bool outcome(const struct writer *writer, GError **error)
{
    return writer->failure == NULL ||
           error_set(error, writer->failure->code, "%s", writer->failure->message);
}

static bool execute(struct writer *writer, const char *sql)
{
    return writer->failure == NULL &&
           succeeded(writer, sqlite3_exec(writer->db, sql, NULL, NULL, NULL));
}

static void step(struct writer *writer, sqlite3_stmt *statement)
{
    if (writer->failure == NULL &&
        (!sqlite3_get_autocommit(writer->db) || execute(writer, "BEGIN"))) {
        succeeded(writer, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
}

static void commit(struct writer *writer)
{
    if (!sqlite3_get_autocommit(writer->db)) {
        execute(writer, "COMMIT");
    }
    writer->waiting_bytes = 0;
}

static sqlite3_stmt *prepare(struct writer *writer, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    succeeded(writer, sqlite3_prepare_v2(writer->db, sql, -1, &statement, NULL));
    return statement;
}

static sqlite3_stmt *prepare_insert(struct writer *writer, const char *into, int columns)
{
    g_autoptr(GString) sql = g_string_new("");
    g_string_printf(sql, "%s VALUES (?", into);
    for (int i = 1; i < columns; i++) {
        g_string_append(sql, ", ?");
    }
    return prepare(writer, g_string_append_c(sql, ')')->str);
}

static bool prepare_all(struct writer *writer)
{
    writer->put_entry = prepare_insert(writer, "REPLACE INTO scenario", 5);
    writer->put_name = prepare_insert(writer, "INSERT INTO name", 4);
    writer->put_run = prepare_insert(writer, "INSERT INTO run", RUN_NUMBERS + 3);
    writer->put_violation = prepare_insert(writer, "INSERT INTO violation", VIOLATION_NUMBERS);
    writer->put_chunk =
        prepare_insert(writer, "INSERT INTO chunk", CHUNK_HEAD_COLUMNS + 3 * FIELD_COUNT);
    writer->drop_chunks = prepare(writer, "DELETE FROM chunk WHERE run = ?");
    writer->find_run = prepare(writer, "SELECT 1 FROM run WHERE id = ?");
    return writer->failure == NULL;
}

/* Binds the first parameters, and returns the number of the next. */
static int bind_numbers(sqlite3_stmt *statement, const int64_t *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        sqlite3_bind_int64(statement, i + 1, numbers[i]);
    }
    return count + 1;
}

static void put_entry(struct writer *writer, int index)
{
    const struct history_entry *entry = &writer->entries[index];
    char *source = scenario_store(entry->scenario);
    char *settings = format_settings(entry, writer->entry_count);
    sqlite3_stmt *put = writer->put_entry;
    sqlite3_bind_int(put, 1, index);
    sqlite3_bind_text(put, 2, entry->scenario->name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(put, 5, (int64_t)format_entry_checksum(index, source, settings));
    sqlite3_bind_text(put, 3, source, -1, g_free);
    sqlite3_bind_text(put, 4, settings, -1, free);
    step(writer, put);
}

static void put_name(struct writer *writer, int index, const char *list, int id, const char *text)
{
    sqlite3_bind_int(writer->put_name, 1, index);
    sqlite3_bind_text(writer->put_name, 2, list, -1, SQLITE_STATIC);
    sqlite3_bind_int(writer->put_name, 3, id);
    sqlite3_bind_text(writer->put_name, 4, text, -1, SQLITE_STATIC);
    step(writer, writer->put_name);
}

static void put_names(struct writer *writer, int index)
{
    const struct scenario *scenario = writer->entries[index].scenario;
    for (int i = 0; i < scenario->client_count; i++) {
        put_name(writer, index, "client", i, scenario->clients[i].name);
    }
    for (int i = 0; i < scenario->lock_count; i++) {
        put_name(writer, index, "lock", i, scenario->locks[i].name);
    }
}

static bool number_runs(struct writer *writer)
{
    int64_t next = 1;
    for (int i = 0; i < writer->entry_count; i++) {
        writer->first_runs[i] = next;
        if (__builtin_add_overflow(next, seed_plan_count(&writer->entries[i].plan), &next)) {
            return error_set(&writer->failure, ERROR_INPUT,
                             "cannot write %s: one history holds fewer than 2^63 seeds",
                             writer->path);
        }
    }
    return true;
}

int64_t writer_run_number(const struct writer *writer, int index, int64_t seed)
{
    return writer->first_runs[index] + seed_plan_index(&writer->entries[index].plan, seed);
}

static bool lay_out(struct writer *writer)
{
    g_autofree char *schema = format_schema();
    /* A page holds a few whole chunks, so that SQL never follows an overflow chain. */
    if (!succeeded(writer, format_open(writer->path, SQLITE_OPEN_READWRITE, &writer->db)) ||
        !execute(writer, "PRAGMA page_size = 16384; PRAGMA synchronous = OFF; "
                         "PRAGMA secure_delete = OFF; BEGIN") ||
        !execute(writer, schema) || !prepare_all(writer)) {
        return false;
    }
    for (int i = 0; i < writer->entry_count; i++) {
        put_entry(writer, i);
        put_names(writer, i);
    }
    /* Checkpoints follow every commit, so that the main file is of use on its own. */
    return execute(writer, "COMMIT; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 1");
}

static void writer_free(struct writer *writer)
{
    sqlite3_stmt *statements[] = {writer->put_entry,     writer->put_name,  writer->put_run,
                                  writer->put_violation, writer->put_chunk, writer->drop_chunks,
                                  writer->find_run};
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        sqlite3_finalize(statements[i]);
    }
    sqlite3_close(writer->db);
    g_hash_table_unref(writer->unfinished);
    g_clear_error(&writer->failure);
    g_free(writer->first_runs);
    g_free(writer->path);
    g_free(writer);
}

struct writer *writer_create(const char *path, const struct history_entry *entries, int count,
                             GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) {
        error_set(error, ERROR_RUN, "cannot create %s: %s", path, g_strerror(errno));
        return NULL;
    }
    close(fd);
    struct writer *writer = g_new0(struct writer, 1);
    writer->path = g_strdup(path);
    writer->entries = entries;
    writer->entry_count = count;
    writer->unfinished = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    writer->first_runs = g_new(int64_t, count);
    if (!number_runs(writer) || !lay_out(writer)) {
        outcome(writer, error);
        writer_free(writer);
        writer_remove(path);
        return NULL;
    }
    return writer;
}

bool writer_update_entry(struct writer *writer, int index, GError **error)
{
    put_entry(writer, index);
    return outcome(writer, error);
}

bool writer_add_chunk(struct writer *writer, const struct chunk *chunk, GError **error)
{
    sqlite3_stmt *put = writer->put_chunk;
    const int64_t head[] = {chunk->run, chunk->first, (int64_t)chunk->digest, chunk->count};
    int next = bind_numbers(put, head, CHUNK_HEAD_COLUMNS);
    for (int field = 0; field < FIELD_COUNT; field++) {
        int size = (int)chunk->count * chunk->widths[field];
        sqlite3_bind_int64(put, next++, chunk->bases[field]);
        sqlite3_bind_int(put, next++, chunk->widths[field]);
        sqlite3_bind_blob(put, next++, chunk->digits[field], size, SQLITE_STATIC);
        writer->waiting_bytes += size;
    }
    step(writer, put);
    if (chunk->first == 0) {
        g_hash_table_add(writer->unfinished, g_memdup2(&chunk->run, sizeof chunk->run));
    }
    /* A long run must not grow the log without bound. */
    if (writer->waiting_bytes > 16 * COMMIT_BYTES) {
        commit(writer);
    }
    return outcome(writer, error);
}

static void drop_chunks(struct writer *writer, int64_t run)
{
    sqlite3_bind_int64(writer->drop_chunks, 1, run);
    step(writer, writer->drop_chunks);
}

static void put_violations(struct writer *writer, const struct run_record *record)
{
    for (size_t i = 0; i < record->violation_count; i++) {
        bind_numbers(writer->put_violation, format_violation_numbers(record, i).of,
                     VIOLATION_NUMBERS);
        step(writer, writer->put_violation);
    }
}

static char *fired_text(const struct run_record *record)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < record->fault_count; i++) {
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i > 0 ? " " : "", record->fired[i]);
    }
    return g_string_free(text, false);
}

bool writer_add_run(struct writer *writer, int index, const struct run_record *record,
                    GError **error)
{
    if (g_hash_table_remove(writer->unfinished, &record->run) && !record->kept) {
        drop_chunks(writer, record->run);
    }
    put_violations(writer, record);
    sqlite3_stmt *put = writer->put_run;
    int next = bind_numbers(put, format_run_numbers(index, record).of, RUN_NUMBERS);
    sqlite3_bind_text(put, next++, fired_text(record), -1, g_free);
    sqlite3_bind_blob(put, next++, record->timings, (int)record->timings_size, SQLITE_STATIC);
    sqlite3_bind_int64(put, next, (int64_t)format_record_checksum(index, record));
    step(writer, put);
    writer->waiting_bytes += (int64_t)(sizeof(struct run_numbers) + record->timings_size);
    if (writer->waiting_bytes > COMMIT_BYTES) {
        commit(writer);
    }
    return outcome(writer, error);
}

bool writer_has_run(struct writer *writer, int64_t run)
{
    sqlite3_bind_int64(writer->find_run, 1, run);
    bool found = sqlite3_step(writer->find_run) == SQLITE_ROW;
    sqlite3_reset(writer->find_run);
    return found;
}

bool writer_commit(struct writer *writer, GError **error)
{
    commit(writer);
    return outcome(writer, error);
}

bool writer_close(struct writer *writer, GError **error)
{
    commit(writer);
    for (int i = 0; i < writer->entry_count; i++) {
        put_entry(writer, i);
    }
    GHashTableIter unfinished;
    g_hash_table_iter_init(&unfinished, writer->unfinished);
    for (void *run = NULL; g_hash_table_iter_next(&unfinished, &run, NULL);) {
        drop_chunks(writer, *(int64_t *)run);
    }
    bool written = writer_commit(writer, error);
    /* This fails while someone is reading, or with the disk full. The log then stays, and every
     * reader takes it into account. */
    sqlite3_busy_timeout(writer->db, 0);
    sqlite3_exec(writer->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    writer_free(writer);
    return written;
}

static const char *const file_endings[] = {"", "-wal", "-shm", "-journal"};

void writer_remove(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(file_endings); i++) {
        g_autofree char *file = g_strconcat(path, file_endings[i], NULL);
        unlink(file);
    }
}

bool writer_rename(const char *from, const char *to, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(file_endings); i++) {
        g_autofree char *old = g_strconcat(from, file_endings[i], NULL);
        g_autofree char *new = g_strconcat(to, file_endings[i], NULL);
        if (rename(old, new) != 0 && errno != ENOENT) {
            return error_set(error, ERROR_RUN, "cannot rename %s: %s", old, g_strerror(errno));
        }
    }
    return true;
}
