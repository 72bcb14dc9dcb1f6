/* Writes JSON values as the YAML that a person would write. */
#pragma once

#include <jansson.h>

/* One line for each top-level key, or for each item of a top-level list. The caller frees it. */
char *emit_yaml(json_t *map);
