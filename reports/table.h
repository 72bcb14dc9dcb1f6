/* A table that is filled once, and shown in a terminal, in Markdown or in HTML. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum tone { TONE_PLAIN, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD, TONE_STRONG, TONE_FAINT };

enum column_kind {
    COLUMN_TEXT,
    COLUMN_NUMBER, /* aligned to the right */
    COLUMN_STATUS, /* takes its row's tone */
    COLUMN_NAME,   /* takes its row's link */
    COLUMN_NOTE,   /* an explanation, in fainter type */
};

struct column {
    const char *title;
    enum column_kind kind;
};

struct row {
    char **cells;
    enum tone tone;
    char *link; /* or NULL; the table frees it */
};

struct table {
    const struct column *columns;
    int column_count;
    GPtrArray *rows;
};

/* The columns end in one with no title, and must outlive the table. */
struct table *table_new(const struct column *columns);
void table_free(struct table *table);

/* For g_autoptr(OwnedTable). */
typedef struct table OwnedTable;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedTable, table_free)

/* Copies one text for each column. */
struct row *table_add(struct table *table, enum tone tone, const char *const *cells);
#define table_row(table, tone, ...) table_add(table, tone, (const char *const[]){__VA_ARGS__, NULL})

/* A table without rows shows as nothing. */
void append_table_text(GString *out, const struct table *table, const char *indent, bool colour);
void append_table_markdown(GString *out, const struct table *table);
void append_table_html(GString *out, const struct table *table);

/* Printable text for a terminal. */
void append_toned(GString *out, const char *text, enum tone tone, bool colour);
/* The CSS class of a tone. */
const char *tone_class(enum tone tone);
