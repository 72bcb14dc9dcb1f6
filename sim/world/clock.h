/* A machine's clocks under faults, as functions of the run's time. */
#pragma once

#include "sim/base/units.h"

struct clock {
    int64_t since_us; /* when the rate last changed, and the reading then */
    int64_t reading_us;
    double rate;
    int64_t wall_offset_us; /* the sum of its jumps */
};

#define TRUE_CLOCK ((struct clock){.rate = 1})

/* The monotonic reading. */
int64_t clock_read_us(const struct clock *clock, int64_t t_us);
/* The earliest time that shows this reading, at the present rate; FOREVER for FOREVER. */
int64_t clock_reaches_us(const struct clock *clock, int64_t reading_us);
void clock_set_rate(struct clock *clock, int64_t t_us, double rate);
