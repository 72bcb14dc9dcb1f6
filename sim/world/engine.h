/* An engine turns a scenario and a seed into events. It keeps its servers from one run to the
 * next, whatever the scenario, and they die with the process that opened it. */
#pragma once

#include "sim/base/error.h"
#include "sim/history/event.h"

struct engine_options {
    const char *redis_server; /* a path, or a name to find on PATH */
    const char *log_folder;   /* for drivers' logs; NULL keeps none */
};

struct engine_type {
    const char *name;
    /* Refuses, as bad input, what this engine cannot perform. Starts nothing. */
    bool (*accepts)(const struct scenario *scenario, GError **error);
    void *(*open)(const struct engine_options *options, GError **error);
    /* Such as "Redis 7.0.15". */
    const char *(*server_version)(void *engine);
    /* After a failure, the events given so far mean nothing. */
    bool (*run)(void *engine, const struct scenario *scenario, int64_t seed, struct sink sink,
                GError **error);
    void (*close)(void *engine);
};

extern const struct engine_type virtual_engine;
extern const struct engine_type live_engine;
