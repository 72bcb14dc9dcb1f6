#include "sim/check/property.h"

const struct property_info properties[PROPERTY_COUNT] = {
    [PROPERTY_OVERLAP] = {"overlap", "Two running workers believe in the same lock at once"},
    [PROPERTY_STALE_WRITE] = {"stale-write", "The resource accepts a write although another hold "
                                             "has used it since this hold's read"},
    [PROPERTY_SILENT_LOSS] = {"silent-loss",
                              "A running worker believes in a lock that Redis says isn't its own"},
    [PROPERTY_FOREIGN_RELEASE] = {"foreign-release", "A client deletes a key that another owns"},
    [PROPERTY_FOREIGN_RENEWAL] = {"foreign-renewal",
                                  "A client moves the deadline of a key that another owns"},
    [PROPERTY_TOKEN_ORDER] = {"token-order",
                              "A hold that Redis granted later has no greater token"},
    [PROPERTY_OVERLONG_LEASE] = {"overlong-lease", "An acquire or renewal leaves the key with no "
                                                   "TTL, or one above the lease"},
    [PROPERTY_MISSED_RENEWAL] = {"missed-renewal",
                                 "A healthy holder loses its lock although renewal is on"},
    [PROPERTY_ORPHAN] = {"orphan", "A key stays while its healthy owner doesn't believe in it"},
    [PROPERTY_LEAK] = {"leak", "A key outlives its lease while its owner doesn't believe in it"},
    [PROPERTY_STALL] = {"stall", "A lock stays free while a healthy worker waits for it"},
};
