/* The properties that a run is checked for. Histories store these numbers: append only. */
#pragma once

#include <stdint.h>

enum property {
    PROPERTY_OVERLAP,
    PROPERTY_STALE_WRITE,
    PROPERTY_SILENT_LOSS,
    PROPERTY_FOREIGN_RELEASE,
    PROPERTY_FOREIGN_RENEWAL,
    PROPERTY_TOKEN_ORDER,
    PROPERTY_OVERLONG_LEASE,
    PROPERTY_MISSED_RENEWAL,
    PROPERTY_ORPHAN,
    PROPERTY_LEAK,
    PROPERTY_STALL,
    PROPERTY_COUNT,
};

/* Bit (1 << property) for each member. */
typedef uint32_t property_set;

struct property_info {
    const char *name;
    const char *violated_when;
};

extern const struct property_info properties[PROPERTY_COUNT];
