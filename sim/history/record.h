/* What a finished run comes to, apart from its events. */
#pragma once

#include <glib.h>

#include "sim/check/check.h"

/* Its arrays belong to whoever hands it over, and last for that call. */
struct run_record {
    int64_t run; /* as in the views, from 1 */
    int64_t seed;
    uint64_t digest;
    int64_t events;
    int64_t holds;
    int64_t rounds; /* holds that ended before the run did */
    int64_t simulated_us;
    int64_t wall_us;
    int64_t uncertainty_us;
    int64_t doubtful;     /* violations left out, because they are within the uncertainty */
    property_set doubted; /* the properties that they are of */
    bool failed;          /* on its own it would fail: an unexpected violation, or a broken limit */
    bool kept;            /* its events are in the history */

    const struct violation *violations; /* in order of start */
    size_t violation_count;
    const int64_t *fired; /* how often each of the scenario's faults fired */
    size_t fault_count;
    const guint8 *timings; /* from timings_pack() */
    size_t timings_size;
};

static inline property_set record_violated(const struct run_record *record)
{
    property_set violated = 0;
    for (size_t i = 0; i < record->violation_count; i++) {
        violated |= 1U << record->violations[i].property;
    }
    return violated;
}

/* Returns false to stop, with *error set if that is a failure. */
typedef bool record_visitor(void *context, const struct run_record *record, GError **error);
