/* One run in the virtual engine: the state that the files of this folder share. */
#pragma once

#include "sim/servers/observer.h"
#include "sim/virtual/instance.h"

/* A timer that follows a server's clock, through its jumps and drift. */
struct server_alarm {
    struct timer timer;
    struct virtual_node *node;
    int64_t reading_ms; /* since 1970, or NO_VALUE */
};

/* Steps that a server has been given, and whose results are still to be read. */
struct batch {
    GArray *steps;
    GArray *locks; /* those that each step probes, one step after another */
    struct connection *connection;
    bool unread; /* it has commands, and no reply has been read yet */
};

enum role { ROLE_PRIMARY, ROLE_REPLICA, ROLE_DEPOSED };

struct virtual_node {
    struct run *run;
    int index;
    enum role role;
    struct instance *instance;
    struct batch batch;
    bool surprised;                /* a command has changed a lock's key without naming it */
    struct server_alarm *expiries; /* for each lock */
    GQueue blocked;                /* sessions that wait in a blocking command */
    struct topics *topics;
    int memory_fills;

    GQueue feeds;       /* to its replicas */
    GArray *new_owners; /* locks acquired since its feeds were last read */
    struct replica *replica;
};

struct run {
    const struct scenario *scenario;
    struct world *world;
    struct schedule *schedule;
    struct observer *observer;
    struct virtual_node *nodes;
    struct timer settle_timer;
    int64_t settle_by_us;    /* FOREVER while no batch has a step */
    GString *reply;          /* of the step that is settling */
    struct probe *probes;    /* the same; there is room for every lock */
    GString **pttl_commands; /* for each lock, once it has been needed */
    bool counts_subscribers;
};

/* The server's wall clock, since 1970. */
int64_t node_clock_us(const struct virtual_node *node);
/* The run's time at which that clock shows this millisecond. */
int64_t node_reaches_us(const struct virtual_node *node, int64_t reading_ms);
void server_alarm_set(struct server_alarm *alarm, int64_t reading_ms);
/* Passes a failure of its server on to the world. Returns true if there is none. */
bool node_is_well(struct virtual_node *node);
