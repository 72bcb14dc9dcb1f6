/* The state of a run, as its events tell it: who believes, waits, owns and is healthy. Checkers
 * only read it. */
#pragma once

#include <glib.h>

#include "sim/history/event.h"
#include "sim/world/clock.h"

/* One life of a worker or, with thread 0, of a whole process. */
struct party {
    int client;
    int thread;
    int actor;
    int life; /* its process's actor */
};

#define NOBODY ((struct party){-1, 0, -1, -1})

struct worker_facts {
    struct party party;
    int index; /* among all workers */
    bool alive;
    int pauses;
    int lock;
    bool waits;
    bool believes;
    bool renews;
    int64_t since_us; /* of that wait or hold */
    GList entry;      /* among its lock's waiters or its resource's believers */
};

/* Outside a quorum a lock has one key, on whichever node speaks for it. */
struct key_facts {
    int index; /* among all keys */
    int lock;
    int node;
    bool exists;
    struct party owner;
    int64_t deadline_us;
    int64_t late_us; /* when a held-up message that may concern it last arrived */
    GList entry;     /* among its owner's client's */
};

struct client_facts {
    int actor;
    bool alive;
    int troubles; /* lasting faults, and delayed messages */
    int pauses;   /* that stop every worker */
    int64_t calm_since_us;
    struct worker_facts *workers;
    GQueue keys;
};

struct lock_facts {
    struct key_facts *keys;
    GQueue waiters;
    GQueue believers; /* kept on the lock that stands for the resource */
    bool changed;
};

struct node_facts {
    struct clock clock;
    bool down;
};

struct facts {
    const struct scenario *scenario;
    int64_t now_us;
    bool over; /* the run has ended, and every span with it */
    int keys_per_lock;
    size_t key_count;
    int worker_count;
    struct client_facts *clients;
    struct lock_facts *locks;
    struct node_facts *nodes;
    int server_troubles;
    int64_t servers_calm_since_us;

    /* The locks that the last event may have changed anything for. */
    int *changed;
    int changed_count;

    struct worker_facts *workers;
    struct key_facts *keys;
    GArray *lives; /* for each actor */
};

void facts_init(struct facts *facts, const struct scenario *scenario);
void facts_apply(struct facts *facts, const struct event *event);
void facts_clear(struct facts *facts);

struct party facts_party(const struct facts *facts, const struct event *event);
/* NULL for an event of a whole process. */
struct worker_facts *facts_worker(const struct facts *facts, const struct event *event);
struct key_facts *facts_key(const struct facts *facts, const struct event *event);
const struct group *facts_group(const struct facts *facts, int client);
const GQueue *facts_believers(const struct facts *facts, int lock);

/* A whole process is the same party as each of its workers. */
bool same_party(struct party a, struct party b);
bool party_is_alive(const struct facts *facts, struct party party);
bool party_believes(const struct facts *facts, struct party party, int lock);
/* On how many nodes the lock's key is the party's, and whether that makes the lock its own. */
int keys_owned(const struct facts *facts, struct party party, int lock);
bool is_majority(const struct facts *facts, int keys);

bool worker_runs(const struct facts *facts, const struct worker_facts *worker);
/* FOREVER while it isn't healthy. Before the first fault, it always has been. */
int64_t healthy_since_us(const struct facts *facts, int client);
