/* Which server a lock's leg goes to. With Sentinel or Cluster that is discovered by asking guides
 * (the sentinels, or the cluster's nodes) in rounds, which go on while a server is in trouble. */
#pragma once

#include "lib/core/node.h"

struct wl_discovery {
    struct wl_job job;
    bool wanted;         /* one more round */
    bool open;           /* the present round has not been decided */
    int64_t began_us;    /* the present round */
    char *master;        /* Sentinel */
    struct wl_map *map;  /* Cluster */
    size_t guide_cursor; /* Cluster: the first node to ask */
};

/* Makes the nodes. Returns false without memory. */
bool wl_route_init(struct wl_core *core, const struct wl_core_settings *settings);
void wl_route_free(struct wl_core *core);

/* Whether any server is known to serve locks. */
bool wl_route_is_known(const struct wl_core *core);
/* The leg's server, whether it is ready or not; NULL if it isn't known. */
struct wl_node *wl_route_node(const struct wl_core *core, int slot, int leg);
/* The leg's server if it is ready. Otherwise NULL, and the core sets about reaching it. */
struct wl_node *wl_route_reach(struct wl_core *core, int slot, int leg);
/* The same, but for the node that an ASK has named in *importer, unless that has failed. */
struct wl_node *wl_route_follow(struct wl_core *core, struct wl_node **importer, int slot, int leg);
/* Before the command that follows an ASK: sends ASKING, and forgets the importer. */
void wl_route_announce(struct wl_core *core, struct wl_link *link, struct wl_node **importer);
/* A server whose failure, at that time or later, keeps a majority out of reach; or NULL. */
const struct wl_node *wl_route_obstacle(const struct wl_core *core, int slot, int64_t since_us);

/* The server may have been replaced. */
void wl_route_doubt(struct wl_core *core, struct wl_node *node);
/* For sentinel.c and cluster.c: legs now lead elsewhere. */
void wl_route_changed(struct wl_core *core);
/* For the same: sends core->command to a guide, or has discovery wait until it is ready. */
void wl_route_ask(struct wl_core *core, struct wl_node *guide, wl_handler *handler);
/* For their handlers: whether the answer is a reply for the present round. */
bool wl_route_heard(struct wl_core *core, const struct wl_answer *answer);
