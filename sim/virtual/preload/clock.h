/* How the simulator talks to the clock library that it preloads into redis-server. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define CLOCK_LIBRARY "clock.so"

/* Virtual time. The wall clock stands still at this many microseconds since 1970, until a sleep of
 * CLOCK_MIN_S or more sets it to the length of that sleep. A second number seeds /dev/urandom. */
#define CLOCK_START_VARIABLE "LOCKSIM_CLOCK_START"
#define CLOCK_MIN_S INT64_C(1000000)
/* Past this, the double in which Redis reads a sleep no longer holds microseconds. */
#define CLOCK_MAX_S INT64_C(4000000000)

/* Real time under clock faults. The variable names a file that holds a struct clock_file. */
#define CLOCK_FILE_VARIABLE "LOCKSIM_CLOCK_FILE"

/* The wall clock showed `shown_us` when CLOCK_MONOTONIC was at `since_us`. */
struct clock_setting {
    int64_t shown_us;
    int64_t since_us;
    double rate;
};

/* A writer fills in the setting that isn't current, and then switches to it. */
struct clock_file {
    atomic_int current;
    struct clock_setting settings[2];
};
