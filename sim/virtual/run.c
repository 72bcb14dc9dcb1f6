#include "sim/virtual/run.h"

#include "sim/virtual/preload/clock.h"

int64_t node_clock_us(const struct virtual_node *node)
{
    int64_t clock_us = WORLD_EPOCH_US + world_server_clock_us(node->run->world, node->index);
    if (clock_us < CLOCK_MIN_S * SECOND || clock_us > CLOCK_MAX_S * SECOND) {
        world_fail(node->run->world,
                   error_new(ERROR_INPUT,
                             "scenario '%s' moves the clock of redis-%d by over 60 years, which is "
                             "the limit",
                             node->run->scenario->name, node->index + 1));
        return WORLD_EPOCH_US;
    }
    return clock_us;
}

int64_t node_reaches_us(const struct virtual_node *node, int64_t reading_ms)
{
    int64_t reading_us = MIN(reading_ms, 2 * CLOCK_MAX_S * 1000) * MILLISECOND;
    return world_server_reaches_us(node->run->world, node->index, reading_us - WORLD_EPOCH_US);
}

void server_alarm_set(struct server_alarm *alarm, int64_t reading_ms)
{
    alarm->reading_ms = reading_ms;
    timer_set(alarm->node->run->schedule, &alarm->timer,
              reading_ms != NO_VALUE ? node_reaches_us(alarm->node, reading_ms) : FOREVER);
}

bool node_is_well(struct virtual_node *node)
{
    const GError *error = node->instance->peer.error;
    if (error != NULL) {
        world_fail(node->run->world, g_error_copy(error));
    }
    return error == NULL;
}
