/* The simulated network, which behaves as TCP does. A link is two pipes, and each delivers in
 * order. A partition holds bytes until it heals, even those of a client that has closed or crashed.
 * Only a reset, or the death of the server, loses them. */
#pragma once

#include "sim/world/world.h"

#define NODE_RESOURCE (-3)

struct pipe {
    struct link *link;
    enum direction direction;
    GQueue messages;
    struct timer timer; /* for the first of them */
    bool stalled;       /* a fault keeps that one from arriving */
    void (*arrive)(void *message);
};

struct link {
    struct world *world;
    struct process *process; /* NULL between servers */
    int from_node;           /* between servers; otherwise -1 */
    int node;
    struct part sender;
    struct part receiver;
    const struct link_handler *handler; /* NULL once the near end has closed */
    void *context;
    void *stage_data;
    struct pipe requests;
    struct pipe replies;
    GList in_world;
    GList in_process;
    int references;            /* the near end, the stage, and each message */
    int replies_deferred;      /* waiting for triggers to see them */
    int resends[OP_WRITE + 1]; /* NOSCRIPT replies, whose requests will come again */
    bool bound;                /* the stage knows of it */
    bool muted;                /* its sender has died, so what hasn't left never will */
    bool broken;               /* the far end is gone */
};

struct message {
    struct request request; /* first, so that a request is its message; a reply copies its own */
    struct job job;
    GList in_pipe;
    int64_t arrives_us;
    int64_t reply_latency_us; /* drawn early by request_answer_by_us(), or NO_VALUE */
    int64_t extra_us;         /* from a delay of this one message */
    const char *command;      /* its name, where a trigger has the same; otherwise NULL */
    bool closes;              /* no bytes: the end of the stream */
    bool granted;
    bool triggered; /* triggers have seen it */
    bool watched;   /* an `after` trigger may want its reply */
    bool held_up;   /* by any fault */
    bool delayed;   /* by a delay, which lasts until it arrives */
    bool unsent;    /* a reply that its paused server hasn't written yet */
    char bytes[];
};

struct link *link_open(struct process *process, int node, struct part sender, struct part receiver,
                       const struct link_handler *handler, void *context);
/* A worker has died or, with thread 0, the whole process: what hasn't left its links never will. */
void links_mute(struct process *process, int thread);

/* For a process's links or, with NULL, for those of a node. */
void links_reset(struct world *world, struct process *process, int node);
void links_heal(struct world *world, struct process *process, int node);
/* A node has died. What it had written still arrives. */
void links_shut(struct world *world, int node);

void network_free(struct world *world);
