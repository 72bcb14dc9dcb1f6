/* A real server under the virtual clock, with the simulator's own connections to it. It serves one
 * run after another, and is replaced only when a run has left a trace that cannot be cleared. */
#pragma once

#include "sim/servers/settings.h"
#include "sim/virtual/connection.h"

struct instance {
    struct peer peer;
    /* Both are a confined user's. The tap speaks RESP3, so it can run commands and hear, in the
     * same stream, the notifications and published messages that they cause. */
    struct connection *tap;
    struct connection *shared;
    struct connection *admin;
    GHashTable *watched; /* the keys whose notifications the tap hears */
    int64_t clock_us;    /* as last set, since 1970 */
    int number;
    int starts; /* since it was last started afresh */
    char **arguments;
    bool spoiled; /* the next run needs a new one */
};

/* Servers of different numbers get different run_ids. */
struct instance *instance_new(const char *program, int number, GError **error);
void instance_free(struct instance *instance);

/* Makes it an empty primary at the run's start. These leave failures in peer.error. */
void instance_prepare(struct instance *instance, const struct redis_settings *settings,
                      const struct server_version *version);
void instance_kill(struct instance *instance, bool keeps_data);
void instance_start(struct instance *instance, int64_t clock_us);
bool instance_runs(const struct instance *instance);

/* Has the tap hear about the locks' keys, for the rest of the server's life. A pattern would cost
 * Redis a match for every notification and published message. */
void instance_watch(struct instance *instance, const struct scenario *scenario);

/* A connection that may do anything. */
struct connection *instance_connect_admin(struct instance *instance);
/* Queues the command that sets the clock. */
void instance_queue_clock(struct instance *instance, struct connection *connection,
                          int64_t clock_us);
/* Returns once the server has acted on all that was sent to it, on any connection, and has written
 * all that follows from it. */
void instance_quiesce(struct instance *instance);
/* The number after `name:` in a section of INFO, or -1. */
int64_t instance_info(struct instance *instance, const char *section, const char *name);
