#include "lib/core/link.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/channel.h"
#include "lib/core/cluster.h"
#include "lib/core/node.h"
#include "lib/core/replicas.h"
#include "lib/core/route.h"

enum remedy { REMEDY_WAIT, REMEDY_LOAD, REMEDY_REDIRECT, REMEDY_RECONNECT, REMEDY_DISCOVER };

/* The errors that pass. Redis sends each before a script has written anything. */
static const struct {
    const char *word;
    enum remedy remedy;
    enum wl_code code;
} passing_errors[] = {
    {"NOSCRIPT ", REMEDY_LOAD, WL_UNAVAILABLE},
    {"MOVED ", REMEDY_REDIRECT, WL_UNAVAILABLE},
    {"ASK ", REMEDY_REDIRECT, WL_UNAVAILABLE},
    {"READONLY ", REMEDY_RECONNECT, WL_UNAVAILABLE},
    {"MASTERDOWN ", REMEDY_RECONNECT, WL_UNAVAILABLE},
    {"UNBLOCKED ", REMEDY_RECONNECT, WL_UNAVAILABLE},
    {"CLUSTERDOWN ", REMEDY_DISCOVER, WL_UNAVAILABLE},
    {"NOREPLICAS ", REMEDY_DISCOVER, WL_UNAVAILABLE},
    {"TRYAGAIN ", REMEDY_WAIT, WL_UNAVAILABLE},
    {"LOADING ", REMEDY_WAIT, WL_UNAVAILABLE},
    {"BUSY ", REMEDY_WAIT, WL_UNAVAILABLE},
    {"max number of clients", REMEDY_WAIT, WL_UNAVAILABLE},
    {"OOM ", REMEDY_WAIT, WL_REFUSED},
    {"MISCONF ", REMEDY_WAIT, WL_REFUSED},
};

bool wl_reply_is(const redisReply *reply, const char *word)
{
    if (reply == NULL || reply->str == NULL) {
        return false;
    }
    if (reply->type != REDIS_REPLY_ERROR) {
        return strcmp(reply->str, word) == 0;
    }
    /* Redis 6 puts its own words before an error from inside a script. */
    const char *found = strstr(reply->str, word);
    return found != NULL && (found == reply->str || found[-1] == ' ' || found[-1] == '-');
}

void wl_link_init(struct wl_link *link, struct wl_node *node)
{
    *link = (struct wl_link){.node = node};
    wl_list_init(&link->pending);
    wl_list_init(&link->confirming);
}

bool wl_link_open(struct wl_core *core, struct wl_link *link)
{
    struct wl_node *node = link->node;
    link->reader = redisReaderCreate();
    if (link->reader != NULL) {
        struct wl_address address = {node->host, node->port};
        link->socket = core->effects->connect(core->context, link, &address);
    }
    if (link->socket == NULL) {
        wl_node_fail(core, node, WL_SYSTEM, "out of memory");
    }
    return link->socket != NULL;
}

static struct wl_request *first_of(const struct wl_list *requests)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that a request unlinks itself. */
    return wl_list_is_empty(requests) ? NULL
                                      : WL_CONTAINER(requests->next, struct wl_request, in_link);
}

static void deliver(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_request *request = answer->request;
    wl_list_remove(&request->in_link);
    if (request->handler != NULL) {
        request->handler(core, answer);
    }
    /* The handler may have put it in line for the replicas. */
    if (wl_list_is_empty(&request->in_link)) {
        free(request);
    }
}

void wl_link_answer_all(struct wl_core *core, struct wl_list *requests, struct wl_answer answer)
{
    for (struct wl_list *member = requests->next, *next; member != requests; member = next) {
        next = member->next;
        answer.request = WL_CONTAINER(member, struct wl_request, in_link);
        deliver(core, &answer);
    }
}

void wl_link_close(struct wl_core *core, struct wl_link *link)
{
    if (link->socket != NULL) {
        core->effects->close(core->context, link->socket);
    }
    if (link->reader != NULL) {
        redisReaderFree(link->reader);
    }
    struct wl_answer answer = {.result = WL_RESULT_UNKNOWN,
                               .code = WL_UNAVAILABLE,
                               .cause = link->node->trouble,
                               .link = link};
    wl_link_answer_all(core, &link->pending, answer);
    wl_link_answer_all(core, &link->confirming, answer);
    wl_link_init(link, link->node);
}

bool wl_link_send(struct wl_core *core, struct wl_link *link, struct wl_request request)
{
    if (link == NULL || link->socket == NULL) {
        return false;
    }
    const struct wl_command *command = &core->command;
    struct wl_request *sent = command->failed ? NULL : malloc(sizeof *sent);
    if (sent == NULL) {
        wl_node_fail(core, link->node, WL_SYSTEM, "out of memory");
        return false;
    }
    *sent = request;
    sent->sent_us = core->now_us;
    sent->script = command->script;
    wl_list_insert_before(&link->pending, &sent->in_link);
    struct wl_job *watch = &link->node->job;
    wl_job_at(&core->agenda, watch, MIN(watch->at_us, wl_link_deadline_us(core, link)));
    core->effects->send(core->context, link->socket, command->bytes, command->size, &sent->purpose);
    return true;
}

int64_t wl_link_deadline_us(const struct wl_core *core, const struct wl_link *link)
{
    const struct wl_request *oldest = first_of(&link->pending);
    /* A server that is working through a long pipeline is not silent. */
    return oldest != NULL ? MAX(oldest->sent_us, link->heard_us) + core->settings.timeout_us
                          : WL_NEVER_US;
}

static void apply(struct wl_core *core, enum remedy remedy, struct wl_answer *answer)
{
    struct wl_node *node = answer->link->node;
    switch (remedy) {
    case REMEDY_WAIT:
        break;
    case REMEDY_LOAD:
        node->missing_scripts |= answer->request->script >= 0 ? 1U << answer->request->script : 0;
        break;
    case REMEDY_REDIRECT:
        wl_cluster_redirect(core, answer);
        break;
    case REMEDY_RECONNECT:
        wl_node_fail(core, node, WL_UNAVAILABLE, "the server is no longer the primary");
        break;
    case REMEDY_DISCOVER:
        wl_route_doubt(core, node);
        break;
    }
}

static void judge_error(struct wl_core *core, struct wl_answer *answer)
{
    answer->result = WL_RESULT_ERROR;
    answer->code = WL_REFUSED;
    /* An unknown command's error quotes its arguments, which may say anything. */
    if (wl_reply_is(answer->reply, "unknown command")) {
        return;
    }
    for (size_t i = 0; i < sizeof passing_errors / sizeof *passing_errors; i++) {
        if (wl_reply_is(answer->reply, passing_errors[i].word)) {
            answer->result = WL_RESULT_RETRY;
            answer->code = passing_errors[i].code;
            apply(core, passing_errors[i].remedy, answer);
            return;
        }
    }
}

static void take_reply(struct wl_core *core, struct wl_link *link, const redisReply *reply)
{
    struct wl_node *node = link->node;
    struct wl_answer answer = {.reply = reply, .link = link, .request = first_of(&link->pending)};
    if (link == &node->subscriber && wl_channel_take_push(core, &answer)) {
        return;
    }
    if (answer.request == NULL) {
        wl_node_fail(core, node, WL_UNAVAILABLE, "the server sent a reply to no request");
        return;
    }
    link->heard_us = core->now_us;
    char cause[WL_CAUSE_SIZE];
    if (reply->type == REDIS_REPLY_ERROR) {
        wl_node_describe(node, reply->str, cause);
        answer.cause = cause;
        judge_error(core, &answer);
    } else if (node->state == WL_NODE_READY) {
        node->alive_us = MAX(node->alive_us, answer.request->sent_us);
    }
    deliver(core, &answer);
}

void wl_link_receive(struct wl_core *core, struct wl_link *link, const char *bytes, size_t size)
{
    bool readable = redisReaderFeed(link->reader, bytes, size) == REDIS_OK;
    while (link->node->state != WL_NODE_FAILING) {
        void *reply = NULL;
        if (!readable || redisReaderGetReply(link->reader, &reply) != REDIS_OK) {
            wl_node_fail(core, link->node, WL_UNAVAILABLE, "what it sent is not Redis's protocol");
        } else if (reply == NULL) {
            wl_replicas_ask(core, link);
            return;
        } else {
            take_reply(core, link, reply);
            freeReplyObject(reply);
        }
    }
}
