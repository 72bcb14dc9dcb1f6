#include "sim/virtual/instance.h"

#include <string.h>

#include "sim/servers/observer.h"
#include "sim/servers/preload.h"

/* A server has been up for a day when a run starts, so no lock takes it for freshly restarted. */
#define FIRST_START_US (WORLD_EPOCH_US - 24 * HOUR)
#define NEVER_S "2000000000"

/* Whatever the server would do on a real timer is turned off, since no seed could replay it. */
static const char fixed_arguments[] =
    "--user default on nopass ~* &* +@all -@admin -@dangerous +info +role +debug|sleep "
    "--user simulator on nopass ~* &* +@all "
    "--client-output-buffer-limit pubsub 0 0 0 --client-output-buffer-limit replica 0 0 0 "
    "--slowlog-log-slower-than -1 --jemalloc-bg-thread no --activerehashing no --loglevel warning "
    "--appendfsync no --auto-aof-rewrite-percentage 0 "
    "--repl-diskless-sync no --repl-timeout " NEVER_S " --repl-ping-replica-period " NEVER_S;

static char **arguments_for(const struct redis_settings *settings,
                            const struct server_version *version)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **pair = settings->config; pair != NULL && *pair != NULL; pair += 2) {
        g_autofree char *option = g_strconcat("--", pair[0], NULL);
        g_strv_builder_add_many(words, option, pair[1], NULL);
    }
    g_auto(GStrv) fixed = g_strsplit(fixed_arguments, " ", 0);
    g_strv_builder_addv(words, (const char **)fixed);
    g_autofree char *notifications = g_strconcat(
        OBSERVER_NOTIFICATIONS, settings_value(settings, "notify-keyspace-events", ""), NULL);
    g_strv_builder_add_many(words, "--notify-keyspace-events", notifications, "--appendonly",
                            settings->aof ? "yes" : "no", NULL);
    if (settings->topology == TOPOLOGY_REPLICATED) {
        /* A snapshot on disk is noticed on a timer: the primary's at `hz`, Valkey's replica's only
         * once a second. */
        g_strv_builder_add_many(words, "--hz", "500", "--repl-diskless-load", "swapdb", NULL);
    }
    if (version->major >= 7) {
        g_strv_builder_add_many(words, "--enable-debug-command", "yes", "--latency-tracking", "no",
                                NULL);
    }
    return g_strv_builder_end(words);
}

struct instance *instance_new(const char *program, int number, GError **error)
{
    struct server *server = server_new(program, error);
    if (server == NULL) {
        return NULL;
    }
    struct instance *instance = g_new0(struct instance, 1);
    instance->peer.server = server;
    instance->number = number;
    instance->watched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return instance;
}

bool instance_runs(const struct instance *instance)
{
    return instance->shared != NULL;
}

void instance_kill(struct instance *instance, bool keeps_data)
{
    server_kill(instance->peer.server);
    g_clear_pointer(&instance->shared, connection_close);
    g_clear_pointer(&instance->tap, connection_close);
    g_clear_pointer(&instance->admin, connection_close);
    g_hash_table_remove_all(instance->watched);
    if (!keeps_data) {
        server_wipe(instance->peer.server);
    }
    instance->spoiled = true;
}

void instance_free(struct instance *instance)
{
    instance_kill(instance, false);
    server_free(instance->peer.server);
    g_clear_error(&instance->peer.error);
    g_strfreev(instance->arguments);
    g_hash_table_unref(instance->watched);
    g_free(instance);
}

struct connection *instance_connect_admin(struct instance *instance)
{
    struct connection *connection = connection_open(&instance->peer, -1);
    connection_call(connection, "AUTH", "simulator", "-");
    return connection;
}

void instance_queue_clock(struct instance *instance, struct connection *connection,
                          int64_t clock_us)
{
    instance->clock_us = clock_us;
    /* Redis truncates to microseconds, hence the half at the end. */
    char command[] = "*3\r\n$5\r\nDEBUG\r\n$5\r\nSLEEP\r\n$18\r\n0000000000.0000005\r\n";
    for (char *digit = command + sizeof command - 5; clock_us > 0; digit--) {
        if (*digit != '.') {
            *digit = (char)('0' + clock_us % 10);
            clock_us /= 10;
        }
    }
    g_string_append_len(connection->out, command, sizeof command - 1);
}

static void set_clock(struct instance *instance, int64_t clock_us)
{
    instance_queue_clock(instance, instance->admin, clock_us);
    connection_read(instance->admin);
}

/* Redis reads every ready socket in one turn of its loop, and writes before the next. */
void instance_quiesce(struct instance *instance)
{
    connection_call(instance->admin, "PING");
    connection_call(instance->admin, "PING");
}

int64_t instance_info(struct instance *instance, const char *section, const char *name)
{
    struct slice info = connection_call(instance->admin, "INFO", section);
    g_autofree char *label = g_strconcat("\n", name, ":", NULL);
    const char *line = g_strstr_len(info.bytes, (gssize)info.size, label);
    return line != NULL ? g_ascii_strtoll(line + strlen(label), NULL, 10) : -1;
}

void instance_start(struct instance *instance, int64_t clock_us)
{
    struct peer *peer = &instance->peer;
    instance->clock_us = clock_us;
    g_autofree char *clock = g_strdup_printf(CLOCK_START_VARIABLE "=%" G_GINT64_FORMAT " %d",
                                             clock_us, instance->starts++ << 8 | instance->number);
    if (peer->error == NULL && preload_link(peer->server, &peer->error)) {
        server_start(peer->server, (const char *const *)instance->arguments,
                     (const char *[]){PRELOAD_ENVIRONMENT, clock, NULL}, &peer->error);
    }
    instance->shared = connection_open(peer, -1);
    instance->tap = connection_open(peer, -1);
    instance->admin = instance_connect_admin(instance);
    connection_call(instance->admin, "DEBUG", "SET-ACTIVE-EXPIRE", "0");
    connection_call(instance->shared, "PING");
    connection_call(instance->tap, "HELLO", "3");
}

void instance_watch(struct instance *instance, const struct scenario *scenario)
{
    int unconfirmed = 0;
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        const char *key = scenario->locks[lock].key;
        if (g_hash_table_add(instance->watched, g_strdup(key))) {
            g_autofree char *channel = g_strconcat(OBSERVER_CHANNEL_PREFIX, key, NULL);
            resp_append_words(instance->tap->out, (const char *[]){"SUBSCRIBE", channel, NULL});
            unconfirmed++;
        }
    }
    while (unconfirmed-- > 0) {
        connection_read(instance->tap);
    }
}

static bool proof_has_left(struct instance *instance, int64_t passed_us, const char *pttl)
{
    set_clock(instance, FIRST_START_US + passed_us);
    return slice_is(connection_call(instance->admin, "PTTL", "proof"), pttl);
}

/* Its time is read first: without the library, setting the clock would sleep for 60 years. */
static bool follows_the_clock(struct instance *instance)
{
    if (instance_info(instance, "server", "server_time_usec") != FIRST_START_US) {
        return false;
    }
    connection_call(instance->admin, "SET", "proof", "", "PX", "3600000");
    return proof_has_left(instance, 999, ":3600000\r\n") &&
           proof_has_left(instance, HOUR + 999, ":0\r\n") &&
           proof_has_left(instance, HOUR + MILLISECOND, ":-2\r\n");
}

static void start_afresh(struct instance *instance, const struct server_version *version)
{
    instance_kill(instance, false);
    g_clear_error(&instance->peer.error);
    instance->starts = 0;
    instance_start(instance, FIRST_START_US);
    if (!follows_the_clock(instance)) {
        error_set(&instance->peer.error, ERROR_RUN,
                  "cannot run %s in virtual time: it doesn't follow the preloaded clock. A static "
                  "build can't, nor one that keeps time by the processor's counter. Name another "
                  "with --redis-server, or use --engine live",
                  version->text);
    }
    instance->spoiled = false;
}

static void clear(struct instance *instance)
{
    connection_call(instance->admin, "REPLICAOF", "NO", "ONE");
    connection_call(instance->admin, "FLUSHALL", "SYNC");
    connection_call(instance->admin, "SCRIPT", "FLUSH", "SYNC");
}

void instance_prepare(struct instance *instance, const struct redis_settings *settings,
                      const struct server_version *version)
{
    char **arguments = arguments_for(settings, version);
    bool fits = instance_runs(instance) && !instance->spoiled && instance->peer.error == NULL &&
                g_strv_equal((const char *const *)arguments, (const char **)instance->arguments);
    g_strfreev(instance->arguments);
    instance->arguments = arguments;
    if (fits) {
        clear(instance);
    } else {
        start_afresh(instance, version);
    }
    /* An append-only file would bring an earlier run's scripts back. */
    instance->spoiled |= settings->aof;
    set_clock(instance, WORLD_EPOCH_US);
}
