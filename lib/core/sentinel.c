#include "lib/core/sentinel.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/route.h"

bool wl_sentinel_init(struct wl_core *core, const struct wl_core_settings *settings)
{
    struct wl_server_settings primary = settings->servers[0];
    primary.address = (struct wl_address){0};
    core->leg_nodes[0] = wl_node_new(core, &primary);
    core->discovery->master = strdup(settings->sentinel_master);
    for (size_t i = 0; i < settings->server_count; i++) {
        struct wl_node *sentinel = wl_node_new(
            core, &(struct wl_server_settings){.address = settings->servers[i].address,
                                               .username = settings->sentinel_username,
                                               .password = settings->sentinel_password});
        if (sentinel == NULL) {
            return false;
        }
        sentinel->is_sentinel = true;
    }
    return core->leg_nodes[0] != NULL && core->discovery->master != NULL;
}

static size_t votes_with(const struct wl_core *core, const struct wl_node *voter)
{
    size_t votes = 0;
    WL_LIST_EACH(member, &core->nodes)
    {
        const struct wl_node *other = WL_NODE_AT(member);
        votes += other->named_host != NULL && other->named_port == voter->named_port &&
                 strcmp(other->named_host, voter->named_host) == 0;
    }
    return votes;
}

static void move_primary(struct wl_core *core, struct wl_node *voter)
{
    struct wl_node *primary = core->leg_nodes[0];
    if (primary->host != NULL) {
        wl_node_fail(core, primary, WL_UNAVAILABLE, "the sentinels have named another primary");
    }
    free(primary->host);
    primary->host = voter->named_host;
    primary->port = voter->named_port;
    voter->named_host = NULL;
    primary->serves = true;
    primary->failures = 0;
    primary->failed_us = primary->vouched_us = WL_LONG_AGO_US;
    wl_route_changed(core);
}

static void decide(struct wl_core *core, struct wl_node *voter, bool by_majority)
{
    struct wl_node *primary = core->leg_nodes[0];
    if (!wl_node_is_at(primary, voter->named_host, voter->named_port)) {
        move_primary(core, voter);
    }
    if (by_majority) {
        primary->vouched_us = core->discovery->began_us;
    }
    core->discovery->open = false;
    WL_LIST_EACH(member, &core->nodes)
    {
        free(WL_NODE_AT(member)->named_host);
        WL_NODE_AT(member)->named_host = NULL;
    }
}

void wl_sentinel_settle(struct wl_core *core)
{
    struct wl_node *best = NULL;
    size_t best_score = 0;
    WL_LIST_EACH(member, &core->nodes)
    {
        struct wl_node *voter = WL_NODE_AT(member);
        if (voter->named_host == NULL) {
            continue;
        }
        /* Rounds are held because of trouble, so in a tie the other address is the better bet. */
        bool is_news = !wl_node_is_at(core->leg_nodes[0], voter->named_host, voter->named_port);
        size_t score = 2 * votes_with(core, voter) + is_news;
        if (score > best_score) {
            best = voter;
            best_score = score;
        }
    }
    if (best != NULL) {
        decide(core, best, false);
    }
}

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_node *sentinel = answer->link->node;
    const redisReply *reply = answer->reply;
    if (!wl_route_heard(core, answer) || !core->discovery->open) {
        return;
    }
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != 2 ||
        reply->element[0]->str == NULL || reply->element[1]->str == NULL) {
        wl_node_fail(core, sentinel, WL_REFUSED, "the sentinel knows no master of that name");
        return;
    }
    long port = strtol(reply->element[1]->str, NULL, 10);
    /* Port 0 would make the host a socket's path. */
    if (port < 1 || port > UINT16_MAX) {
        wl_node_fail(core, sentinel, WL_REFUSED, "the sentinel named a primary without a port");
        return;
    }
    free(sentinel->named_host);
    sentinel->named_host = strdup(reply->element[0]->str);
    sentinel->named_port = (int)port;
    if (sentinel->named_host != NULL &&
        votes_with(core, sentinel) > core->settings.server_count / 2) {
        decide(core, sentinel, true);
    }
}

void wl_sentinel_ask(struct wl_core *core)
{
    wl_command_set(&core->command, (const char *[]){"SENTINEL", "get-master-addr-by-name",
                                                    core->discovery->master, NULL});
    WL_LIST_EACH(member, &core->nodes)
    {
        if (WL_NODE_AT(member)->is_sentinel) {
            wl_route_ask(core, WL_NODE_AT(member), answered);
        }
    }
}
