#include "sim/virtual/batch.h"

#include "sim/virtual/topics.h"

/* Redis counts in milliseconds, so no key that a step has set can expire before it settles. */
#define SETTLE_WITHIN_US (MILLISECOND - 1)

struct queued {
    struct step step;
    int64_t t_us;
    uint64_t ticket;
    int64_t clock_us;
    guint first_lock;
    guint lock_count;
};

/* A key that changed under a step that didn't name it. */
struct surprise {
    struct queued queued;
    struct request request;
    int lock;
};

void batch_init(struct batch *batch)
{
    batch->steps = g_array_new(FALSE, FALSE, sizeof(struct queued));
    batch->locks = g_array_new(FALSE, FALSE, sizeof(int));
}

void batch_clear(struct batch *batch)
{
    g_array_unref(batch->steps);
    g_array_unref(batch->locks);
}

static void queue_pttl(struct virtual_node *node, struct connection *connection, int lock)
{
    GString **command = &node->run->pttl_commands[lock];
    if (*command == NULL) {
        *command = g_string_new(NULL);
        resp_append_words(*command,
                          (const char *[]){"PTTL", node->run->scenario->locks[lock].key, NULL});
    }
    g_string_append_len(connection->out, (*command)->str, (gssize)(*command)->len);
}

static struct probe probe_from(struct virtual_node *node, struct slice reply,
                               const struct queued *queued, int lock)
{
    struct probe probe = {.node = node->index,
                          .lock = lock,
                          .request = queued->step.request,
                          .cause = queued->step.cause,
                          .t_us = queued->t_us,
                          .ticket = queued->ticket,
                          .clock_ms = queued->clock_us / MILLISECOND};
    if (!resp_integer(reply, &probe.pttl_ms)) {
        error_set(&node->instance->peer.error, ERROR_RUN, "Redis answered PTTL with '%.*s'",
                  (int)MIN(reply.size, 200), reply.bytes);
    }
    probe.deadline_us = node_reaches_us(node, probe.clock_ms + probe.pttl_ms);
    return probe;
}

/* A key dies only when it is touched, so it is touched a millisecond after its deadline. */
static void watch_expiry(struct virtual_node *node, int lock)
{
    int64_t expires_ms = observer_key(node->run->observer, node->index, lock)->expires_ms;
    int64_t reading_ms = expires_ms != NO_VALUE ? expires_ms + 1 : NO_VALUE;
    if (reading_ms != node->expiries[lock].reading_ms) {
        server_alarm_set(&node->expiries[lock], reading_ms);
    }
}

static bool observe(struct virtual_node *node, const struct probe *probe)
{
    bool acquired = observer_probe(node->run->observer, probe);
    watch_expiry(node, probe->lock);
    if (acquired && node->feeds.length > 0) {
        g_array_append_val(node->new_owners, probe->lock);
    }
    return acquired;
}

static int lock_at(const struct batch *batch, const struct queued *queued, guint i)
{
    return g_array_index(batch->locks, int, queued->first_lock + i);
}

static bool probes(const struct batch *batch, const struct queued *queued, int lock)
{
    for (guint i = 0; i < queued->lock_count; i++) {
        if (lock_at(batch, queued, i) == lock) {
            return true;
        }
    }
    return false;
}

static void hear_notice(struct virtual_node *node, const struct queued *queued,
                        struct slice channel, struct slice rest, GArray **surprises)
{
    struct slice what;
    if (node->role == ROLE_REPLICA || !resp_next(&rest, &what)) {
        return;
    }
    struct observer *observer = node->run->observer;
    size_t skipped = sizeof OBSERVER_CHANNEL_PREFIX - 1;
    int lock =
        observer_lock_of(observer, (struct slice){channel.bytes + skipped, channel.size - skipped});
    if (lock < 0) {
        return;
    }
    if (observer_key(observer, node->index, lock)->notices == 0 &&
        !probes(&node->batch, queued, lock)) {
        const struct request *request = queued->step.request;
        struct surprise surprise = {*queued, request != NULL ? *request : (struct request){0},
                                    lock};
        *surprises = *surprises != NULL ? *surprises : g_array_new(FALSE, FALSE, sizeof surprise);
        g_array_append_val(*surprises, surprise);
    }
    observer_notice(observer, node->index, lock, what);
}

/* The next reply, once the pushed messages before it have been heard as this step's. */
static struct slice read_reply(struct virtual_node *node, struct connection *connection,
                               const struct queued *queued, GArray **surprises)
{
    for (;;) {
        struct slice message = connection_read(connection);
        struct slice rest = message;
        struct slice kind;
        struct slice topic;
        if (!slice_starts_with(message, ">") || !resp_next(&rest, &kind) ||
            !resp_next(&rest, &topic)) {
            return message;
        }
        bool is_notice = slice_starts_with(topic, OBSERVER_CHANNEL_PREFIX);
        if (is_notice && slice_is(kind, "message")) {
            hear_notice(node, queued, topic, rest, surprises);
        }
        if (!is_notice || topics_pass_notices(node->topics)) {
            topics_deliver(node->topics, message, queued->t_us);
        }
    }
}

static void queue_ping(struct virtual_node *node)
{
    g_string_append(node->instance->tap->out, "*1\r\n$4\r\nPING\r\n");
}

static bool reaches_redis(const struct step *step, guint lock_count)
{
    return step->command.size > 0 || lock_count > 0 || step->request == NULL;
}

static void answer(struct virtual_node *node, const struct queued *queued, struct slice reply,
                   bool granted)
{
    struct request *request = queued->step.request;
    if (request != NULL && reply.size == 0 && queued->step.command.size == 0) {
        topics_serve(node->topics, request, queued->t_us);
    } else if (request != NULL) {
        link_answer(request, &(struct answer){reply.size > 0 ? reply.bytes : NULL, reply.size,
                                              queued->t_us, granted});
    }
}

static void settle_step(struct virtual_node *node, const struct queued *queued, GArray **surprises)
{
    struct connection *connection = node->batch.connection;
    struct slice reply = queued->step.reply;
    if (!reaches_redis(&queued->step, queued->lock_count)) {
        answer(node, queued, reply, false);
        return;
    }
    if (node->batch.unread) {
        node->batch.unread = false;
        read_reply(node, connection, queued, surprises);
    }
    if (queued->step.command.size > 0) {
        GString *kept = g_string_truncate(node->run->reply, 0);
        resp_downgrade(kept, read_reply(node, connection, queued, surprises));
        reply = (struct slice){kept->str, kept->len};
    }
    struct probe *seen = node->run->probes;
    for (guint i = 0; i < queued->lock_count; i++) {
        seen[i] = probe_from(node, read_reply(node, connection, queued, surprises), queued,
                             lock_at(&node->batch, queued, i));
    }
    /* Redis doesn't order commands across sockets, so this one is sent only now. */
    if (connection != node->instance->tap) {
        queue_ping(node);
    }
    read_reply(node, node->instance->tap, queued, surprises);
    bool ran = !slice_starts_with(reply, "-NOSCRIPT");
    bool granted = false;
    for (guint i = 0; i < queued->lock_count; i++) {
        seen[i].request = ran ? seen[i].request : NULL;
        granted |= observe(node, &seen[i]);
    }
    answer(node, queued, reply, granted);
}

static struct probe probe_now(struct virtual_node *node, struct queued *queued, int lock)
{
    queued->clock_us = node->instance->clock_us;
    queue_pttl(node, node->instance->admin, lock);
    return probe_from(node, connection_read(node->instance->admin), queued, lock);
}

static void settle(struct virtual_node *node)
{
    struct batch *batch = &node->batch;
    g_autoptr(GArray) surprises = NULL;
    if (batch->unread && batch->connection == node->instance->tap) {
        queue_ping(node);
    }
    for (guint i = 0; i < batch->steps->len; i++) {
        settle_step(node, &g_array_index(batch->steps, struct queued, i), &surprises);
    }
    g_array_set_size(batch->steps, 0);
    g_array_set_size(batch->locks, 0);
    for (guint i = 0; surprises != NULL && i < surprises->len; i++) {
        struct surprise *surprise = &g_array_index(surprises, struct surprise, i);
        struct probe probe = probe_now(node, &surprise->queued, surprise->lock);
        probe.request = probe.request != NULL ? &surprise->request : NULL;
        observe(node, &probe);
        node->surprised = true;
    }
    node_is_well(node);
}

void batches_settle(struct run *run)
{
    if (run->settle_by_us == FOREVER) {
        return;
    }
    run->settle_by_us = FOREVER;
    timer_stop(run->schedule, &run->settle_timer);
    for (int index = 0; index < run->scenario->redis.nodes; index++) {
        if (run->nodes[index].batch.steps->len > 0) {
            settle(&run->nodes[index]);
        }
    }
}

static void queue_commands(struct virtual_node *node, struct queued *queued)
{
    struct batch *batch = &node->batch;
    GString *out = batch->connection->out;
    queued->clock_us = node_clock_us(node);
    batch->unread = true;
    instance_queue_clock(node->instance, batch->connection, queued->clock_us);
    g_string_append_len(out, queued->step.command.bytes, (gssize)queued->step.command.size);
    for (guint i = 0; i < queued->lock_count; i++) {
        queue_pttl(node, batch->connection, lock_at(batch, queued, i));
    }
}

/* Any step may feed the replication stream, or wake a blocked client. */
static bool needs_close_watching(const struct virtual_node *node)
{
    return node->run->scenario->redis.topology == TOPOLOGY_REPLICATED || node->blocked.length > 0 ||
           node->surprised;
}

static void add(struct virtual_node *node, const struct step *step, const int *locks, guint count,
                bool alone)
{
    struct run *run = node->run;
    struct batch *batch = &node->batch;
    if (alone) {
        batches_settle(run);
    }
    /* What a step alone sets off on other connections is written before its second round trip. */
    batch->connection = step->connection != NULL ? step->connection
                        : alone                  ? node->instance->shared
                                                 : node->instance->tap;
    struct queued queued = {.step = *step,
                            .t_us = run->schedule->now_us,
                            .ticket = journal_ticket(world_journal(run->world)),
                            .first_lock = batch->locks->len,
                            .lock_count = node->role == ROLE_REPLICA ? 0 : count};
    g_array_append_vals(batch->locks, locks, queued.lock_count);
    if (reaches_redis(step, queued.lock_count)) {
        queue_commands(node, &queued);
    }
    g_array_append_val(batch->steps, queued);

    int64_t by_us = step->request != NULL ? request_answer_by_us(step->request) : FOREVER;
    by_us = MIN(by_us, queued.t_us + SETTLE_WITHIN_US);
    if (by_us < run->settle_by_us) {
        run->settle_by_us = by_us;
        timer_set(run->schedule, &run->settle_timer, by_us);
    }
    if (alone || by_us == queued.t_us) {
        batches_settle(run);
    }
}

void batch_add(struct virtual_node *node, const struct step *step, const int *locks, guint count)
{
    add(node, step, locks, count, step->connection != NULL || needs_close_watching(node));
}

void batch_tick(struct virtual_node *node)
{
    add(node, &(struct step){0}, NULL, 0, true);
}

void batch_adopt_keys(struct virtual_node *node, enum fault_kind cause)
{
    struct run *run = node->run;
    batch_tick(node);
    for (int lock = 0; lock < run->scenario->lock_count; lock++) {
        struct queued queued = {.step.cause = cause,
                                .t_us = run->schedule->now_us,
                                .ticket = journal_ticket(world_journal(run->world))};
        struct probe probe = probe_now(node, &queued, lock);
        observer_adopt(run->observer, &probe);
        watch_expiry(node, lock);
    }
    /* The probes have expired the keys that were due, which is on record now. */
    instance_quiesce(node->instance);
    connection_read_available(node->instance->tap);
}
