/* One run of the live engine, shared by the files of this folder.
 *
 * A command's way: a driver's socket, its `front`, a link of the world, its `back`, the server.
 * Servers reach each other in the same way. Until the scenario's clock starts there are no links,
 * and each front is joined straight to its back.
 *
 * The world steps only in the engine's main loop. A duct's handler may hand the world something,
 * but never steps it and never pumps its own duct. */
#pragma once

#include "sim/live/loop.h"
#include "sim/servers/server.h"
#include "sim/world/engine.h"
#include "sim/world/stage.h"

/* Servers, sentinels and locksim log in as this user; clients as the default one. */
#define ADMIN_USER "locksim"
#define SENTINEL_MASTER_NAME "locksim"

struct live {
    const struct scenario *scenario;
    const struct engine_options *options;
    const struct server_version *version;
    int64_t seed;
    char *password;
    char *admin_password;
    GError *error;

    struct loop loop;
    struct world *world;
    int64_t started_us; /* on CLOCK_MONOTONIC; NO_VALUE while the run is prepared */
    int64_t longest_stall_us;
    int faults_in_force;
    int64_t last_fault_us; /* when one last fired or healed, on CLOCK_MONOTONIC */

    struct machine *machines; /* one for each node */
    struct watch *watch;
    struct roles *roles;
    struct slots *slots; /* of a cluster */
    struct proxy *proxy;
    GQueue fronts;
    GQueue backs;
    struct driver **drivers; /* for each client; NULL while it is dead */
    GArray *unreaped;        /* the ids of killed processes */
};

static inline bool live_has_started(const struct live *live)
{
    return live->started_us != NO_VALUE;
}

/* Brings the world's time up to the present, and returns it. */
int64_t live_now_us(struct live *live);
/* Takes the error, and ends the run. The first one counts. */
void live_fail(struct live *live, GError *error);
/* Something that should have happened at once took this long. */
void live_note_stall(struct live *live, int64_t stall_us);

/* Whether servers know of each other, and so announce addresses. */
bool topology_is_linked(const struct scenario *scenario);
