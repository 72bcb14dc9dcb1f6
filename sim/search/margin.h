/* Finds how far a setting can go before a scenario stops passing.
 *
 * Passing need not be monotonic: with a pause at a fixed time, a longer lease can move a renewal to
 * a worse moment. So halving alone could leap over failures and promise too much. This looks at
 * evenly spaced values first, and again between the safe end and each edge that it finds. */
#pragma once

#include "sim/base/error.h"
#include "sim/base/units.h"

struct margin_search {
    struct range values;
    int points; /* in each even scan */
    /* It is asked about each value at most once. An error ends the search. */
    bool (*passes)(void *context, int64_t value, GError **error);
    void *context;
};

/* No value that was tried has failed between an edge and the safe end that it is measured from,
 * and the next value beyond an edge does not pass. NO_VALUE stands for no such edge.
 *
 * If both ends pass and something between them fails, `safe_up_to` is below `safe_from`. If both
 * ends fail, the edges enclose the longest passing stretch that the scan met. */
struct margin {
    int64_t safe_up_to;
    int64_t safe_from;
    bool any_passed;
};

bool margin_find(const struct margin_search *search, struct margin *margin, GError **error);
