/* Turns what a server says about the locks' keys into events. Keyspace notifications tell what a
 * command did, and a PTTL after it tells what is left, so no lock's layout needs to be known. */
#pragma once

#include "sim/servers/resp.h"
#include "sim/world/stage.h"

/* For notify-keyspace-events, and the channels that it publishes on. */
#define OBSERVER_NOTIFICATIONS "KA"
#define OBSERVER_CHANNEL_PREFIX "__keyspace@0__:"

/* One lock's key on one node, as last seen. */
struct key_state {
    bool exists;
    struct sender owner;
    int64_t expires_ms; /* its deadline on the server's clock, or NO_VALUE */
    unsigned notices;   /* since the last probe */
};

/* A PTTL, taken when no other command can have touched the key since `request`. */
struct probe {
    int node;
    int lock;
    const struct request *request; /* NULL if no command is behind it */
    enum fault_kind cause;         /* with no request: what to blame if the key has vanished */
    int64_t t_us;
    uint64_t ticket; /* from the journal */
    int64_t pttl_ms;
    int64_t clock_ms;    /* the server's clock at the time, from any fixed origin */
    int64_t deadline_us; /* clock_ms + pttl_ms in the run's time; unused without a TTL */
};

struct observer;

struct observer *observer_new(const struct scenario *scenario, struct journal *journal);
void observer_free(struct observer *observer);

/* The lock that has this key, or -1. */
int observer_lock_of(const struct observer *observer, struct slice key);
struct key_state *observer_key(struct observer *observer, int node, int lock);

/* A keyspace notification, such as "set" or "expired". */
void observer_notice(struct observer *observer, int node, int lock, struct slice what);
/* Records what has happened to the key. Returns whether the request's sender acquired it. */
bool observer_probe(struct observer *observer, const struct probe *probe);

/* Outside a quorum, one node speaks for a lock: node 0 at first. The others' keys are followed in
 * silence. This hands the word to the probe's node, and records the key as that node has it. */
void observer_adopt(struct observer *observer, const struct probe *probe);
