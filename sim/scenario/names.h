/* The words that scenario files use for the enums of scenario.h. Each list is indexed by its enum
 * and ends in NULL. */
#pragma once

#include "sim/scenario/scenario.h"

extern const char *const part_names[];
extern const char *const operation_names[]; /* OP_NONE is "" */
extern const char *const topology_names[];
extern const char *const direction_names[];
/* Every key of expect.limits. */
extern const char *const limit_names[];

/* Whether a limit bounds a count, as opposed to a duration. */
bool limit_is_count(const char *name);
bool target_is_server(struct target target);

/* As a file would have them: "app-2", "holder", "redis-1"; "resource"; "after GET in release". The
 * caller frees each. */
char *target_name(const struct scenario *scenario, struct target target);
char *far_end_name(enum far_end from, int node);
char *moment_name(const struct moment *moment);

/* The bundled Lua locks, sorted. The caller frees them with g_strfreev(). */
char **bundled_lock_names(void);

/* The word in the list that `typed` was probably meant to be, or NULL. */
const char *nearest_name(const char *typed, const char *const *names);
