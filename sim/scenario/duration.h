/* Durations and ranges as people write and read them. */
#pragma once

#include "sim/base/error.h"
#include "sim/base/units.h"

/* The longest duration that can be written: 100 years. */
#define DURATION_MAX_US (HOUR * 24 * 365 * 100)
/* The greatest that every JSON reader keeps exactly. */
#define SEED_MAX ((INT64_C(1) << 53) - 1)

/* Reads "30s", "30 s", "1.5s", "1m30s", "-2s" and the like; the error gives the cause alone. */
bool duration_parse(const char *text, int64_t *us, GError **error);
/* Reads a duration or "A..B". */
bool duration_parse_range(const char *text, struct range *us, GError **error);
/* Reads a whole number from `low` to `high`, which may be written as 10_000. */
bool count_parse(const char *text, int64_t low, int64_t high, int64_t *count, GError **error);
/* Reads a count N, which means 1..N, or "A..B". */
bool seeds_parse(const char *text, struct range *seeds, GError **error);

/* Returned by value, so that `duration_exact(us).text` can be an argument. */
struct duration_text {
    char text[64];
};

/* Reads back as the same value: "30s", "1.5s", "200us", "10m", "1m30s", "forever". */
struct duration_text duration_exact(int64_t us);
struct duration_text duration_range(struct range us);
/* Rounded to three figures, for a measurement: "1.23ms", "40s", "2m5s", "3h20m". */
struct duration_text duration_rounded(int64_t us);
/* Seconds with three decimals, for a time in a run: "12.000s". */
struct duration_text duration_stamp(int64_t us);
