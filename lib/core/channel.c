#include "lib/core/channel.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/route.h"
#include "lib/core/scripts.h"

struct wl_channel {
    struct wl_entry entry;
    struct wl_job job;
    struct wl_list queues;
    struct wl_node *nodes[WL_MAX_LEGS]; /* where it is subscribed, or about to be */
    wl_legs busy;
    wl_legs leaving;  /* the command that is out unsubscribes */
    int64_t retry_us; /* after a refusal its waiters poll, from then on */
    char name[];
};

static struct wl_channel *next_channel(const struct wl_core *core, const struct wl_channel *channel)
{
    return (struct wl_channel *)wl_table_next(&core->channels, (const struct wl_entry *)channel);
}

bool wl_channels_init(struct wl_core *core)
{
    return wl_table_init(&core->channels, offsetof(struct wl_channel, name), core->random);
}

void wl_channels_free(struct wl_core *core)
{
    for (struct wl_channel *channel = next_channel(core, NULL), *next; channel != NULL;
         channel = next) {
        next = next_channel(core, channel);
        wl_job_cancel(&core->agenda, &channel->job);
        free(channel);
    }
    wl_table_free(&core->channels);
}

static void wake(struct wl_core *core, const struct wl_channel *channel, wl_legs legs)
{
    WL_LIST_EACH(member, &channel->queues)
    {
        wl_queue_wake(core, WL_CONTAINER(member, struct wl_queue, in_channel), legs);
    }
}

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_channel *channel = answer->request->subject;
    int leg = answer->request->leg;
    if (answer->result != WL_RESULT_REPLY) {
        channel->nodes[leg] = NULL;
    }
    if (answer->result != WL_RESULT_REPLY && answer->reply != NULL) {
        channel->retry_us = core->now_us + wl_longest_pause_us(core);
    } else {
        wake(core, channel, wl_leg(leg));
    }
    channel->busy &= ~wl_leg(leg);
    channel->leaving &= ~wl_leg(leg);
    wl_job_soon(&core->agenda, &channel->job);
}

static bool send_verb(struct wl_core *core, struct wl_channel *channel, struct wl_node *node,
                      const char *sharded_verb, struct wl_request request)
{
    struct wl_link *link = wl_node_subscriber(core, node);
    wl_command_begin(&core->command, 2);
    wl_command_add(&core->command, wl_text_of(sharded_verb + !node->has_sharded_channels));
    wl_command_add(&core->command, (struct wl_text){channel->name, channel->entry.key_size});
    request.handler = answered;
    request.subject = channel;
    bool sent = wl_link_send(core, link, request);
    channel->busy |= sent ? wl_leg(request.leg) : 0;
    return sent;
}

static void unsubscribe(struct wl_core *core, struct wl_channel *channel, int leg)
{
    struct wl_node *node = channel->nodes[leg];
    struct wl_request request = {.leg = leg, .purpose = WL_OVERHEAD};
    if (node != NULL && (channel->busy & wl_leg(leg)) == 0) {
        channel->nodes[leg] = NULL;
        channel->leaving |=
            send_verb(core, channel, node, "SUNSUBSCRIBE", request) ? wl_leg(leg) : 0;
    }
}

static void step(struct wl_core *core, struct wl_job *job)
{
    struct wl_channel *channel = WL_CONTAINER(job, struct wl_channel, job);
    if (core->now_us >= channel->retry_us) {
        channel->retry_us = WL_NEVER_US;
        wake(core, channel, wl_all_legs(core));
    }
    wl_job_at(&core->agenda, job, channel->retry_us);
    if (!wl_list_is_empty(&channel->queues)) {
        return;
    }
    for (int leg = 0; leg < core->leg_count; leg++) {
        unsubscribe(core, channel, leg);
    }
    if (channel->busy == 0) {
        wl_job_cancel(&core->agenda, job);
        wl_table_remove(&core->channels, &channel->entry);
        free(channel);
    }
}

static struct wl_channel *channel_of(struct wl_core *core, const struct wl_lock *lock)
{
    struct wl_channel_name name;
    wl_channel_name(core, lock, &name);
    size_t size = 0;
    for (size_t i = 0; i < name.count; i++) {
        size += name.parts[i].size;
    }
    /* The command buffer joins the parts, and ends them with a line end. */
    struct wl_command *joined = &core->command;
    wl_command_begin(joined, 1);
    wl_command_add_joined(joined, name.parts, name.count);
    if (joined->failed) {
        return NULL;
    }
    const char *text = joined->bytes + joined->size - 2 - size;
    struct wl_channel *channel = (struct wl_channel *)wl_table_find(&core->channels, text, size);
    if (channel == NULL && (channel = wl_table_add(&core->channels, sizeof *channel, text, size))) {
        wl_job_init(&channel->job, step);
        wl_list_init(&channel->queues);
        channel->retry_us = WL_NEVER_US;
    }
    return channel;
}

void wl_channel_listen(struct wl_core *core, struct wl_queue *queue, const struct wl_task *waiter,
                       wl_legs legs)
{
    if (queue->channel == NULL && (queue->channel = channel_of(core, queue->lock)) != NULL) {
        wl_list_insert_before(&queue->channel->queues, &queue->in_channel);
    }
    struct wl_channel *channel = queue->channel;
    if (channel == NULL || channel->retry_us < WL_NEVER_US) {
        return;
    }
    struct wl_purpose purpose = {WL_OP_ACQUIRE, .owner = waiter->call->owner,
                                 .tag = waiter->call->tag};
    for (int leg = 0; leg < core->leg_count; leg++) {
        struct wl_node *node = wl_route_node(core, queue->lock->slot, leg);
        struct wl_request request = {.leg = leg, .purpose = purpose};
        if ((legs & ~channel->busy & wl_leg(leg)) != 0 && channel->nodes[leg] != node) {
            channel->nodes[leg] = node;
            send_verb(core, channel, node, "SSUBSCRIBE", request);
        }
    }
}

void wl_channel_leave(struct wl_core *core, struct wl_queue *queue)
{
    if (queue->channel != NULL) {
        wl_list_remove(&queue->in_channel);
        wl_job_soon(&core->agenda, &queue->channel->job);
    }
}

static wl_legs legs_on(const struct wl_core *core, const struct wl_channel *channel,
                       const struct wl_node *node)
{
    wl_legs legs = 0;
    for (int leg = 0; leg < core->leg_count; leg++) {
        legs |= channel->nodes[leg] == node ? wl_leg(leg) : 0;
    }
    return legs;
}

static void forget(struct wl_core *core, struct wl_channel *channel, const struct wl_node *node)
{
    wl_legs legs = legs_on(core, channel, node);
    if (legs != 0) {
        channel->nodes[__builtin_ctz(legs)] = NULL;
        wake(core, channel, legs);
    }
}

bool wl_channel_take_push(struct wl_core *core, const struct wl_answer *answer)
{
    const redisReply *reply = answer->reply;
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != 3 ||
        reply->element[1]->str == NULL) {
        return answer->request == NULL;
    }
    const redisReply *kind = reply->element[0];
    struct wl_channel *channel = (struct wl_channel *)wl_table_find(
        &core->channels, reply->element[1]->str, reply->element[1]->len);
    if (channel == NULL) {
        return true;
    }
    if (wl_reply_is(kind, "message") || wl_reply_is(kind, "smessage")) {
        wake(core, channel, legs_on(core, channel, answer->link->node));
        return true;
    }
    bool ends = wl_reply_is(kind, "unsubscribe") || wl_reply_is(kind, "sunsubscribe");
    if (answer->request != NULL && answer->request->subject == channel &&
        ends == ((channel->leaving & wl_leg(answer->request->leg)) != 0)) {
        return false;
    }
    /* A cluster ends the subscriptions of a slot that moves away. */
    if (ends) {
        forget(core, channel, answer->link->node);
    }
    return true;
}

void wl_channels_forget(struct wl_core *core, const struct wl_node *node)
{
    for (struct wl_channel *channel = NULL; (channel = next_channel(core, channel)) != NULL;) {
        forget(core, channel, node);
    }
}

void wl_channels_wake(struct wl_core *core)
{
    for (struct wl_channel *channel = NULL; (channel = next_channel(core, channel)) != NULL;) {
        wake(core, channel, wl_all_legs(core));
    }
}
