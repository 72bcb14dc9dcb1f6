/* The interface between the world and an engine. The world owns workers, the resource, faults and
 * the network with its latency, partitions and triggers. The engine is its stage: it moves time,
 * hands requests to real servers, and observes the keys there. */
#pragma once

#include "sim/locks/lock.h"
#include "sim/world/journal.h"
#include "sim/world/schedule.h"

/* Who sent a command. */
struct sender {
    int client; /* -1 for a server */
    int thread;
    int actor;
};

/* A command that has reached its server. It belongs to the stage until link_answer(). */
struct request {
    struct link *link;
    struct sender sender;
    struct purpose purpose;
    int64_t sent_us;
    const char *bytes;
    size_t size;
};

/* Where a request's reply comes from. */
struct answer {
    const char *bytes; /* NULL for none: the request is only given back */
    size_t size;
    int64_t t_us; /* when it left the server, at most now */
    bool granted; /* the command made its sender a key's owner */
};

/* A fault on a server, as it fired. */
struct server_fault {
    const struct fault_spec *spec;
    int node;
    int64_t by_us;
    bool begins;
};

struct stage_ops {
    const struct lock_type *(*lock_type)(void *stage, const struct group *group);
    /* Requests of one link come in order, and never while the server is paused or down. */
    void (*request)(void *stage, struct request *request);
    /* A link that the stage knows, from a request or link_stage_data(), is over. The stage gives
     * back the requests that it still has, and forgets the link. */
    void (*hang_up)(void *stage, struct link *link);
    /* Answers what can be answered, because a fault or the run's end comes next. */
    void (*settle)(void *stage);
    /* Does the server's side of a fault; the world has done the network's. Not called for
     * `partition`, `delay` and `reset`. */
    void (*fault)(void *stage, const struct server_fault *fault);
    /* Optional: whether this fault has anything to act on now. It also picks the nodes that
     * `target: replica` draws from. */
    bool (*can_fault)(void *stage, const struct fault_spec *spec, int node);
};

struct world;

/* The stage may prepare between world_new(), which calls nothing, and world_start(), which starts
 * every client's lock at time 0 and sets the first timers. */
struct world *world_new(const struct scenario *scenario, int64_t seed, struct sink sink,
                        const struct stage_ops *ops, void *stage);
void world_start(struct world *world);
/* Fires the next timer, unless it lies after until_us or the run has failed: then returns false. */
bool world_step(struct world *world, int64_t until_us);
/* Ends the waits and holds that are open, and flushes the journal through EVENT_END. Returns false
 * with the run's error, if it has one. */
bool world_finish(struct world *world, int64_t uncertainty_us, GError **error);
/* Stops every lock, and hangs up every link. */
void world_free(struct world *world);

struct schedule *world_schedule(struct world *world);
struct journal *world_journal(struct world *world);
/* Takes the error. The first one counts. */
void world_fail(struct world *world, GError *error);

/* A server's wall clock under its faults, in microseconds since the run's start; and the earliest
 * run time at which that clock, going on as it does now, shows a reading. */
int64_t world_server_clock_us(const struct world *world, int node);
int64_t world_server_reaches_us(const struct world *world, int node, int64_t reading_us);
/* The node that NODE_PRIMARY and `target: primary` mean. Promoting also records EVENT_PROMOTE. */
int world_primary(const struct world *world);
void world_set_primary(struct world *world, int node);
void world_promote(struct world *world, int node);
/* The server is gone for good, as after a failover: its links close and faults pass it by. */
void world_retire(struct world *world, int node);

/* The wall clocks' reading at the run's start, in the virtual engine: 2030-01-01. */
#define WORLD_EPOCH_US (INT64_C(1893456000) * SECOND)

/* The latest time at which link_answer() can still be called for a request that has just arrived,
 * without making its reply late: now, if a trigger may be waiting for it. */
int64_t request_answer_by_us(struct request *request);
/* Sends the reply, and frees the request. A trigger may fire a fault, but only after this call. */
void link_answer(struct request *request, const struct answer *answer);
/* Sends a message that no request asked for. */
void link_push(struct link *link, const char *bytes, size_t size, int64_t t_us);
/* The server closes its end, behind what it has sent. `hang_up` follows. */
void link_shut(struct link *link);
int link_node(const struct link *link);
/* A pointer for the stage's own use, NULL at first. From this call on, `hang_up` is due. */
void **link_stage_data(struct link *link);

/* A link from one server to another, such as a replica's to its primary, with `replication-lag` for
 * its latency. Faults on either server apply to it. */
struct link *link_between(struct world *world, int from_node, int to_node,
                          const struct link_handler *handler, void *context);
void link_send(struct link *link, const char *bytes, size_t size, const struct purpose *purpose);
void link_close(struct link *link);
