#include "lib/core/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/channel.h"
#include "lib/core/claim.h"
#include "lib/core/replicas.h"
#include "lib/core/route.h"
#include "lib/core/scripts.h"
#include "lib/core/survey.h"

void wl_node_describe(const struct wl_node *node, const char *reason, char cause[WL_CAUSE_SIZE])
{
    const char *host = node->host != NULL ? node->host : "the primary";
    if (node->port == 0) {
        snprintf(cause, WL_CAUSE_SIZE, "%.108s: %.89s", host, reason);
    } else {
        snprintf(cause, WL_CAUSE_SIZE, strchr(host, ':') != NULL ? "[%s]:%d: %s" : "%s:%d: %s",
                 host, node->port, reason);
    }
}

void wl_node_fail(struct wl_core *core, struct wl_node *node, enum wl_code code, const char *reason)
{
    if (node->state == WL_NODE_FAILING) {
        return;
    }
    if (node->state == WL_NODE_READY && core->now_us - node->ready_us > wl_longest_pause_us(core)) {
        node->failures = 0;
    }
    node->state = WL_NODE_FAILING;
    node->failed_us = core->now_us;
    node->trouble_code = code;
    wl_node_describe(node, reason, node->trouble);
    wl_job_soon(&core->agenda, &node->job);
}

bool wl_node_set_clock(struct wl_core *core, struct wl_node *node, const redisReply *time)
{
    if (time->type != REDIS_REPLY_ARRAY || time->elements != 2 || time->element[0]->str == NULL ||
        time->element[1]->str == NULL) {
        return false;
    }
    double clock_us =
        strtod(time->element[0]->str, NULL) * 1e6 + strtod(time->element[1]->str, NULL);
    if (!(clock_us >= 0 && clock_us < (double)WL_NEVER_US)) {
        return false;
    }
    node->clock_offset_us = (int64_t)clock_us - core->now_us;
    return true;
}

int64_t wl_node_clock_us(const struct wl_core *core, const struct wl_node *node)
{
    return core->now_us + node->clock_offset_us;
}

/* Returns true for a reply. An error fails the node. */
static bool accepts(struct wl_core *core, const struct wl_answer *answer)
{
    if (answer->result != WL_RESULT_REPLY && answer->reply != NULL) {
        wl_node_fail(core, answer->link->node, answer->code, answer->reply->str);
    }
    return answer->result == WL_RESULT_REPLY;
}

static void fail_as_foreign(struct wl_core *core, struct wl_node *node)
{
    wl_node_fail(core, node, WL_REFUSED, "its replies are not those of a Redis server");
}

static void logged_in(struct wl_core *core, const struct wl_answer *answer)
{
    /* The server's own words may quote the password. */
    const char *reason = "the server refused AUTH";
    if (wl_reply_is(answer->reply, "WRONGPASS ")) {
        reason = "WRONGPASS the user name or password is wrong";
    } else if (wl_reply_is(answer->reply, "without any password")) {
        reason = "a password was given, but the server has none";
    } else if (wl_reply_is(answer->reply, "max number of clients")) {
        reason = "the server has too many clients";
    }
    if (answer->result != WL_RESULT_REPLY && answer->reply != NULL) {
        wl_node_fail(core, answer->link->node, answer->code, reason);
    }
}

static void selected(struct wl_core *core, const struct wl_answer *answer)
{
    accepts(core, answer);
}

static void script_loaded(struct wl_core *core, const struct wl_answer *answer)
{
    if (!accepts(core, answer)) {
        return;
    }
    if (answer->reply->str == NULL || answer->reply->len != WL_SHA_SIZE) {
        fail_as_foreign(core, answer->link->node);
    } else {
        memcpy(core->shas[answer->request->leg], answer->reply->str, WL_SHA_SIZE);
    }
}

static void greeted(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_node *node = answer->link->node;
    if (!accepts(core, answer)) {
        return;
    }
    if (!node->is_sentinel && !wl_node_set_clock(core, node, answer->reply)) {
        fail_as_foreign(core, node);
        return;
    }
    node->state = WL_NODE_READY;
    node->ready_us = core->now_us;
    node->alive_us = answer->request->sent_us;
    node->missing_scripts = 0;
    wl_agenda_unpark(&core->agenda);
    if (core->leg_count > 1) {
        wl_holds_review(core, false);
    }
}

static void say(struct wl_core *core, struct wl_link *link, wl_handler *handler, int detail,
                const char *const *words)
{
    wl_command_set(&core->command, words);
    wl_link_send(core, link,
                 (struct wl_request){.handler = handler, .leg = detail, .purpose = WL_OVERHEAD});
}

static bool open_and_log_in(struct wl_core *core, struct wl_link *link)
{
    const struct wl_login *login = &link->node->login;
    if (!wl_link_open(core, link)) {
        return false;
    }
    const char *password = login->password != NULL ? login->password : "";
    if (login->username != NULL) {
        say(core, link, logged_in, 0, (const char *[]){"AUTH", login->username, password, NULL});
    } else if (login->password != NULL) {
        say(core, link, logged_in, 0, (const char *[]){"AUTH", password, NULL});
    }
    if (login->database != 0) {
        char number[16];
        snprintf(number, sizeof number, "%d", login->database);
        say(core, link, selected, 0, (const char *[]){"SELECT", number, NULL});
    }
    return true;
}

static void greet(struct wl_core *core, struct wl_node *node)
{
    struct wl_link *link = &node->lanes[0];
    node->state = WL_NODE_GREETING;
    node->wanted = false;
    if (!open_and_log_in(core, link)) {
        return;
    }
    if (!node->is_sentinel) {
        wl_survey_first_link(core, link);
        for (int script = 0; script < WL_SCRIPT_COUNT; script++) {
            say(core, link, script_loaded, script,
                (const char *[]){"SCRIPT", "LOAD", wl_scripts[script], NULL});
        }
    }
    say(core, link, greeted, 0, (const char *[]){node->is_sentinel ? "PING" : "TIME", NULL});
}

/* Commands may follow at once: a link that turns out to lead elsewhere fails before their replies
 * are read. */
static struct wl_link *opened(struct wl_core *core, struct wl_link *link)
{
    if (link->node->state == WL_NODE_READY && link->socket == NULL && open_and_log_in(core, link)) {
        wl_survey_later_link(core, link);
    }
    return link->node->state == WL_NODE_READY ? link : NULL;
}

struct wl_link *wl_node_lane(struct wl_core *core, struct wl_node *node, bool urgent)
{
    bool afresh = wl_replicas_want_new_link(core, node);
    for (int i = 0; afresh && i < WL_LANE_COUNT - 1; i++) {
        if (wl_list_is_empty(&node->lanes[i].pending)) {
            wl_link_close(core, &node->lanes[i]);
            return opened(core, &node->lanes[i]);
        }
    }
    struct wl_link *best = &node->lanes[0];
    for (int i = 0; i < WL_LANE_COUNT - !urgent; i++) {
        struct wl_link *lane = &node->lanes[i];
        if (!lane->waiting && !lane->retiring) {
            return opened(core, lane);
        }
        best = lane->heard_us < best->heard_us ? lane : best;
    }
    return opened(core, best);
}

struct wl_link *wl_node_subscriber(struct wl_core *core, struct wl_node *node)
{
    return opened(core, &node->subscriber);
}

bool wl_node_reach(struct wl_core *core, struct wl_node *node)
{
    if (node->state == WL_NODE_DOWN && !node->wanted) {
        node->wanted = true;
        wl_job_soon(&core->agenda, &node->job);
    }
    return node->state == WL_NODE_READY;
}

static void close_links(struct wl_core *core, struct wl_node *node)
{
    for (int i = 0; i < WL_LANE_COUNT; i++) {
        wl_link_close(core, &node->lanes[i]);
    }
    wl_link_close(core, &node->subscriber);
}

static int64_t deadline_us(const struct wl_core *core, const struct wl_node *node)
{
    int64_t earliest_us = wl_link_deadline_us(core, &node->subscriber);
    for (int i = 0; i < WL_LANE_COUNT; i++) {
        earliest_us = MIN(earliest_us, wl_link_deadline_us(core, &node->lanes[i]));
    }
    return earliest_us;
}

static void go_down(struct wl_core *core, struct wl_node *node)
{
    close_links(core, node);
    node->state = WL_NODE_DOWN;
    node->connect_us = wl_retry_us(core, &node->failures);
    wl_channels_forget(core, node);
    wl_route_doubt(core, node);
    wl_agenda_unpark(&core->agenda);
    /* A holder wants to hear of a restart or failover before its next renewal. */
    node->wanted = node->serves && core->claim_count > 0;
}

static void step(struct wl_core *core, struct wl_job *job)
{
    struct wl_node *node = WL_CONTAINER(job, struct wl_node, job);
    if (core->ticking && deadline_us(core, node) <= core->now_us) {
        wl_node_fail(core, node, WL_UNAVAILABLE, "no reply within the timeout");
    }
    if (node->state == WL_NODE_FAILING) {
        go_down(core, node);
    }
    for (int i = 0; i < WL_LANE_COUNT; i++) {
        if (node->lanes[i].retiring) {
            wl_link_close(core, &node->lanes[i]);
        }
    }
    bool connects = node->state == WL_NODE_DOWN && node->wanted && node->host != NULL;
    if (connects && core->now_us >= node->connect_us) {
        greet(core, node);
        connects = false;
    }
    wl_job_at(&core->agenda, job, connects ? node->connect_us : deadline_us(core, node));
}

bool wl_node_is_at(const struct wl_node *node, const char *host, int port)
{
    return node->host != NULL && node->port == port && strcmp(node->host, host) == 0;
}

static bool copy(char **place, const char *string)
{
    *place = string != NULL ? strdup(string) : NULL;
    return string == NULL || *place != NULL;
}

struct wl_node *wl_node_new(struct wl_core *core, const struct wl_server_settings *settings)
{
    struct wl_node *node = malloc(sizeof *node);
    if (node == NULL) {
        return NULL;
    }
    *node = (struct wl_node){.port = settings->address.port,
                             .login.database = settings->database,
                             .connect_us = WL_LONG_AGO_US,
                             .failed_us = WL_LONG_AGO_US,
                             .restarted_us = WL_LONG_AGO_US,
                             .short_since_us = WL_NEVER_US,
                             .vouched_us = WL_LONG_AGO_US,
                             .asked_us = WL_LONG_AGO_US,
                             .doubted_us = WL_LONG_AGO_US};
    wl_job_init(&node->job, step);
    for (int i = 0; i < WL_LANE_COUNT; i++) {
        wl_link_init(&node->lanes[i], node);
    }
    wl_link_init(&node->subscriber, node);
    wl_list_insert_before(&core->nodes, &node->in_core);
    if (!copy(&node->host, settings->address.host) ||
        !copy(&node->login.username, settings->username) ||
        !copy(&node->login.password, settings->password)) {
        wl_node_free(core, node);
        return NULL;
    }
    return node;
}

void wl_node_free(struct wl_core *core, struct wl_node *node)
{
    close_links(core, node);
    wl_job_cancel(&core->agenda, &node->job);
    wl_list_remove(&node->in_core);
    free(node->host);
    free(node->named_host);
    free(node->login.username);
    free(node->login.password);
    free(node);
}
