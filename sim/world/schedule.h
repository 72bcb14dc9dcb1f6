/* Timers in the run's own time. Simultaneous ones fire in the order they were set. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/base/units.h"

/* Embedded in its user, with `fire` and `context` set and the rest zero. */
struct timer {
    void (*fire)(void *context);
    void *context;
    unsigned slot; /* its place in the heap, from 1; 0 while not set */
};

struct schedule {
    int64_t now_us;
    struct schedule_entry *heap;
    unsigned count;
    unsigned capacity;
    uint64_t next_order;
};

/* Replaces the earlier setting. A past time means now; FOREVER or later stops the timer. */
void timer_set(struct schedule *schedule, struct timer *timer, int64_t at_us);
void timer_stop(struct schedule *schedule, struct timer *timer);

/* FOREVER if no timer is set. */
int64_t schedule_next_us(const struct schedule *schedule);
/* Fires the earliest timer, first moving now_us up to its time. */
void schedule_fire_next(struct schedule *schedule);
void schedule_clear(struct schedule *schedule);
