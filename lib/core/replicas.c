#include "lib/core/replicas.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/route.h"
#include "lib/core/survey.h"

static int needed(const struct wl_core *core, const struct wl_node *node)
{
    if (core->settings.replica_acks != WL_CORE_ACKS_AUTO) {
        return core->settings.replica_acks;
    }
    /* A primary that only a minority of the sentinels names may have been replaced. */
    bool unproven =
        core->settings.topology == WL_TOPOLOGY_SENTINEL && node->vouched_us == WL_LONG_AGO_US;
    return MAX(node->replicas_needed, unproven);
}

static void take_count(struct wl_core *core, struct wl_node *node, int online)
{
    if (online < node->replicas_needed) {
        node->short_since_us = MIN(node->short_since_us, core->now_us);
        if (node->vouched_us < node->short_since_us + core->settings.timeout_us) {
            return;
        }
    }
    node->replicas_needed = online;
    node->short_since_us = WL_NEVER_US;
}

void wl_replicas_read(struct wl_core *core, struct wl_node *node, const char *info)
{
    int online = 0;
    for (const char *rest = info; (rest = strstr(rest, ",state=online")) != NULL; rest++) {
        online++;
    }
    if (wl_info_has(info, "role:slave")) {
        node->replicas_needed = 0;
    }
    node->had_replicas = wl_info_has(info, "repl_backlog_active:1") || online > 0;
    take_count(core, node, online);
    node->counted_us = node->hides_info ? WL_LONG_AGO_US : core->now_us;
}

static void recounted(struct wl_core *core, const struct wl_answer *answer)
{
    const redisReply *reply = answer->reply;
    if (reply != NULL && reply->type == REDIS_REPLY_STRING) {
        wl_replicas_read(core, answer->link->node, reply->str);
    } else if (reply != NULL && reply->type == REDIS_REPLY_INTEGER) {
        take_count(core, answer->link->node, (int)MIN(reply->integer, INT16_MAX));
    }
}

static bool is_count_due(const struct wl_core *core, const struct wl_node *node)
{
    return core->settings.replica_acks == WL_CORE_ACKS_AUTO &&
           core->now_us - node->counted_us >= core->settings.timeout_us / 3;
}

/* Sentinel and Cluster demote an old primary themselves. */
bool wl_replicas_want_new_link(const struct wl_core *core, const struct wl_node *node)
{
    return core->discovery == NULL && node->had_replicas && node->replicas_needed == 0 &&
           is_count_due(core, node);
}

void wl_replicas_recount(struct wl_core *core, struct wl_link *link)
{
    if (link == NULL || !is_count_due(core, link->node)) {
        return;
    }
    link->node->counted_us = core->now_us;
    /* Where INFO is forbidden, a WAIT for nobody tells how many replicas are up to date. */
    wl_command_set(&core->command, link->node->hides_info
                                       ? (const char *[]){"WAIT", "0", "1", NULL}
                                       : (const char *[]){"INFO", "replication", NULL});
    wl_link_send(core, link, (struct wl_request){.handler = recounted, .purpose = WL_OVERHEAD});
}

void wl_replicas_confirm(struct wl_core *core, const struct wl_answer *answer,
                         wl_handler *confirmed)
{
    struct wl_link *link = answer->link;
    if (needed(core, link->node) == 0) {
        confirmed(core, answer);
    } else if (link == &link->node->lanes[WL_LANE_COUNT - 1]) {
        struct wl_answer unconfirmed = *answer;
        unconfirmed.result = WL_RESULT_UNKNOWN;
        unconfirmed.code = WL_UNAVAILABLE;
        unconfirmed.cause = "the replicas are behind";
        confirmed(core, &unconfirmed);
    } else {
        answer->request->handler = confirmed;
        wl_list_insert_before(&link->confirming, &answer->request->in_link);
    }
}

/* The primary may have been replaced, so the next command goes over a new connection. */
static void fall_short(struct wl_core *core, struct wl_answer *verdict, long long acknowledged,
                       int wanted)
{
    struct wl_node *node = verdict->link->node;
    char reason[80];
    snprintf(reason, sizeof reason, "%lld of %d replicas acknowledged the write in time",
             acknowledged, wanted);
    wl_node_describe(node, reason, node->trouble);
    node->trouble_code = WL_UNAVAILABLE;
    node->counted_us = WL_LONG_AGO_US;
    verdict->result = WL_RESULT_UNKNOWN;
    verdict->code = WL_UNAVAILABLE;
    verdict->cause = node->trouble;
    verdict->link->retiring = core->discovery == NULL;
    wl_job_soon(&core->agenda, &node->job);
    wl_route_doubt(core, node);
}

static void waited(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_answer verdict = *answer;
    int wanted = answer->request->leg;
    answer->link->waiting = false;
    if (answer->result == WL_RESULT_RETRY) {
        verdict.result = WL_RESULT_UNKNOWN; /* it is the WAIT that didn't run */
    } else if (answer->result == WL_RESULT_REPLY && answer->reply->integer < wanted) {
        fall_short(core, &verdict, answer->reply->integer, wanted);
    }
    wl_link_answer_all(core, &answer->link->confirming, verdict);
}

void wl_replicas_ask(struct wl_core *core, struct wl_link *link)
{
    if (wl_list_is_empty(&link->confirming) || link->waiting || link->retiring) {
        return;
    }
    struct wl_request wait = {
        .handler = waited,
        .leg = needed(core, link->node),
        .purpose = WL_CONTAINER(link->confirming.next, struct wl_request, in_link)->purpose};
    wait.purpose.first = false;

    wl_command_begin(&core->command, 3);
    wl_command_add(&core->command, WL_LITERAL("WAIT"));
    wl_command_add_number(&core->command, wait.leg);
    wl_command_add_number(&core->command, MAX(core->settings.timeout_us * 2 / 3 / 1000, 1));
    link->waiting = wl_link_send(core, link, wait);
}
