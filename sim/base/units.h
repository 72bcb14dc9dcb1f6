/* Times and durations are int64_t microseconds throughout. */
#pragma once

#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* `forever` and `never`. Far enough from INT64_MAX that a few of them can be added up. */
#define FOREVER (INT64_C(1) << 60)

/* A 64-bit field with no value. An index with no value is -1. */
#define NO_VALUE INT64_MIN

/* Both ends are included. A fixed value has low == high. */
struct range {
    int64_t low;
    int64_t high;
};
