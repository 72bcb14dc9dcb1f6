/* A host for a Lua lock in a process of its own: real clocks, alarms and sockets. */
#pragma once

#include "sim/live/loop.h"
#include "sim/locks/lock.h"
#include "sim/world/clock.h"
#include "sim/world/schedule.h"

struct lua_host {
    struct host host; /* first, so that a host is its lua_host */
    struct host_ops ops;
    struct loop loop;
    struct schedule schedule; /* on CLOCK_MONOTONIC */
    struct clock clock;       /* as a function of the same */
    int64_t wall_origin_us;
    GQueue alarms;
    bool *paused; /* the watchdog, and then each worker */
    const char *password;
    const char *primary; /* addresses, as "IP:PORT" */
    const json_t *nodes;
    GError *error;
};

/* Fills in every operation but `report`. The caller sets the addresses and the rest of `host`. */
void lua_host_init(struct lua_host *host);
/* After the lock has stopped. */
void lua_host_clear(struct lua_host *host);

/* Serves the sockets and then the alarms, waiting until there is something to do. */
void lua_host_turn(struct lua_host *host);
void lua_host_pause(struct lua_host *host, struct part part, bool paused);
void lua_host_set_rate(struct lua_host *host, int64_t since_us, double rate);
