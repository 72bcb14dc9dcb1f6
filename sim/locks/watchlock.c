/* Runs libwatchlock's core in a simulated process. Like the library's runtime, it only moves bytes
 * and wakes threads. Ticks are the watchdog's, so pausing that part stops renewals and timeouts. */
#include <string.h>

#include "sim/locks/lock.h"
#include "sim/locks/watchlock_settings.h"

struct thread {
    struct client *client;
    struct alarm *wake;
    struct wl_call call;
    bool calling;
};

struct client {
    struct host *host;
    struct wl_core *core;
    struct alarm *tick;
    int64_t tick_us;
    struct thread threads[];
};

struct socket {
    struct client *client;
    struct link *link;
    struct wl_link *end;
};

static int64_t now_us(const struct client *client)
{
    return client->host->ops->now_us(client->host);
}

/* After every input. An early tick is harmless, and cheaper than moving the alarm each time. */
static void follow_core(struct client *client)
{
    int64_t wake_us = wl_core_wake_us(client->core);
    if (wake_us < client->tick_us) {
        client->tick_us = wake_us;
        client->host->ops->alarm_set(client->tick, wake_us);
    }
}

static void tick(void *context)
{
    struct client *client = context;
    client->tick_us = FOREVER;
    wl_core_tick(client->core, now_us(client));
    follow_core(client);
}

static void reply_arrived(void *context, const char *bytes, size_t size)
{
    const struct socket *socket = context;
    struct client *client = socket->client;
    wl_core_receive(client->core, now_us(client), socket->end, bytes, size);
    follow_core(client);
}

static void link_closed(void *context)
{
    const struct socket *socket = context;
    struct client *client = socket->client;
    wl_core_closed(client->core, now_us(client), socket->end, "the connection closed");
    follow_core(client);
}

/* A quorum's servers have their number, from 1, for a port. */
static void *open_socket(void *context, struct wl_link *end, const struct wl_address *address)
{
    static const struct link_handler handler = {.reply = reply_arrived, .closed = link_closed};
    struct client *client = context;
    struct host *host = client->host;
    struct part process = {PART_PROCESS, 0};
    int node = host->scenario->redis.topology == TOPOLOGY_QUORUM ? address->port - 1 : NODE_PRIMARY;
    struct socket *socket = g_new(struct socket, 1);
    *socket = (struct socket){.client = client, .end = end};
    socket->link = host->ops->connect(host, node, process, process, &handler, socket);
    return socket;
}

/* An owner is its worker's actor, plus one, above the number of its thread. */
static uint64_t owner_of(const struct call *call)
{
    return (uint64_t)(call->actor + 1) << 32 | (uint32_t)call->thread;
}

static int actor_of(uint64_t owner)
{
    return (int)(owner >> 32) - 1;
}

static int thread_of(uint64_t owner)
{
    return (int)(owner & UINT32_MAX);
}

static void send_command(void *context, void *socket, const char *bytes, size_t size,
                         const struct wl_purpose *purpose)
{
    static const enum operation operations[] = {
        [WL_OP_NONE] = OP_NONE,
        [WL_OP_ACQUIRE] = OP_ACQUIRE,
        [WL_OP_RENEW] = OP_RENEW,
        [WL_OP_RELEASE] = OP_RELEASE,
    };
    const struct client *client = context;
    client->host->ops->send(((struct socket *)socket)->link, bytes, size,
                            &(struct purpose){.operation = operations[purpose->operation],
                                              .first = purpose->first,
                                              .overhead = purpose->overhead,
                                              .actor = actor_of(purpose->owner),
                                              .lock = purpose->tag});
}

static void close_socket(void *context, void *socket)
{
    const struct client *client = context;
    client->host->ops->close(((struct socket *)socket)->link);
    g_free(socket);
}

static void wake_thread(void *context, struct wl_call *call)
{
    const struct client *client = context;
    client->host->ops->alarm_set(((struct thread *)call->context)->wake, 0);
}

static void report_news(struct client *client, enum report_kind kind,
                        const struct wl_notice *notice)
{
    client->host->ops->report(client->host,
                              &(struct report){.kind = kind,
                                               .thread = thread_of(notice->owner),
                                               .lock = notice->tag,
                                               .valid_until_us = notice->hold.valid_until_us,
                                               .started_us = notice->started_us});
}

static void report_loss(void *context, const struct wl_notice *notice)
{
    report_news(context, REPORT_LOST, notice);
}

static void report_renewal(void *context, const struct wl_notice *notice)
{
    report_news(context, REPORT_RENEWED, notice);
}

static enum outcome outcome_of(enum wl_code code)
{
    switch (code) {
    case WL_OK:
        return OUTCOME_OK;
    case WL_BUSY:
    case WL_NOT_HELD:
    case WL_LOST:
        return OUTCOME_REFUSED;
    case WL_CANCELLED:
        return OUTCOME_CANCELLED;
    default:
        return OUTCOME_FAILED;
    }
}

static void answer(struct thread *thread)
{
    const struct wl_call *call = &thread->call;
    struct host *host = thread->client->host;
    thread->calling = false;
    if (call->code == WL_INVALID) {
        host->ops->fail(host, error_new(ERROR_INPUT, "watchlock cannot lock '%s': %s", call->name,
                                        call->cause));
        return;
    }
    enum report_kind kind = call->kind == WL_CALL_ACQUIRE  ? REPORT_ACQUIRED
                            : call->kind == WL_CALL_EXTEND ? REPORT_EXTENDED
                                                           : REPORT_RELEASED;
    host->ops->report(host, &(struct report){.kind = kind,
                                             .thread = thread_of(call->owner),
                                             .lock = call->tag,
                                             .outcome = outcome_of(call->code),
                                             .token = call->hold.token,
                                             .renews = call->hold.renews,
                                             .valid_until_us = call->hold.valid_until_us});
}

static void thread_woke(void *context)
{
    struct thread *thread = context;
    struct client *client = thread->client;
    if (wl_core_claim(client->core, now_us(client), &thread->call)) {
        answer(thread);
    }
    follow_core(client);
}

static void begin(struct client *client, enum wl_call_kind kind, const struct call *call)
{
    struct thread *thread = &client->threads[call->thread - 1];
    const char *key = client->host->scenario->locks[call->lock].key;
    thread->calling = true;
    thread->call = (struct wl_call){.kind = kind,
                                    .owner = owner_of(call),
                                    .name = key,
                                    .name_size = strlen(key),
                                    .wait_us = call->wait_us,
                                    .tag = call->lock,
                                    .context = thread};
    if (wl_core_begin(client->core, now_us(client), &thread->call)) {
        answer(thread);
    }
    follow_core(client);
}

static void acquire(void *state, const struct call *call)
{
    begin(state, WL_CALL_ACQUIRE, call);
}

static void extend(void *state, const struct call *call)
{
    begin(state, WL_CALL_EXTEND, call);
}

static void release(void *state, const struct call *call)
{
    begin(state, WL_CALL_RELEASE, call);
}

static void cancel(void *state, int thread)
{
    struct client *client = state;
    wl_core_cancel(client->core, now_us(client), &client->threads[thread - 1].call);
    follow_core(client);
}

static void worker_died(void *state, int number)
{
    struct client *client = state;
    struct thread *thread = &client->threads[number - 1];
    client->host->ops->alarm_set(thread->wake, FOREVER);
    wl_core_owner_gone(client->core, now_us(client), thread->call.owner,
                       thread->calling ? &thread->call : NULL);
    thread->calling = false;
    follow_core(client);
}

static void stop(void *state)
{
    struct client *client = state;
    const struct host *host = client->host;
    wl_core_free(client->core);
    host->ops->alarm_free(client->tick);
    for (int i = 0; i < host->group->threads; i++) {
        host->ops->alarm_free(client->threads[i].wake);
    }
    g_free(client);
}

static bool make_core(struct client *client, GError **error)
{
    static const struct wl_effects effects = {open_socket, send_command, close_socket,
                                              wake_thread, report_loss,  report_renewal};
    struct host *host = client->host;
    const struct lock_settings *lock = &host->group->lock;
    const struct redis_settings *redis = &host->scenario->redis;
    bool quorum = redis->topology == TOPOLOGY_QUORUM;
    g_autofree struct wl_server_settings *servers = g_new(struct wl_server_settings, redis->nodes);
    for (int node = 0; node < redis->nodes; node++) {
        servers[node] = (struct wl_server_settings){.address = {"redis", node + 1}};
    }
    struct wl_core_settings settings = wl_core_defaults();
    settings.topology = quorum ? WL_TOPOLOGY_QUORUM : WL_TOPOLOGY_PRIMARY;
    settings.servers = servers;
    settings.server_count = quorum ? (size_t)redis->nodes : 1;
    settings.lease_us = lock->lease_us;
    settings.renew_every_us = lock->renew_every_us;
    settings.timeout_us = lock->timeout_us;
    /* Elsewhere no replica can appear, so counting them would only slow the run. */
    settings.replica_acks = redis->topology == TOPOLOGY_REPLICATED ? WL_CORE_ACKS_AUTO : 0;
    const uint64_t id[2] = {rng_next(&host->rng), (uint64_t)host->actor};
    memcpy(settings.id, id, sizeof settings.id);

    char cause[WL_CAUSE_SIZE];
    return watchlock_options_read(lock->options, host->scenario->speed, &settings, error) &&
           (wl_core_new(&settings, &effects, client, &client->core, cause) == WL_OK ||
            error_set(error, ERROR_INPUT, "watchlock refuses these settings: %s", cause));
}

static void *start(struct host *host)
{
    int threads = host->group->threads;
    struct client *client = g_malloc0(sizeof *client + (size_t)threads * sizeof(struct thread));
    client->host = host;
    client->tick_us = FOREVER;
    GError *error = NULL;
    if (!make_core(client, &error)) {
        host->ops->fail(host, error);
        g_free(client);
        return NULL;
    }
    client->tick = host->ops->alarm_new(host, (struct part){PART_WATCHDOG, 0}, tick, client);
    for (int i = 0; i < threads; i++) {
        struct thread *thread = &client->threads[i];
        thread->client = client;
        thread->wake =
            host->ops->alarm_new(host, (struct part){PART_WORKER, i + 1}, thread_woke, thread);
    }
    return client;
}

const struct lock_type watchlock_lock = {
    .start = start,
    .stop = stop,
    .acquire = acquire,
    .extend = extend,
    .release = release,
    .cancel = cancel,
    .worker_died = worker_died,
    .ignores_subscriber_counts = true,
};
