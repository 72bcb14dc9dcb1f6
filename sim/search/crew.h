/* A pool's runners, as the search sees them. Private to sim/search. */
#pragma once

#include <signal.h>

#include "sim/search/pool.h"
#include "sim/search/wire.h"

/* One place for a runner, which may be empty. */
struct seat {
    pid_t keeper; /* 0 while it is empty */
    const struct engine_type *engine;
    const char *server_version; /* interned; NULL until its engine has opened */
    struct wire wire;
    int task;           /* whose scenario it has, or -1 */
    int64_t next_index; /* in that task's plan */
    int64_t seeds_left; /* of its batch; 0 while it is idle */
};

enum { STOP_SIGNAL_COUNT = 3 };

struct pool {
    struct pool_options options; /* with `redis_server` and `max_events` filled in */
    struct pool_options given;
    struct seat *seats;
    int seat_count;
    struct sigaction former_actions[STOP_SIGNAL_COUNT];
};

/* The signal that has interrupted the pool, or 0. */
int pool_interruption(void);

/* Makes sure that the seat has a runner with this engine. */
bool seat_fill(struct pool *pool, struct seat *seat, const struct engine_type *engine,
               GError **error);
/* A runner in the middle of a batch is killed. Returns its status, as keeper_wait() does. */
int seat_vacate(struct seat *seat);
