/* What a scenario asks of a server's configuration, in either engine. */
#pragma once

#include "sim/scenario/scenario.h"

/* A value from redis.config. */
const char *settings_value(const struct redis_settings *settings, const char *name,
                           const char *otherwise);

/* The CONFIG SETs that begin or end `fill-memory`. In this order, the limit is never in force under
 * a policy that evicts. */
struct memory_settings {
    struct {
        const char *name;
        const char *value;
    } each[2];
};

struct memory_settings settings_for_memory(const struct redis_settings *settings, bool filled);
