#include "sim/world/clock.h"

#include <math.h>

int64_t clock_read_us(const struct clock *clock, int64_t t_us)
{
    int64_t elapsed_us = t_us - clock->since_us;
    if (clock->rate != 1) {
        elapsed_us = (int64_t)fmin((double)elapsed_us * clock->rate, (double)FOREVER);
    }
    return clock->reading_us + elapsed_us;
}

int64_t clock_reaches_us(const struct clock *clock, int64_t reading_us)
{
    if (reading_us >= FOREVER) {
        return FOREVER;
    }
    int64_t ahead_us = reading_us - clock->reading_us;
    if (clock->rate == 1 || ahead_us <= 0) {
        return clock->since_us + ahead_us;
    }
    double elapsed_us = ceil((double)ahead_us / clock->rate);
    if (elapsed_us >= 0x1p53) { /* centuries, and past what a double counts exactly */
        return FOREVER;
    }
    int64_t t_us = clock->since_us + (int64_t)elapsed_us;
    while (clock_read_us(clock, t_us) < reading_us) {
        t_us++;
    }
    return t_us;
}

void clock_set_rate(struct clock *clock, int64_t t_us, double rate)
{
    clock->reading_us = clock_read_us(clock, t_us);
    clock->since_us = t_us;
    clock->rate = rate;
}
