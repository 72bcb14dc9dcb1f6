/* Writes a history. A run shows in it once its record is committed, so whatever ends the process,
 * the file holds whole runs only. After a failure every call fails, and what was committed stays.
 */
#pragma once

#include "sim/history/chunk.h"
#include "sim/history/history.h"

struct writer;

/* The file must not exist. The entries must outlive the writer. */
struct writer *writer_create(const char *path, const struct history_entry *entries, int count,
                             GError **error);
/* Stores the entries as they are now, drops the events of unfinished runs, and frees the writer. */
bool writer_close(struct writer *writer, GError **error);

/* The number that the views know a run by. It depends on the entries' plans alone. */
int64_t writer_run_number(const struct writer *writer, int index, int64_t seed);

/* Stores an entry again, after the caller has changed it. */
bool writer_update_entry(struct writer *writer, int index, GError **error);
bool writer_add_chunk(struct writer *writer, const struct chunk *chunk, GError **error);
/* Comes after the run's chunks, which are dropped again unless it is `kept`. */
bool writer_add_run(struct writer *writer, int index, const struct run_record *record,
                    GError **error);
bool writer_has_run(struct writer *writer, int64_t run);
/* Adding runs commits now and then; this leaves none waiting. */
bool writer_commit(struct writer *writer, GError **error);

/* These take a history together with the files that SQLite keeps beside it. */
void writer_remove(const char *path);
bool writer_rename(const char *from, const char *to, GError **error);
