/* One server, and the connections to it.
 *
 *   DOWN -> GREETING -> READY -> FAILING -> DOWN
 *
 * Nothing but the greeting is sent until the login, the database and the server's identity are
 * known. After that more links open on demand. If one of them fails they all close, because the
 * address may now lead to another server. */
#pragma once

#include "lib/core/link.h"

/* WAIT blocks its connection, so commands spread over several. The last never waits. */
#define WL_LANE_COUNT 5

enum wl_node_state { WL_NODE_DOWN, WL_NODE_GREETING, WL_NODE_READY, WL_NODE_FAILING };

struct wl_login {
    char *username;
    char *password;
    int database;
};

struct wl_node {
    struct wl_list in_core;
    struct wl_job job;
    char *host; /* NULL until the sentinels have named the primary */
    int port;
    struct wl_login login;
    bool is_sentinel;
    bool serves; /* locks are routed to it */

    enum wl_node_state state;
    struct wl_link lanes[WL_LANE_COUNT];
    struct wl_link subscriber;
    bool wanted;
    uint8_t failures;
    int64_t connect_us; /* the next connection opens no earlier */
    int64_t ready_us;

    /* Its latest failure. */
    int64_t failed_us;
    enum wl_code trouble_code;
    char trouble[WL_CAUSE_SIZE];

    int64_t clock_offset_us; /* its wall clock, less our clock */
    unsigned missing_scripts;
    bool has_sharded_channels;

    /* Its life and data: survey.c. */
    char run_id[41];
    int64_t alive_us; /* that life had not ended by this time */
    bool held_data;
    bool hides_info;
    int64_t restarted_us; /* when it last came back without its data, at the latest */

    /* Its replicas: replicas.c. */
    int replicas_needed;
    bool had_replicas; /* lately: it still keeps a backlog for them */
    int64_t counted_us;
    int64_t short_since_us; /* when it was first seen with fewer */
    int64_t vouched_us;     /* when something else than itself last called it the primary */

    /* As a guide to the others: route.c. */
    bool forgotten; /* the cluster no longer lists it */
    bool asking;
    int64_t asked_us;
    int64_t doubted_us;
    char *named_host; /* a sentinel's answer in this round */
    int named_port;
};

#define WL_NODE_AT(member) WL_CONTAINER(member, struct wl_node, in_core)

/* Copies the settings. Returns NULL without memory. */
struct wl_node *wl_node_new(struct wl_core *core, const struct wl_server_settings *settings);
void wl_node_free(struct wl_core *core, struct wl_node *node);
bool wl_node_is_at(const struct wl_node *node, const char *host, int port);

/* Whether it is ready. If not, it connects as soon as it may. */
bool wl_node_reach(struct wl_core *core, struct wl_node *node);
/* The link for the next command; NULL unless the node is ready. A command that is `urgent` never
 * queues behind a WAIT. */
struct wl_link *wl_node_lane(struct wl_core *core, struct wl_node *node, bool urgent);
struct wl_link *wl_node_subscriber(struct wl_core *core, struct wl_node *node);

/* Its next step closes every link. */
void wl_node_fail(struct wl_core *core, struct wl_node *node, enum wl_code code,
                  const char *reason);
/* Puts its address before the reason. */
void wl_node_describe(const struct wl_node *node, const char *reason, char cause[WL_CAUSE_SIZE]);

/* Takes a reply to TIME. Returns false if it isn't one. */
bool wl_node_set_clock(struct wl_core *core, struct wl_node *node, const redisReply *time);
/* No later than its wall clock shows now, unless that has been set back or runs slow. */
int64_t wl_node_clock_us(const struct wl_core *core, const struct wl_node *node);
