/* Checks one run for every property, an event at a time. It knows nothing of engines, so a run and
 * its stored history get the same verdict. Memory grows with clients, locks and violations, not
 * with events. */
#pragma once

#include <stddef.h>

#include "sim/history/event.h"

struct violation {
    enum property property;
    int lock;
    int node; /* or -1 */
    int64_t start_us;
    int64_t end_us; /* equal to start_us for an instant */
    /* Who did it or suffers from it: the later believer, the stale writer, the command's sender,
     * the key's owner or the waiter. */
    int client;
    int thread;
    /* The other party, or -1: the earlier believer, the hold that came between, or the owner. */
    int other_client;
    int other_thread;
};

struct findings {
    const struct violation *violations; /* in order of start; they belong to the check */
    size_t count;
    size_t doubtful; /* left out, because they are within the run's uncertainty */
    property_set doubtful_properties;
};

struct check;

/* The scenario must outlive the check. Events' indexes must lie within it. */
struct check *check_new(const struct scenario *scenario);
void check_event(struct check *check, const struct event *event);
/* Complete once EVENT_END has been given. */
struct findings check_findings(const struct check *check);
void check_free(struct check *check);

/* A stall of the machine is a pause that nobody planned. From this length on it may have timed a
 * command out, let a lease lapse or set off a failover, and what follows from that outlasts it. */
int64_t harmless_stall_us(const struct scenario *scenario);
