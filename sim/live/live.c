#include "sim/live/live.h"

int64_t live_now_us(struct live *live)
{
    struct schedule *schedule = world_schedule(live->world);
    if (live_has_started(live)) {
        schedule->now_us = g_get_monotonic_time() - live->started_us;
    }
    return schedule->now_us;
}

void live_fail(struct live *live, GError *error)
{
    if (live->error == NULL) {
        live->error = error;
    } else {
        g_error_free(error);
    }
}

void live_note_stall(struct live *live, int64_t stall_us)
{
    if (live_has_started(live)) {
        int64_t run_us = g_get_monotonic_time() - live->started_us;
        live->longest_stall_us = MAX(live->longest_stall_us, MIN(stall_us, run_us));
    }
}

bool topology_is_linked(const struct scenario *scenario)
{
    enum topology topology = scenario->redis.topology;
    return topology != TOPOLOGY_SINGLE && topology != TOPOLOGY_QUORUM;
}
