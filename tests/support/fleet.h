/* Real Redis servers on loopback for the library's tests, alone or wired into a topology. Anything
 * that goes wrong on the way fails the test. Strings that are returned belong to the fleet. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/base/units.h"
#include "tests/support/testing.h"

#define FLEET_MAX_NODES 12

struct node {
    struct fleet *fleet;
    struct server *server;
    GStrv arguments;
    int port;
    int reservations[2]; /* keep its port and its cluster bus's port ours while it is down */
};

struct fleet {
    struct node nodes[FLEET_MAX_NODES];
    int count;
    const char *url; /* for a client of the topology */
    GStringChunk *strings;
};

struct fleet *fleet_new(void);
void fleet_free(struct fleet *fleet);
const char *fleet_text(struct fleet *fleet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Starts one more server, with options that are split as a shell would split them. PORT in them
 * stands for its port. */
struct node *fleet_add(struct fleet *fleet, const char *options);

/* Each of these starts a topology in an empty fleet and sets its URL. */
struct node *fleet_single(struct fleet *fleet);
/* The primary is node 0. */
void fleet_replicated(struct fleet *fleet, int replicas);
void fleet_quorum(struct fleet *fleet, int count);
/* The primary "main", two replicas, then three sentinels. */
void fleet_sentinel(struct fleet *fleet, int down_after_ms);
/* Three primaries; with replicas, node 3 + i follows node i. */
void fleet_cluster(struct fleet *fleet, bool with_replicas, int node_timeout_ms);

/* The running node that serves a key in a cluster, or NULL while none does. */
struct node *fleet_owner(struct fleet *fleet, const char *key);

/* Runs a command, given as to hiredis, and returns its reply as text: "" for nil, and an array's
 * elements with spaces between them. */
const char *ask(struct node *node, const char *format, ...);
int64_t ask_number(struct node *node, const char *format, ...);
/* A number from INFO ALL, such as "connected_clients:" or "cmdstat_evalsha:calls="; 0 if absent. */
int64_t node_statistic(struct node *node, const char *label);

void node_kill(struct node *node);
/* With no data, on the same port. */
void node_restart(struct node *node);
void node_signal(struct node *node, int number);

/* A loopback socket bound to a port that the system chooses. */
int bind_any_port(int *port);

/* Polls until a condition holds. The limit is far beyond need, and only there to end a failure. */
#define await(condition)                                                                           \
    for (int64_t limit_us = g_get_monotonic_time() + 60 * SECOND; !(condition); g_usleep(2000))    \
        if (g_get_monotonic_time() > limit_us)                                                     \
    fail_msg("it never came true that %s", #condition)
