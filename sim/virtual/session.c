#include "sim/virtual/session.h"

#include "sim/servers/commands.h"
#include "sim/virtual/batch.h"
#include "sim/virtual/feed.h"
#include "sim/virtual/topics.h"

struct session {
    struct virtual_node *node;
    struct connection *own;
    GArray *locks; /* those that the command names, or the transaction */
    bool in_transaction;
    bool subscribed_once;
    struct request *blocked;
    GQueue backlog; /* behind the blocked command */
    GList in_blocked;
    struct server_alarm timeout;
};

static void add_lock(struct session *session, int lock)
{
    for (guint i = 0; i < session->locks->len; i++) {
        if (g_array_index(session->locks, int, i) == lock) {
            return;
        }
    }
    g_array_append_val(session->locks, lock);
}

static void note_locks(struct session *session, const struct request *request, bool script)
{
    struct slice rest = {request->bytes, request->size};
    struct slice word;
    resp_next(&rest, &word);
    while (resp_next(&rest, &word)) {
        int lock = observer_lock_of(session->node->run->observer, word);
        if (lock >= 0) {
            add_lock(session, lock);
        }
    }
    if (script && session->locks->len == 0 && request->purpose.lock >= 0) {
        add_lock(session, request->purpose.lock);
    }
}

/* Inside a transaction nothing has run yet, so its locks are probed after EXEC. */
static void add_step(struct session *session, const struct step *step)
{
    guint count = session->in_transaction ? 0 : session->locks->len;
    batch_add(session->node, step, (const int *)(void *)session->locks->data, count);
    g_array_remove_range(session->locks, 0, count);
}

static void reply_with(struct session *session, struct request *request, const char *reply)
{
    batch_add(session->node, &(struct step){.request = request, .reply = slice_of(reply)}, NULL, 0);
}

static void connect_own(struct session *session)
{
    if (session->own == NULL) {
        session->own = connection_open(&session->node->instance->peer, -1);
        instance_quiesce(session->node->instance);
    }
}

/* With nothing of the simulator's around it, which would be queued or would wait with it. */
static void send_bare(struct session *session, const struct request *request)
{
    batch_tick(session->node);
    connect_own(session);
    g_string_append_len(session->own->out, request->bytes, (gssize)request->size);
    connection_send(session->own);
}

static void take_reply(struct session *session, struct request *request)
{
    struct slice reply = connection_read(session->own);
    if (reply.size == 0) {
        link_answer(request, &(struct answer){0});
        return;
    }
    add_step(session, &(struct step){.request = request, .reply = reply});
    batch_tick(session->node);
}

static void block(struct session *session, struct request *request, int64_t timeout_ms)
{
    struct virtual_node *node = session->node;
    send_bare(session, request);
    instance_quiesce(node->instance);
    session->blocked = request;
    g_queue_push_tail_link(&node->blocked, &session->in_blocked);
    server_alarm_set(&session->timeout, timeout_ms > 0
                                            ? node_clock_us(node) / MILLISECOND + timeout_ms + 1
                                            : NO_VALUE);
}

static struct request *unblock(struct session *session)
{
    g_queue_unlink(&session->node->blocked, &session->in_blocked);
    server_alarm_set(&session->timeout, NO_VALUE);
    return g_steal_pointer(&session->blocked);
}

static void subscribe(struct session *session, struct request *request)
{
    struct virtual_node *node = session->node;
    session->subscribed_once = true;
    if (topics_cover(node->topics, request)) {
        batch_add(node, &(struct step){.request = request}, NULL, 0);
    } else {
        batches_settle(node->run);
        topics_serve(node->topics, request, node->run->schedule->now_us);
    }
}

static bool is_subscribed(const struct session *session, const struct link *link)
{
    if (session->subscribed_once) {
        batches_settle(session->node->run);
    }
    return session->subscribed_once && topics_include(session->node->topics, link);
}

static void serve_subscriber(struct session *session, struct request *request)
{
    struct slice rest = {request->bytes, request->size};
    struct slice name = {0};
    resp_next(&rest, &name);
    reply_with(session, request,
               slice_is(name, "PING") ? "*2\r\n$4\r\npong\r\n$0\r\n\r\n"
                                      : "-ERR only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING are "
                                        "allowed in this context\r\n");
}

static void run_on_redis(struct session *session, struct request *request, struct command command)
{
    note_locks(session, request, command.treatment == TREAT_SCRIPT);
    if (session->in_transaction || command.treatment == TREAT_MULTI) {
        session->in_transaction = command.treatment != TREAT_EXEC;
        send_bare(session, request);
        take_reply(session, request);
    } else if (command.treatment == TREAT_BLOCKING) {
        block(session, request, command.timeout_ms);
    } else {
        if (command.treatment == TREAT_WATCH ||
            session->node->run->scenario->redis.topology == TOPOLOGY_REPLICATED) {
            connect_own(session);
        }
        struct connection *connection = session->own;
        if (connection == NULL && command.treatment != TREAT_SIMPLE &&
            command.treatment != TREAT_SCRIPT) {
            connection = session->node->instance->shared;
        }
        add_step(session, &(struct step){.request = request,
                                         .command = {request->bytes, request->size},
                                         .connection = connection});
    }
}

static void serve(struct session *session, struct request *request)
{
    struct command command = command_classify((struct slice){request->bytes, request->size});
    bool subscription = command.treatment == TREAT_SUBSCRIPTION;
    if (command.treatment == TREAT_REFUSE || (subscription && session->in_transaction)) {
        reply_with(session, request, "-NOPERM this command is not open to a lock under test\r\n");
    } else if (subscription) {
        subscribe(session, request);
    } else if (is_subscribed(session, request->link)) {
        serve_subscriber(session, request);
    } else {
        run_on_redis(session, request, command);
    }
}

static struct session *first_woken(const struct virtual_node *node)
{
    for (const GList *entry = node->blocked.head; entry != NULL; entry = entry->next) {
        struct session *session = entry->data;
        if (connection_has_input(session->own)) {
            return session;
        }
    }
    return NULL;
}

void sessions_catch_up(struct virtual_node *node)
{
    feeds_read(node);
    for (struct session *session; (session = first_woken(node)) != NULL;) {
        take_reply(session, unblock(session));
        while (session->blocked == NULL && session->backlog.length > 0) {
            serve(session, g_queue_pop_head(&session->backlog));
        }
        feeds_read(node);
    }
}

static void time_out(void *context)
{
    struct session *session = context;
    struct virtual_node *node = session->node;
    /* In case Redis has rounded the timeout further up. */
    server_alarm_set(&session->timeout, node_clock_us(node) / MILLISECOND + 1);
    batch_tick(node);
    sessions_catch_up(node);
}

void sessions_follow_clock(struct virtual_node *node)
{
    for (GList *entry = node->blocked.head; entry != NULL; entry = entry->next) {
        struct session *session = entry->data;
        server_alarm_set(&session->timeout, session->timeout.reading_ms);
    }
}

static struct session *session_new(struct virtual_node *node)
{
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .node = node,
        .locks = g_array_new(FALSE, FALSE, sizeof(int)),
        .in_blocked = {.data = session},
        .timeout = {{.fire = time_out, .context = session}, node, NO_VALUE},
    };
    return session;
}

void session_request(struct virtual_node *node, struct request *request)
{
    void **data = link_stage_data(request->link);
    struct session *session = *data != NULL ? *data : (*data = session_new(node));
    if (session->blocked != NULL) {
        g_queue_push_tail(&session->backlog, request);
    } else {
        serve(session, request);
        sessions_catch_up(node);
    }
}

void session_hang_up(struct virtual_node *node, struct link *link)
{
    struct session *session = *link_stage_data(link);
    batches_settle(node->run);
    topics_leave(node->topics, link);
    bool was_blocked = session->blocked != NULL;
    if (was_blocked) {
        g_queue_push_head(&session->backlog, unblock(session));
    }
    while (session->backlog.length > 0) {
        link_answer(g_queue_pop_head(&session->backlog), &(struct answer){0});
    }
    g_clear_pointer(&session->own, connection_close);
    if (was_blocked) {
        /* Or Redis might still hand it what the next command pushes. */
        instance_quiesce(node->instance);
    }
    g_array_unref(session->locks);
    g_free(session);
}
