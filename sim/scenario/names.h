/* The words that scenario files use for the enums of scenario.h. Each list is indexed by its enum
 * and ends in NULL. */
#pragma once

#include "sim/base/error.h"
#include "sim/scenario/scenario.h"

extern const char *const part_names[];
extern const char *const operation_names[]; /* OP_NONE is "" */
extern const char *const topology_names[];
extern const char *const direction_names[];
/* NULL for the kinds that a file names by a client or a node. */
const char *target_word(enum target_kind kind);
bool target_is_server(struct target target);

/* As a file would have them: "app-2", "holder", "redis-1"; "resource"; "after GET in release". The
 * caller frees each. */
char *target_name(const struct scenario *scenario, struct target target);
char *member_name(const struct group *group, int member);
char *far_end_name(enum far_end from, int node);
char *moment_name(const struct moment *moment);
/* Reads what moment_name() writes; the error gives the cause alone. The caller frees `command`. */
bool moment_parse(const char *text, struct moment *moment, GError **error);

/* The bundled Lua locks, sorted. The caller frees them with g_strfreev(). */
char **bundled_lock_names(void);
char *bundled_lock_path(const char *name);
/* Whether `use` names a file, as opposed to a bundled lock. */
bool lock_use_is_path(const char *use);

/* The word in the list that `typed` was probably meant to be, or NULL. */
const char *nearest_name(const char *typed, const char *const *names);
/* Ignores ASCII case, and takes `_` for `-`. */
bool names_match(const char *typed, const char *name);
/* The index of the match in the list, or -1. */
int name_index(const char *typed, const char *const *names);
/* Sets the error "unknown NOUN 'x'; did you mean 'y'?", or lists the choices, and returns false. */
bool name_refuse(const char *noun, const char *typed, const char *const *names, GError **error);
/* name_index(), and name_refuse() if there is no match. */
int name_choose(const char *noun, const char *typed, const char *const *names, GError **error);
/* For sorting an array of strings. */
int compare_names(const void *left, const void *right);
