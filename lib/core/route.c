#include "lib/core/route.h"

#include <stdlib.h>

#include "lib/core/channel.h"
#include "lib/core/cluster.h"
#include "lib/core/sentinel.h"

struct wl_node *wl_route_node(const struct wl_core *core, int slot, int leg)
{
    if (core->settings.topology == WL_TOPOLOGY_CLUSTER) {
        return wl_cluster_node(core, slot);
    }
    return core->leg_nodes[leg]->host != NULL ? core->leg_nodes[leg] : NULL;
}

bool wl_route_is_known(const struct wl_core *core)
{
    WL_LIST_EACH(member, &core->nodes)
    {
        if (WL_NODE_AT(member)->serves) {
            return true;
        }
    }
    return false;
}

static void discover(struct wl_core *core)
{
    if (core->discovery != NULL && !core->discovery->wanted) {
        core->discovery->wanted = true;
        wl_job_soon(&core->agenda, &core->discovery->job);
    }
}

struct wl_node *wl_route_reach(struct wl_core *core, int slot, int leg)
{
    struct wl_node *node = wl_route_node(core, slot, leg);
    if (node != NULL && wl_node_reach(core, node)) {
        return node;
    }
    if (node == NULL ? !core->discovery->open : node->failures > 0) {
        discover(core);
    }
    return NULL;
}

struct wl_node *wl_route_follow(struct wl_core *core, struct wl_node **importer, int slot, int leg)
{
    struct wl_node *node = *importer;
    if (node != NULL && wl_node_reach(core, node)) {
        return node;
    }
    if (node != NULL && core->now_us - node->failed_us > core->settings.timeout_us) {
        return NULL;
    }
    *importer = NULL;
    return wl_route_reach(core, slot, leg);
}

void wl_route_announce(struct wl_core *core, struct wl_link *link, struct wl_node **importer)
{
    if (*importer != NULL) {
        *importer = NULL;
        wl_command_set(&core->command, (const char *[]){"ASKING", NULL});
        wl_link_send(core, link, (struct wl_request){.purpose = WL_OVERHEAD});
    }
}

static bool failed_since(const struct wl_node *node, int64_t since_us)
{
    return node->state != WL_NODE_READY && node->failed_us >= since_us;
}

/* One of the guides if they have all failed: for choice, one that answered. */
static const struct wl_node *failed_guide(const struct wl_core *core, int64_t since_us)
{
    const struct wl_node *guide = NULL;
    WL_LIST_EACH(member, &core->nodes)
    {
        const struct wl_node *node = WL_NODE_AT(member);
        if (node->host != NULL && node->failed_us < since_us) {
            return NULL;
        }
        if (node->host != NULL && (guide == NULL || node->trouble_code == WL_REFUSED)) {
            guide = node;
        }
    }
    return guide;
}

const struct wl_node *wl_route_obstacle(const struct wl_core *core, int slot, int64_t since_us)
{
    const struct wl_node *obstacle = NULL;
    wl_legs hopeful = 0;
    for (int leg = 0; leg < core->leg_count; leg++) {
        const struct wl_node *node = wl_route_node(core, slot, leg);
        if (node == NULL) {
            return failed_guide(core, since_us);
        }
        if (!failed_since(node, since_us)) {
            hopeful |= wl_leg(leg);
        } else if (obstacle == NULL || obstacle->trouble_code == WL_REFUSED) {
            obstacle = node; /* a refusal is final only if nothing else is in the way */
        }
    }
    return wl_is_majority(core, hopeful) ? NULL : obstacle;
}

void wl_route_doubt(struct wl_core *core, struct wl_node *node)
{
    node->doubted_us = core->now_us;
    if (node->serves) {
        discover(core);
    }
}

void wl_route_changed(struct wl_core *core)
{
    wl_agenda_unpark(&core->agenda);
    wl_channels_wake(core);
}

void wl_route_ask(struct wl_core *core, struct wl_node *guide, wl_handler *handler)
{
    struct wl_discovery *discovery = core->discovery;
    if (guide->asking || guide->asked_us >= discovery->began_us) {
        return;
    }
    struct wl_link *link = &guide->lanes[0];
    struct wl_request request = {.handler = handler, .purpose = WL_OVERHEAD};
    if (wl_node_reach(core, guide) && wl_link_send(core, link, request)) {
        guide->asking = true;
        guide->asked_us = core->now_us;
    } else {
        wl_job_park(&core->agenda, &discovery->job);
    }
}

bool wl_route_heard(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_node *guide = answer->link->node;
    guide->asking = false;
    wl_job_soon(&core->agenda, &core->discovery->job);
    if (answer->result == WL_RESULT_ERROR) {
        wl_node_fail(core, guide, answer->code, answer->reply->str);
    }
    return answer->result == WL_RESULT_REPLY;
}

/* A server that hangs fails only once in a timeout, and its successor is needed sooner. */
static bool is_in_trouble(const struct wl_core *core)
{
    bool down = false;
    WL_LIST_EACH(member, &core->nodes)
    {
        const struct wl_node *node = WL_NODE_AT(member);
        down |= node->serves && (node->wanted || node->state == WL_NODE_GREETING);
    }
    return (down || !wl_route_is_known(core)) &&
           (core->claim_count > 0 || !wl_list_is_empty(&core->tasks));
}

static void step(struct wl_core *core, struct wl_job *job)
{
    struct wl_discovery *discovery = core->discovery;
    int64_t next_round_us = discovery->began_us + wl_longest_pause_us(core);
    bool sentinel = core->settings.topology == WL_TOPOLOGY_SENTINEL;
    if (sentinel && discovery->open && core->now_us >= next_round_us) {
        wl_sentinel_settle(core);
    }
    bool goes_on = discovery->wanted || is_in_trouble(core);
    if (core->now_us >= next_round_us) {
        discovery->open = goes_on;
        if (goes_on) {
            discovery->wanted = false;
            discovery->began_us = core->now_us;
            discovery->guide_cursor++;
            next_round_us = core->now_us + wl_longest_pause_us(core);
        }
    }
    if (discovery->open) {
        (sentinel ? wl_sentinel_ask : wl_cluster_ask)(core);
    }
    wl_job_at(&core->agenda, job, goes_on || discovery->open ? next_round_us : WL_NEVER_US);
}

bool wl_route_init(struct wl_core *core, const struct wl_core_settings *settings)
{
    if (settings->topology == WL_TOPOLOGY_SENTINEL || settings->topology == WL_TOPOLOGY_CLUSTER) {
        core->discovery = calloc(1, sizeof *core->discovery);
        if (core->discovery == NULL) {
            return false;
        }
        wl_job_init(&core->discovery->job, step);
        core->discovery->began_us = WL_LONG_AGO_US;
        return settings->topology == WL_TOPOLOGY_SENTINEL ? wl_sentinel_init(core, settings)
                                                          : wl_cluster_init(core, settings);
    }
    for (int leg = 0; leg < core->leg_count; leg++) {
        core->leg_nodes[leg] = wl_node_new(core, &settings->servers[leg]);
        if (core->leg_nodes[leg] == NULL) {
            return false;
        }
        core->leg_nodes[leg]->serves = true;
    }
    return true;
}

void wl_route_free(struct wl_core *core)
{
    for (struct wl_list *member = core->nodes.next, *next; member != &core->nodes; member = next) {
        next = member->next;
        wl_node_free(core, WL_NODE_AT(member));
    }
    if (core->discovery != NULL) {
        wl_job_cancel(&core->agenda, &core->discovery->job);
        free(core->discovery->master);
        free(core->discovery->map);
        free(core->discovery);
    }
}
