/* The pieces that both kinds of page are made of. */
#pragma once

#include "reports/pages/pages.h"
#include "reports/table.h"

/* Everything down to the heading, which it leaves inside an open <header>. */
GString *page_begin(const struct page_setting *setting, enum verdict verdict, const char *heading);
/* Closes the header, and says so if the plots are missing. */
void page_end_header(GString *html, const struct page_setting *setting);
GString *page_end(GString *html);

/* Why the result has its verdict, and the command that replays a failure. */
void append_reasons_html(GString *html, const struct result *result);
void append_command(GString *html, const char *lead, const char *command);
/* Within <dl class="tiles">. */
void append_tile(GString *html, const char *label, const char *figure);
/* Frees the table. */
void append_whole_table(GString *html, struct table *table);
