/* Where scenarios come from: a file, a text, or the form that a history stores. Every error is
 * ERROR_INPUT and reads "FILE:LINE: cause". Nothing here keeps global state. */
#pragma once

#include "sim/base/error.h"
#include "sim/scenario/scenario.h"

/* What the command line changes. A NULL pointer to it changes nothing. */
struct scenario_changes {
    /* "KEY=VALUE" entries, ending in NULL, applied in order. A value is YAML, and a path in it is
     * relative to the current folder. */
    const char *const *overrides;
    double speed; /* divides every duration; 0 means 1 */
};

struct scenario *scenario_load(const char *path, const struct scenario_changes *changes,
                               GError **error);
/* As if the text were the file FOLDER/scenario.yaml. */
struct scenario *scenario_parse(const char *text, const char *folder,
                                const struct scenario_changes *changes, GError **error);
/* The same scenario with more overrides, after those that it has. */
struct scenario *scenario_vary(const struct scenario *scenario, const char *const *overrides,
                               GError **error);
void scenario_free(struct scenario *scenario);

/* For g_autoptr(OwnedScenario). */
typedef struct scenario OwnedScenario;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedScenario, scenario_free)

/* The text as written, and the overrides (ending in NULL). Both belong to the scenario. */
const char *scenario_text(const struct scenario *scenario);
const char *const *scenario_overrides(const struct scenario *scenario);

/* A JSON object that holds the path, text, overrides, speed and every Lua script, from which
 * scenario_restore() makes the same scenario without reading a file. The caller frees it. */
char *scenario_store(const struct scenario *scenario);
struct scenario *scenario_restore(const char *stored, GError **error);

/* Whether two scenarios run and are judged alike, wherever their files lay and however they were
 * spelt. `seeds` and `description` don't count. */
bool scenario_same(const struct scenario *left, const struct scenario *right);

/* The shortest clean YAML that means this scenario when it is read from the current folder. The
 * caller frees it. */
char *scenario_to_yaml(const struct scenario *scenario);
