#include "sim/world/pipe.h"

#include "sim/world/fault.h"
#include "sim/world/process.h"

static bool covers_client_link(const struct fault_spec *spec, const struct link *link)
{
    switch (spec->from) {
    case FROM_ALL:
        return true;
    case FROM_RESOURCE:
        return link->node == NODE_RESOURCE;
    case FROM_NODE:
        return link->node == spec->from_node;
    case FROM_PRIMARY:
        return link->node == link->world->primary;
    default:
        return link->node != NODE_RESOURCE;
    }
}

static bool covers_server_link(const struct fault_spec *spec, const struct link *link, int node)
{
    switch (spec->from) {
    case FROM_ALL:
        return true;
    case FROM_CLIENTS:
        return link->process != NULL;
    case FROM_NODE:
        return (link->node == node ? link->from_node : link->node) == spec->from_node;
    default:
        return link->process == NULL;
    }
}

/* What the faults of the moment do to a pipe. */
struct condition {
    bool cut;
    bool writer_paused;
    bool reader_paused;
    int64_t delay_us;
};

static void add_faults(struct condition *condition, const struct pipe *pipe, const GQueue *faults)
{
    const struct link *link = pipe->link;
    for (const GList *entry = faults->head; entry != NULL; entry = entry->next) {
        const struct fault *fault = entry->data;
        const struct fault_spec *spec = fault->spec;
        if (spec->kind == FAULT_PAUSE && fault->process == NULL) {
            bool reads = (fault->node == link->node) == (pipe->direction == DIRECTION_REQUESTS);
            condition->reader_paused |= reads;
            condition->writer_paused |= !reads;
        }
        if ((spec->kind != FAULT_PARTITION && spec->kind != FAULT_DELAY) || fault->one_message ||
            (spec->direction != DIRECTION_BOTH && spec->direction != pipe->direction) ||
            !(fault->process != NULL ? covers_client_link(spec, link)
                                     : covers_server_link(spec, link, fault->node))) {
            continue;
        }
        condition->cut |= spec->kind == FAULT_PARTITION;
        condition->delay_us += spec->kind == FAULT_DELAY ? fault->by_us : 0;
    }
}

static struct condition condition_of(const struct pipe *pipe)
{
    const struct link *link = pipe->link;
    struct condition condition = {0};
    if (link->process != NULL) {
        add_faults(&condition, pipe, &link->process->faults);
    }
    if (link->from_node >= 0) {
        add_faults(&condition, pipe, &link->world->nodes[link->from_node].faults);
    }
    if (link->node >= 0) {
        add_faults(&condition, pipe, &link->world->nodes[link->node].faults);
    }
    return condition;
}

static bool is_blocked(const struct pipe *pipe, const struct message *message)
{
    struct condition condition = condition_of(pipe);
    return condition.cut || condition.reader_paused || (condition.writer_paused && message->unsent);
}

static void count_delayed(struct process *process, int change)
{
    if (process == NULL) {
        return;
    }
    bool had_any = process->delayed_messages > 0;
    process->delayed_messages += change;
    if (had_any != (process->delayed_messages > 0)) {
        struct event event = process_event(process, EVENT_BACKLOG);
        event.value = !had_any;
        journal_add(&process->world->journal, &event);
    }
}

static void await_first(struct pipe *pipe)
{
    const struct message *first = g_queue_peek_head(&pipe->messages);
    timer_set(&pipe->link->world->schedule, &pipe->timer,
              first != NULL ? first->arrives_us : FOREVER);
}

struct message *pipe_pop(struct pipe *pipe)
{
    GList *entry = g_queue_pop_head_link(&pipe->messages);
    if (entry == NULL) {
        return NULL;
    }
    struct message *message = entry->data;
    if (message->delayed) {
        count_delayed(pipe->link->process, -1);
    }
    pipe->stalled = false;
    await_first(pipe);
    return message;
}

static void record_late(const struct pipe *pipe, const struct message *message)
{
    const struct link *link = pipe->link;
    if (link->process == NULL || link->node == NODE_RESOURCE || message->closes) {
        return;
    }
    struct event event = process_event(link->process, EVENT_LATE);
    event.thread = message->request.sender.thread;
    event.actor = message->request.sender.actor;
    event.lock = message->request.purpose.lock;
    event.node = link->node;
    event.since_us = message->request.sent_us;
    event.detail = pipe->direction == DIRECTION_REPLIES;
    journal_add(&link->world->journal, &event);
}

static void first_due(void *context)
{
    struct pipe *pipe = context;
    if (is_blocked(pipe, g_queue_peek_head(&pipe->messages))) {
        pipe->stalled = true;
        return;
    }
    struct message *message = pipe_pop(pipe);
    if (message->held_up) {
        record_late(pipe, message);
    }
    pipe->arrive(message);
}

void pipe_init(struct pipe *pipe, struct link *link, enum direction direction,
               void (*arrive)(void *message))
{
    *pipe = (struct pipe){.link = link,
                          .direction = direction,
                          .timer = {.fire = first_due, .context = pipe},
                          .arrive = arrive};
}

int64_t pipe_draw_latency_us(const struct pipe *pipe)
{
    struct world *world = pipe->link->world;
    struct process *process = pipe->link->process;
    return process != NULL ? rng_draw(&process->latency_rng, world->scenario->latency_us)
                           : rng_draw(&world->lag_rng, world->scenario->redis.replication_lag_us);
}

void pipe_push(struct pipe *pipe, struct message *message, int64_t arrives_us)
{
    struct condition condition = condition_of(pipe);
    const struct message *last = g_queue_peek_tail(&pipe->messages);
    int64_t delay_us = condition.delay_us + message->extra_us;
    message->arrives_us = arrives_us + delay_us;
    message->unsent = condition.writer_paused;
    message->delayed = delay_us > 0;
    if (last != NULL && last->arrives_us > message->arrives_us) {
        message->arrives_us = last->arrives_us;
        message->delayed |= last->delayed;
    }
    message->held_up |= message->delayed;
    if (message->delayed) {
        count_delayed(pipe->link->process, 1);
    }
    message->in_pipe.data = message;
    g_queue_push_tail_link(&pipe->messages, &message->in_pipe);
    if (last == NULL) {
        await_first(pipe);
    }
}

/* Each pipe draws its own latency, so an old connection's bytes may come after a newer one's. */
void pipe_heal(struct pipe *pipe)
{
    if (!pipe->stalled || is_blocked(pipe, g_queue_peek_head(&pipe->messages))) {
        return;
    }
    pipe->stalled = false;
    int64_t arrives_us = world_now_us(pipe->link->world) + pipe_draw_latency_us(pipe);
    for (GList *entry = pipe->messages.head; entry != NULL; entry = entry->next) {
        struct message *message = entry->data;
        message->held_up = true;
        message->arrives_us = MAX(message->arrives_us, arrives_us);
    }
    await_first(pipe);
}
