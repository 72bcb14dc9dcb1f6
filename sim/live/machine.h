/* A node: a real server and, under Sentinel, the sentinel beside it. The two are paused, killed and
 * cut off together. */
#pragma once

#include "sim/live/back.h"
#include "sim/live/console.h"

struct machine {
    struct live *live;
    int node;
    struct server *server;
    struct server *sentinel;  /* or NULL */
    struct console *console;  /* NULL while it is down */
    int ports[SERVICE_COUNT]; /* where the topology is linked */
    struct clock_file *clock; /* NULL unless the scenario has faults of servers' clocks */
    int pauses;
    int memory_fills;
    int follows; /* the node whose replica it is; -1 for a primary */
};

/* Starts nothing. Clear it whatever the result. */
bool machine_init(struct live *live, int node, GError **error);
void machine_clear(struct machine *machine);

bool machine_start_server(struct machine *machine, GError **error);
/* Does nothing where there is none. */
bool machine_start_sentinel(struct machine *machine, GError **error);
/* Its data stays only with `persistence: aof`. */
void machine_kill(struct machine *machine);
void machine_pause(struct machine *machine, bool begins);
/* Makes the server's clock show what the world says that it does. */
void machine_set_clock(struct machine *machine);

static inline bool machine_is_running(const struct machine *machine)
{
    return machine->console != NULL && machine->pauses == 0;
}

/* A connected socket, or -1. */
int machine_connect(const struct machine *machine, enum service service, bool from_a_server);
