/* Observes the locks' keys on the servers. Redis doesn't say whose command changed a key, so only
 * one command at a time may name it on a node: the key is claimed, the command runs, the console
 * probes the key, and then the next may go. */
#pragma once

#include "sim/live/live.h"

/* Someone who waits for a key. Embedded in its user, with `entry` and `queue` zero at first. */
struct claimant {
    GList entry;
    GQueue *queue;
    void (*retry)(void *context);
    void *context;
};

struct watch *watch_new(struct live *live);
/* After every console has closed. */
void watch_free(struct watch *watch);

/* The lock that has this key, or -1. */
int watch_lock_of(const struct watch *watch, struct slice key);
bool watch_key_exists(const struct watch *watch, int node, int lock);

/* Claims the keys of all these locks (ints), or none: then `retry` is called when it's worth it. */
bool watch_claim(struct watch *watch, int node, const GArray *locks, struct claimant *claimant);
void watch_withdraw(struct claimant *claimant);
/* The command has run, or may have. Probes its keys and gives up their claims. With `at_once` it
 * waits for the probes, and returns whether the sender acquired a lock. */
bool watch_observe(struct watch *watch, int node, const GArray *locks,
                   const struct request *request, bool at_once);

/* A message that the node's console was pushed. */
void watch_notice(struct watch *watch, int node, struct slice message);
/* Probes a key that no client has touched. If it is gone, `cause` is to blame. */
void watch_look(struct watch *watch, int node, int lock, enum fault_kind cause);
/* The same, and this node speaks for the lock from now on. */
void watch_adopt(struct watch *watch, int node, int lock, enum fault_kind cause);
/* Probes all of a node's keys, after a pause or a change to its clock. */
void watch_refresh(struct watch *watch, int node);

/* No event that is still to come is earlier than this. */
int64_t watch_settled_us(const struct watch *watch);
