/* The caller's half of a proxied connection: a socket from a client, a server or a sentinel. */
#pragma once

#include "sim/live/back.h"

/* Who has connected: a client, or something on a node's machine. */
struct caller {
    int client;    /* or -1 */
    int node;      /* or -1 */
    bool sentinel; /* the node's sentinel, rather than its server */
};

/* locksim's own Lua driver says exactly why it sends each command, in one that goes before it:
 * TAG_COMMAND, the run's password, and the bytes of a tag. When the command has left, the driver is
 * pushed TAG_LEFT. */
#define TAG_COMMAND "LOCKSIM"
#define TAG_LEFT ">1\r\n+left\r\n"

struct tag {
    struct purpose purpose;
    struct part sender;
    struct part receiver;
};

/* Takes the descriptor. */
void front_open(struct live *live, int fd, struct caller caller, struct route route);
/* The scenario's clock has started: what is open goes through the world from now on. */
void fronts_attach(struct live *live);
/* Closes the connections of one client; or, with -1, all. */
void fronts_close(struct live *live, int client);
