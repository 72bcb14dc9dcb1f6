#include "reports/table.h"

#include "reports/text.h"

enum { MOST_COLUMNS = 16 };

static const struct {
    const char *class;
    const char *escape;
} tones[] = {
    [TONE_PLAIN] = {"plain", NULL},
    [TONE_GOOD] = {"good", "\033[32m"},
    [TONE_DOUBTFUL] = {"doubtful", "\033[1;33m"},
    [TONE_BAD] = {"bad", "\033[1;31m"},
    [TONE_STRONG] = {"strong", "\033[1m"},
    [TONE_FAINT] = {"faint", "\033[2m"},
};

const char *tone_class(enum tone tone)
{
    return tones[tone].class;
}

void append_toned(GString *out, const char *text, enum tone tone, bool colour)
{
    bool coloured = colour && tones[tone].escape != NULL;
    g_string_append(out, coloured ? tones[tone].escape : "");
    append_printable(out, text, FALSE);
    g_string_append(out, coloured ? "\033[0m" : "");
}

static void row_free(void *data)
{
    struct row *row = data;
    g_strfreev(row->cells);
    g_free(row->link);
    g_free(row);
}

struct table *table_new(const struct column *columns)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.columns = columns, .rows = g_ptr_array_new_with_free_func(row_free)};
    while (columns[table->column_count].title != NULL) {
        table->column_count++;
    }
    g_assert(table->column_count <= MOST_COLUMNS);
    return table;
}

void table_free(struct table *table)
{
    g_ptr_array_unref(table->rows);
    g_free(table);
}

struct row *table_add(struct table *table, enum tone tone, const char *const *cells)
{
    struct row *row = g_new(struct row, 1);
    *row = (struct row){.cells = g_strdupv((char **)cells), .tone = tone};
    g_assert((int)g_strv_length(row->cells) == table->column_count);
    g_ptr_array_add(table->rows, row);
    return row;
}

/* Row -1 is the heading. */
static const char *cell_text(const struct table *table, int row, int column)
{
    return row < 0 ? table->columns[column].title
                   : ((const struct row *)table->rows->pdata[row])->cells[column];
}

static enum tone cell_tone(const struct table *table, int row, int column)
{
    if (row < 0 || table->columns[column].kind == COLUMN_NOTE) {
        return TONE_FAINT;
    }
    return table->columns[column].kind == COLUMN_STATUS
               ? ((const struct row *)table->rows->pdata[row])->tone
               : TONE_PLAIN;
}

static void append_text_row(GString *out, const struct table *table, int row, const int *widths,
                            bool colour)
{
    for (int column = 0; column < table->column_count; column++) {
        const char *text = cell_text(table, row, column);
        int padding = widths[column] - text_width(text);
        bool right = table->columns[column].kind == COLUMN_NUMBER;
        g_string_append_printf(out, "%*s", right ? padding : 0, "");
        append_toned(out, text, cell_tone(table, row, column), colour);
        g_string_append_printf(out, "%*s", (right ? 0 : padding) + 2, "");
    }
    while (out->str[out->len - 1] == ' ') {
        g_string_truncate(out, out->len - 1);
    }
    g_string_append_c(out, '\n');
}

void append_table_text(GString *out, const struct table *table, const char *indent, bool colour)
{
    int rows = (int)table->rows->len;
    int widths[MOST_COLUMNS] = {0};
    for (int row = -1; row < rows; row++) {
        for (int column = 0; column < table->column_count; column++) {
            widths[column] = MAX(widths[column], text_width(cell_text(table, row, column)));
        }
    }
    for (int row = -1; rows > 0 && row < rows; row++) {
        g_string_append(out, indent);
        append_text_row(out, table, row, widths, colour);
    }
}

static void append_markdown_row(GString *out, const struct table *table, int row)
{
    for (int column = 0; column < table->column_count; column++) {
        enum tone tone = cell_tone(table, row, column);
        const char *emphasis = tone == TONE_BAD || tone == TONE_DOUBTFUL ? "**" : "";
        g_string_append_printf(out, "| %s", emphasis);
        append_markdown(out, cell_text(table, row, column));
        g_string_append_printf(out, "%s ", emphasis);
    }
    g_string_append(out, "|\n");
}

void append_table_markdown(GString *out, const struct table *table)
{
    if (table->rows->len == 0) {
        return;
    }
    append_markdown_row(out, table, -1);
    for (int column = 0; column < table->column_count; column++) {
        g_string_append(out, table->columns[column].kind == COLUMN_NUMBER ? "|--:" : "|---");
    }
    g_string_append(out, "|\n");
    for (guint row = 0; row < table->rows->len; row++) {
        append_markdown_row(out, table, (int)row);
    }
    g_string_append_c(out, '\n');
}

static const char *const column_classes[] = {[COLUMN_TEXT] = "text",
                                             [COLUMN_NUMBER] = "number",
                                             [COLUMN_STATUS] = "status",
                                             [COLUMN_NAME] = "name",
                                             [COLUMN_NOTE] = "note"};

static void append_html_cell(GString *out, enum column_kind kind, const struct row *row,
                             const char *text)
{
    g_string_append_printf(out, "<td class=\"%s\">", column_classes[kind]);
    if (kind == COLUMN_STATUS) {
        append_markup_printf(out, "<span class=\"%s\">%s</span>", tone_class(row->tone), text);
    } else if (kind == COLUMN_NAME && row->link != NULL) {
        append_markup_printf(out, "<a href=\"%s\">%s</a>", row->link, text);
    } else {
        append_markup(out, text);
    }
    g_string_append(out, "</td>");
}

void append_table_html(GString *out, const struct table *table)
{
    if (table->rows->len == 0) {
        return;
    }
    g_string_append(out, "<div class=\"table\"><table><thead><tr>");
    for (const struct column *column = table->columns; column->title != NULL; column++) {
        append_markup_printf(out, "<th class=\"%s\">%s</th>", column_classes[column->kind],
                             column->title);
    }
    g_string_append(out, "</tr></thead><tbody>\n");
    for (guint i = 0; i < table->rows->len; i++) {
        const struct row *row = table->rows->pdata[i];
        g_string_append(out, "<tr>");
        for (int column = 0; column < table->column_count; column++) {
            append_html_cell(out, table->columns[column].kind, row, row->cells[column]);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
}
