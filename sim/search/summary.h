/* summary.json: the results, for programs. docs/commands.md lists its keys. */
#pragma once

#include "sim/search/result.h"

#define SUMMARY_FILE "summary.json"

/* The caller frees the text. */
char *summary_text(const struct results *results);
bool summary_write(const struct results *results, const char *folder, GError **error);
