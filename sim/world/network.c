/* A request's way: a job of its sender, the triggers, the pipe, the stage. Its reply's way back:
 * the triggers, the pipe, a job of its receiver. */
#include "sim/world/network.h"

#include <string.h>

#include "sim/servers/resp.h"
#include "sim/world/pipe.h"
#include "sim/world/process.h"
#include "sim/world/resource.h"
#include "sim/world/trigger.h"

static const struct purpose no_purpose = {.overhead = true, .actor = -1, .lock = -1};

static void link_unref(struct link *link)
{
    if (--link->references > 0) {
        return;
    }
    g_queue_unlink(&link->world->links, &link->in_world);
    if (link->process != NULL) {
        g_queue_unlink(&link->process->links, &link->in_process);
    }
    g_free(link);
}

static struct sender sender_of(const struct link *link, int actor)
{
    const struct process *process = link->process;
    if (process == NULL) {
        return (struct sender){-1, 0, -1};
    }
    const struct host *host = &process->host;
    if (actor < 0) {
        return (struct sender){host->client, 0, host->actor};
    }
    return (struct sender){host->client, g_array_index(link->world->threads, int, actor), actor};
}

/* With no bytes, it closes the stream. */
static struct message *message_new(struct link *link, const char *bytes, size_t size,
                                   const struct purpose *purpose)
{
    struct message *message = g_malloc(sizeof *message + size);
    *message = (struct message){
        .request = {.link = link,
                    .sender = sender_of(link, purpose->actor),
                    .purpose = *purpose,
                    .sent_us = world_now_us(link->world),
                    .bytes = message->bytes,
                    .size = size},
        .job = {.context = message},
        .reply_latency_us = NO_VALUE,
        .closes = bytes == NULL,
    };
    if (bytes != NULL) {
        memcpy(message->bytes, bytes, size);
    }
    link->references++;
    return message;
}

static void message_free(struct message *message)
{
    struct link *link = message->request.link;
    g_free(message);
    link_unref(link);
}

static void post(struct message *message, struct process *process, struct part part,
                 void (*run)(void *))
{
    message->job.process = process;
    message->job.part = part;
    message->job.run = run;
    job_post(message->request.link->world, &message->job);
}

static void empty(struct pipe *pipe)
{
    for (struct message *message; (message = pipe_pop(pipe)) != NULL;) {
        message_free(message);
    }
}

static void bind_to_stage(struct link *link)
{
    if (!link->bound && !link->broken) {
        link->bound = true;
        link->references++;
    }
}

/* The caller holds a reference. */
static void lose_far_end(struct link *link)
{
    link->broken = true;
    empty(&link->requests);
    if (link->bound) {
        link->bound = false;
        link->world->ops->hang_up(link->world->stage, link);
        link->references--;
    }
}

static void receive(void *context)
{
    struct message *message = context;
    struct link *link = message->request.link;
    if (link->handler != NULL && message->closes) {
        link->handler->closed(link->context);
    } else if (link->handler != NULL) {
        link->handler->reply(link->context, message->bytes, message->request.size);
    }
    message_free(message);
}

static void reply_arrives(void *context)
{
    struct message *message = context;
    struct link *link = message->request.link;
    post(message, link->process, link->receiver, receive);
}

static void write_reply(struct message *message)
{
    struct link *link = message->request.link;
    if (link->broken) {
        message_free(message);
        return;
    }
    if (message->closes) {
        lose_far_end(link);
    }
    int64_t latency_us = message->reply_latency_us != NO_VALUE
                             ? message->reply_latency_us
                             : pipe_draw_latency_us(&link->replies);
    pipe_push(&link->replies, message, message->request.sent_us + latency_us);
}

static void reply_leaves(void *context)
{
    struct message *message = context;
    struct link *link = message->request.link;
    if (message->watched && !link->broken) {
        triggers_see_reply(link->world->triggers, message);
    }
    link->replies_deferred--;
    write_reply(message);
}

/* A fault must not fire inside the stage's call, so what triggers want to see waits for a job. */
static void send_reply(struct message *message)
{
    struct link *link = message->request.link;
    if (message->watched || message->closes || link->replies_deferred > 0) {
        link->replies_deferred++;
        post(message, NULL, (struct part){0}, reply_leaves);
    } else {
        write_reply(message);
    }
}

static void shut_now(struct link *link)
{
    write_reply(message_new(link, NULL, 0, &no_purpose));
}

static void request_arrives(void *context)
{
    struct message *message = context;
    struct link *link = message->request.link;
    struct world *world = link->world;
    if (message->closes) {
        lose_far_end(link);
        message_free(message);
    } else if (link->node == NODE_RESOURCE) {
        resource_serve(world, &message->request);
    } else if (!world->nodes[link->node].up) {
        shut_now(link);
        message_free(message);
    } else {
        bind_to_stage(link);
        world->ops->request(world->stage, &message->request);
    }
}

static bool can_leave(const struct message *message)
{
    const struct link *link = message->request.link;
    return message->closes || !link->muted;
}

static void request_leaves(void *context)
{
    struct message *message = context;
    struct link *link = message->request.link;
    if (!message->triggered && !link->broken && can_leave(message)) {
        message->triggered = true;
        triggers_see_request(link->world->triggers, message);
    }
    if (!can_leave(message)) {
        message_free(message);
        return;
    }
    if (link->process != NULL && part_is_paused(link->process, link->sender)) {
        job_hold(&message->job);
        return;
    }
    message->held_up = message->job.was_held;
    if (link->handler != NULL && link->handler->left != NULL) {
        link->handler->left(link->context);
    }
    if (link->broken) {
        message_free(message);
    } else {
        pipe_push(&link->requests, message,
                  world_now_us(link->world) + pipe_draw_latency_us(&link->requests));
    }
}

static struct link *link_new(struct world *world, int node, const struct link_handler *handler,
                             void *context)
{
    struct link *link = g_new(struct link, 1);
    *link = (struct link){.world = world,
                          .from_node = -1,
                          .node = node,
                          .handler = handler,
                          .context = context,
                          .in_world = {.data = link},
                          .in_process = {.data = link},
                          .references = 1};
    pipe_init(&link->requests, link, DIRECTION_REQUESTS, request_arrives);
    pipe_init(&link->replies, link, DIRECTION_REPLIES, reply_arrives);
    g_queue_push_tail_link(&world->links, &link->in_world);
    return link;
}

struct link *link_open(struct process *process, int node, struct part sender, struct part receiver,
                       const struct link_handler *handler, void *context)
{
    struct link *link = link_new(process->world, node, handler, context);
    link->process = process;
    link->sender = sender;
    link->receiver = receiver;
    g_queue_push_tail_link(&process->links, &link->in_process);
    return link;
}

struct link *link_between(struct world *world, int from_node, int to_node,
                          const struct link_handler *handler, void *context)
{
    struct link *link = link_new(world, to_node, handler, context);
    link->from_node = from_node;
    return link;
}

void link_send(struct link *link, const char *bytes, size_t size, const struct purpose *purpose)
{
    post(message_new(link, bytes, size, purpose), link->process, link->sender, request_leaves);
}

void link_close(struct link *link)
{
    link->handler = NULL;
    link_send(link, NULL, 0, &no_purpose);
    link->references--;
}

void links_mute(struct process *process, int thread)
{
    for (GList *entry = process->links.head; entry != NULL; entry = entry->next) {
        struct link *link = entry->data;
        link->muted |=
            thread == 0 || (link->sender.kind == PART_WORKER && link->sender.thread == thread);
    }
}

int64_t request_answer_by_us(struct request *request)
{
    struct message *message = (struct message *)request;
    struct link *link = request->link;
    message->reply_latency_us = pipe_draw_latency_us(&link->replies);
    return world_now_us(link->world) + (message->watched ? 0 : message->reply_latency_us);
}

void link_answer(struct request *request, const struct answer *answer)
{
    struct message *asked = (struct message *)request;
    struct link *link = request->link;
    if (answer->bytes != NULL && !link->broken) {
        struct message *reply = message_new(link, answer->bytes, answer->size, &no_purpose);
        bool noscript = slice_starts_with((struct slice){answer->bytes, answer->size}, "-NOSCRIPT");
        link->resends[request->purpose.operation] += noscript;
        reply->request.sender = request->sender;
        reply->request.purpose = request->purpose;
        reply->request.sent_us = answer->t_us;
        reply->reply_latency_us = asked->reply_latency_us;
        reply->watched = asked->watched && !noscript;
        reply->command = asked->command;
        reply->granted = answer->granted;
        send_reply(reply);
    }
    message_free(asked);
}

void link_push(struct link *link, const char *bytes, size_t size, int64_t t_us)
{
    struct message *message = message_new(link, bytes, size, &no_purpose);
    message->request.sent_us = t_us;
    send_reply(message);
}

void link_shut(struct link *link)
{
    send_reply(message_new(link, NULL, 0, &no_purpose));
}

int link_node(const struct link *link)
{
    return link->node;
}

void **link_stage_data(struct link *link)
{
    bind_to_stage(link);
    return &link->stage_data;
}

/* An action may free its link, and others, so all are held until the end. */
static void for_links(struct world *world, struct process *process, int node,
                      void (*action)(struct link *link))
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)link_unref);
    const GQueue *links = process != NULL ? &process->links : &world->links;
    for (const GList *entry = links->head; entry != NULL; entry = entry->next) {
        struct link *link = entry->data;
        if (node < 0 || link->node == node || link->from_node == node) {
            link->references++;
            g_ptr_array_add(chosen, link);
        }
    }
    for (guint i = 0; i < chosen->len; i++) {
        action(chosen->pdata[i]);
    }
}

static void drop_everything(struct link *link)
{
    lose_far_end(link);
    empty(&link->replies);
}

static void reset(struct link *link)
{
    bool told = link->broken && link->replies.messages.length == 0;
    drop_everything(link);
    if (!told) {
        reply_arrives(message_new(link, NULL, 0, &no_purpose));
    }
}

static void reset_if_a_clients(struct link *link)
{
    if (link->process != NULL) {
        reset(link);
    }
}

void links_reset(struct world *world, struct process *process, int node)
{
    for_links(world, process, node, reset_if_a_clients);
}

static void heal(struct link *link)
{
    pipe_heal(&link->requests);
    pipe_heal(&link->replies);
}

void links_heal(struct world *world, struct process *process, int node)
{
    for_links(world, process, node, heal);
}

static void shut_if_dead(struct link *link)
{
    if (link->bound && !link->world->nodes[link->node].up) {
        shut_now(link);
    }
}

void links_shut(struct world *world, int node)
{
    for_links(world, NULL, node, shut_if_dead);
}

void network_free(struct world *world)
{
    for_links(world, NULL, -1, drop_everything);
    /* Locks and workers have stopped, so every job that is left is a message. */
    for (int client = 0; client < world->scenario->client_count; client++) {
        jobs_resume(&world->processes[client]);
    }
    for (struct job *job; (job = g_queue_peek_head(&world->jobs)) != NULL;) {
        job_cancel(job);
        message_free(job->context);
    }
    /* Those between servers that the stage has left open. */
    for (GList *entry; (entry = g_queue_pop_head_link(&world->links)) != NULL;) {
        g_free(entry->data);
    }
}
