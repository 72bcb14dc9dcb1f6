/* Reduces a failing seed to a small scripted scenario that shows the same property.
 *
 * Only the workload, the faults, the latency and the duration change: the lock, the servers, the
 * resource and the grace stay as they were. Effort is counted in events rather than in seconds, so
 * the same input always gives the same output. */
#pragma once

#include "sim/search/pool.h"

struct shrink_size {
    int clients;
    int64_t faults; /* that fired */
    int64_t duration_us;
};

struct shrunk {
    char *yaml; /* the caller frees it */
    enum property property;
    struct shrink_size before;
    struct shrink_size after;
    int64_t runs;
    bool gave_up; /* the effort ran out while there was more to try */
};

struct shrink_request {
    const struct scenario *scenario;
    int64_t seed;
    int property; /* -1: the gravest one, an unexpected one if there is any */
    /* Paths are written relative to this folder; NULL makes them absolute. */
    const char *folder;
};

bool shrink(struct pool *pool, const struct shrink_request *request, struct shrunk *shrunk,
            GError **error);
