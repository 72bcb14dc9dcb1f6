/* How long things took, in one run or pooled over many. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/timing/distribution.h"

/* Histories store these in order: append only. */
enum timing {
    TIMING_WAIT,
    TIMING_HOLD,
    TIMING_HAND_OVER,
    TIMING_RENEWAL,
    TIMING_LEASE_LEFT,
    TIMING_TAKEOVER,
    TIMING_NOTICE,
    TIMING_COUNT,
};

struct timing_info {
    const char *name; /* as in limits, such as "hand-over" */
    const char *title;
    const char *meaning;
};

extern const struct timing_info timing_kinds[TIMING_COUNT];

/* All zero is empty. */
struct timings {
    struct distribution of[TIMING_COUNT];
    int64_t lost_holds;
    int64_t failed_releases;
};

void timings_merge(struct timings *into, const struct timings *from);
/* Frees its memory and leaves it empty. */
void timings_clear(struct timings *timings);

/* Appends a portable form, of a few bytes for each bucket. */
void timings_pack(const struct timings *timings, GByteArray *bytes);
/* Merges packed timings in. If the bytes are damaged, returns false and changes nothing. */
bool timings_merge_packed(struct timings *into, const void *bytes, size_t size);
