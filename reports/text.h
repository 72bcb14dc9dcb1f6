/* Puts users' names and numbers into text of every kind, so that they read as typed. */
#pragma once

#include <glib.h>

#include "sim/base/units.h"

/* Control characters and broken UTF-8 become U+FFFD: no terminal may obey them, and XML cannot
 * hold them. A line break stays only if asked for, and is otherwise a space. */
void append_printable(GString *out, const char *text, gboolean keep_lines);
/* Text for HTML, XML or SVG, in an element or an attribute. */
void append_markup(GString *out, const char *text);
/* Like printf, with every argument escaped for markup. */
void append_markup_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Text for Markdown, within a line or a table's cell. */
void append_markdown(GString *out, const char *text);
/* Breaks at spaces to stay within `width` columns, and starts each line with `indent`. */
void append_wrapped(GString *out, const char *text, const char *indent, int width);

/* In columns of a terminal, where a Chinese character takes two. */
int text_width(const char *text);
/* The text, with its middle left out if it is wider than `width`. The caller frees it. */
char *text_shortened(const char *text, int width);

/* Returned by value, so that `count_of(n, "seed").text` can be an argument. */
struct count_text {
    char text[96];
};

/* "1,234" */
struct count_text count_grouped(int64_t count);
/* "1 seed", "1,234 seeds" */
struct count_text count_of(int64_t count, const char *noun);
