/* What the reader and the writer of histories must agree on. Private to sim/history. */
#pragma once

#include <sqlite3.h>

#include "sim/history/history.h"

#define HISTORY_APPLICATION_ID 0x4c6b536d /* "LkSm" */
#define HISTORY_FORMAT 1

/* The statements that make every table and view. The caller frees them. */
char *format_schema(void);

/* Opens a file whose name is never taken for a URI or for ":memory:". */
int format_open(const char *path, int flags, sqlite3 **db);

/* The columns of `chunk` that come before its fields' bases, widths and digits. */
enum { CHUNK_HEAD_COLUMNS = 4 };

/* The `settings` column of `scenario`: all of an entry but the scenario itself. */
char *format_settings(const struct history_entry *entry, int entry_count);

/* The entry's strings lie in the result, and its baseline is appended to the array. Returns NULL if
 * the text makes no sense. */
json_t *format_parse_settings(const char *text, struct history_entry *entry, int *entry_count,
                              GArray *baseline);

/* The numbers that begin a row of `run`, and that make up a row of `violation`. */
enum { RUN_NUMBERS = 15, VIOLATION_NUMBERS = 11 };
struct run_numbers {
    int64_t of[RUN_NUMBERS];
};
struct violation_numbers {
    int64_t of[VIOLATION_NUMBERS];
};
struct run_numbers format_run_numbers(int index, const struct run_record *record);
struct violation_numbers format_violation_numbers(const struct run_record *record, size_t number);

uint64_t format_entry_checksum(int index, const char *source, const char *settings);
uint64_t format_record_checksum(int index, const struct run_record *record);
