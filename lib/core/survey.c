#include "lib/core/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/claim.h"
#include "lib/core/replicas.h"

#define SECOND_US INT64_C(1000000)

/* The rest of the line, or NULL. */
static const char *after(const char *info, const char *start)
{
    for (const char *found = info; (found = strstr(found, start)) != NULL; found++) {
        if (found == info || found[-1] == '\n') {
            return found + strlen(start);
        }
    }
    return NULL;
}

bool wl_info_has(const char *info, const char *start)
{
    return after(info, start) != NULL;
}

static int64_t number_after(const char *info, const char *start, int64_t otherwise)
{
    const char *text = after(info, start);
    return text != NULL ? strtoll(text, NULL, 10) : otherwise;
}

static void read_run_id(const char *info, char run_id[41])
{
    const char *text = after(info, "run_id:");
    text = text != NULL ? text : "";
    snprintf(run_id, 41, "%.*s", (int)MIN(strcspn(text, "\r\n"), 40), text);
}

/* Whether a server that has started lately has what the one before it had. A snapshot has not: it
 * lacks the latest grants. A primary that loads one also looks promoted. */
static bool kept_data(const struct wl_node *node, const char *info)
{
    char database[32];
    snprintf(database, sizeof database, "db%d:", node->login.database);
    bool promoted = number_after(info, "second_repl_offset:", -1) >= 0 &&
                    number_after(info, "rdb_last_load_keys_loaded:", 0) == 0;
    bool emptied = node->held_data && !wl_info_has(info, database);
    return (promoted || wl_info_has(info, "aof_enabled:1")) && !emptied;
}

/* Holders of the old server's leases may believe in them until they run out. */
static void meet_successor(struct wl_core *core, struct wl_node *node, const char *info)
{
    /* The uptime is a difference of whole seconds, so it may be one too many. */
    int64_t uptime_s = MIN(number_after(info, "uptime_in_seconds:", 0), INT32_MAX);
    int64_t started_by_us = core->now_us - (MAX(uptime_s, 1) - 1) * SECOND_US;
    bool ran_beside_it = started_by_us < node->alive_us;
    if (!ran_beside_it && !kept_data(node, info)) {
        node->restarted_us = started_by_us;
    }
    wl_holds_review(core, true);
}

static bool suits(struct wl_core *core, struct wl_node *node, const char *info)
{
    bool wants_cluster = core->settings.topology == WL_TOPOLOGY_CLUSTER;
    if (wl_info_has(info, "redis_mode:sentinel") || wl_info_has(info, "server_mode:sentinel")) {
        wl_node_fail(core, node, WL_REFUSED, "the server is a sentinel; use redis+sentinel://");
    } else if (!wants_cluster && wl_info_has(info, "cluster_enabled:1")) {
        wl_node_fail(core, node, WL_REFUSED, "the server is in a cluster; use redis+cluster://");
    } else if (!wants_cluster && wl_info_has(info, "role:slave")) {
        wl_node_fail(core, node, WL_UNAVAILABLE, "the server is a replica");
    } else if (wl_info_has(info, "loading:1")) {
        wl_node_fail(core, node, WL_UNAVAILABLE, "the server is loading its data");
    }
    return node->state != WL_NODE_FAILING;
}

/* A new connection is how a plain address finds its primary. */
static void vouch_by_address(const struct wl_core *core, const struct wl_answer *answer)
{
    if (core->discovery == NULL) {
        answer->link->node->vouched_us = answer->request->sent_us;
    }
}

static void first_answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_node *node = answer->link->node;
    if (answer->reply == NULL) {
        return;
    }
    bool forbidden =
        wl_reply_is(answer->reply, "NOPERM ") || wl_reply_is(answer->reply, "unknown command");
    if (answer->result != WL_RESULT_REPLY && !forbidden) {
        wl_node_fail(core, node, answer->code, answer->reply->str);
        return;
    }
    node->hides_info = answer->reply->type != REDIS_REPLY_STRING;
    const char *info = node->hides_info ? "" : answer->reply->str;
    if (!suits(core, node, info)) {
        return;
    }
    char run_id[sizeof node->run_id];
    read_run_id(info, run_id);
    if (strcmp(run_id, node->run_id) != 0) {
        if (node->run_id[0] != '\0' && !node->hides_info) {
            meet_successor(core, node, info);
        }
        memcpy(node->run_id, run_id, sizeof run_id);
        node->replicas_needed = 0;
    }
    node->has_sharded_channels = core->settings.topology == WL_TOPOLOGY_CLUSTER &&
                                 number_after(info, "redis_version:", 7) >= 7;
    vouch_by_address(core, answer);
    wl_replicas_read(core, node, info);
}

static void later_answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_node *node = answer->link->node;
    char run_id[sizeof node->run_id];
    if (answer->reply == NULL) {
        return;
    }
    read_run_id(answer->reply->type == REDIS_REPLY_STRING ? answer->reply->str : "", run_id);
    if (strcmp(run_id, node->run_id) != 0) {
        wl_node_fail(core, node, WL_UNAVAILABLE, "the address now leads to another server");
    } else {
        vouch_by_address(core, answer);
    }
}

void wl_survey_first_link(struct wl_core *core, struct wl_link *link)
{
    wl_command_set(&core->command, (const char *[]){"INFO", NULL});
    wl_link_send(core, link,
                 (struct wl_request){.handler = first_answered, .purpose = WL_OVERHEAD});
}

void wl_survey_later_link(struct wl_core *core, struct wl_link *link)
{
    wl_command_set(&core->command, (const char *[]){"INFO", "server", NULL});
    wl_link_send(core, link,
                 (struct wl_request){.handler = later_answered, .purpose = WL_OVERHEAD});
}
