#include "tests/support/fleet.h"

#include <arpa/inet.h>
#include <hiredis.h>
#include <signal.h>
#include <unistd.h>

#include "sim/servers/server.h"

#define CLUSTER_BUS_OFFSET 10000
#define CLUSTER_SLOTS 16384

struct fleet *fleet_new(void)
{
    struct fleet *fleet = g_new0(struct fleet, 1);
    fleet->strings = g_string_chunk_new(4096);
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    for (struct node *node = fleet->nodes; node < fleet->nodes + fleet->count; node++) {
        server_free(node->server);
        g_strfreev(node->arguments);
        close(node->reservations[0]);
        close(node->reservations[1]);
    }
    g_string_chunk_free(fleet->strings);
    g_free(fleet);
}

const char *fleet_text(struct fleet *fleet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(fleet->strings, text);
}

/* Once bound, it lets a server that sets SO_REUSEADDR listen there, and nobody else have it. */
static int bind_port(int *port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, htons(*port), {htonl(INADDR_LOOPBACK)}, {0}};
    if (bind(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        close(fd);
        return -1;
    }
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    *port = ntohs(address.sin_port);
    return fd;
}

int bind_any_port(int *port)
{
    *port = 0;
    int fd = bind_port(port);
    assert_true(fd >= 0);
    return fd;
}

static void reserve_ports(struct node *node)
{
    for (;;) {
        int bus_port = 0;
        node->reservations[0] = bind_any_port(&bus_port);
        node->port = bus_port - CLUSTER_BUS_OFFSET;
        node->reservations[1] = bind_port(&node->port);
        if (node->reservations[1] >= 0) {
            return;
        }
        close(node->reservations[0]);
    }
}

static void start(struct node *node)
{
    g_autoptr(GError) error = NULL;
    if (!server_start(node->server, (const char *const *)node->arguments, NULL, &error)) {
        fail_msg("%s", error->message);
    }
}

static struct node *add_node(struct fleet *fleet, const char *file_text, const char *options)
{
    assert_true(fleet->count < FLEET_MAX_NODES);
    struct node *node = &fleet->nodes[fleet->count++];
    *node = (struct node){.fleet = fleet, .server = server_new("redis-server", NULL)};
    assert_non_null(node->server);
    reserve_ports(node);

    g_autoptr(GString) line = g_string_new(file_text != NULL ? "./redis.conf " : "");
    g_string_append_printf(line, "--bind 127.0.0.1 --port PORT --repl-diskless-sync-delay 0 %s",
                           options);
    if (file_text != NULL) {
        g_string_replace(line, "--repl-diskless-sync-delay 0", "", 1);
        assert_true(g_file_set_contents(
            fleet_text(fleet, "%s/redis.conf", server_folder(node->server)), file_text, -1, NULL));
    }
    g_string_replace(line, "PORT", fleet_text(fleet, "%d", node->port), 0);
    assert_true(g_shell_parse_argv(line->str, NULL, &node->arguments, NULL));
    start(node);
    return node;
}

struct node *fleet_add(struct fleet *fleet, const char *options)
{
    return add_node(fleet, NULL, options);
}

static void set_url(struct fleet *fleet, const char *scheme, int first, const char *path)
{
    g_autoptr(GString) hosts = g_string_new("");
    for (int i = first; i < fleet->count; i++) {
        g_string_append_printf(hosts, ",127.0.0.1:%d", fleet->nodes[i].port);
    }
    fleet->url = fleet_text(fleet, "%s://%s%s", scheme, hosts->str + 1, path);
}

struct node *fleet_single(struct fleet *fleet)
{
    struct node *node = fleet_add(fleet, "");
    set_url(fleet, "redis", 0, "");
    return node;
}

/* A replica that calls itself connected may still be unknown to WAIT, so this tries WAIT. */
static void await_replicas(struct node *primary, int count)
{
    await(strstr(ask(primary, "INFO replication"),
                 fleet_text(primary->fleet, "slave%d:", count - 1)) != NULL &&
          strstr(ask(primary, "INFO replication"), "state=wait") == NULL);
    ask(primary, "PUBLISH warm up");
    await(ask_number(primary, "WAIT %d 50", count) == count);
}

void fleet_replicated(struct fleet *fleet, int replicas)
{
    struct node *primary = fleet_single(fleet);
    for (int i = 0; i < replicas; i++) {
        fleet_add(fleet, fleet_text(fleet, "--replicaof 127.0.0.1 %d", primary->port));
    }
    await_replicas(primary, replicas);
    ask(primary, "SET warm up");
    for (int i = 1; i <= replicas; i++) {
        await(ask_number(&fleet->nodes[i], "EXISTS warm") == 1);
    }
    ask(primary, "DEL warm");
}

void fleet_quorum(struct fleet *fleet, int count)
{
    for (int i = 0; i < count; i++) {
        fleet_add(fleet, "");
    }
    set_url(fleet, "redis+quorum", 0, "");
}

void fleet_sentinel(struct fleet *fleet, int down_after_ms)
{
    fleet_replicated(fleet, 2);
    const char *file_text = fleet_text(fleet,
                                       "sentinel monitor main 127.0.0.1 %d 2\n"
                                       "sentinel down-after-milliseconds main %d\n"
                                       "sentinel failover-timeout main 2000\n",
                                       fleet->nodes[0].port, down_after_ms);
    for (int i = 0; i < 3; i++) {
        add_node(fleet, file_text, "--sentinel");
    }
    for (struct node *node = &fleet->nodes[3]; node < &fleet->nodes[6]; node++) {
        await(strstr(ask(node, "INFO sentinel"), "slaves=2,sentinels=3") != NULL);
    }
    set_url(fleet, "redis+sentinel", 3, "/main");
}

static void give_slots(struct node *node, int first, int end)
{
    g_autoptr(GString) command = g_string_new("CLUSTER ADDSLOTS");
    for (int slot = first; slot < end; slot++) {
        g_string_append_printf(command, " %d", slot);
    }
    assert_string_equal(ask(node, command->str), "OK");
}

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static void add_cluster_replicas(struct fleet *fleet)
{
    for (int i = 0; i < 3; i++) {
        const char *id = ask(&fleet->nodes[i], "CLUSTER MYID");
        await(strcmp(ask(&fleet->nodes[3 + i], "CLUSTER REPLICATE %s", id), "OK") == 0);
    }
    for (int i = 0; i < 3; i++) {
        await_replicas(&fleet->nodes[i], 1);
    }
    for (int i = 0; i < fleet->count; i++) {
        await(count_in(ask(&fleet->nodes[i], "CLUSTER NODES"), "slave ") == 3);
    }
}

void fleet_cluster(struct fleet *fleet, bool with_replicas, int node_timeout_ms)
{
    const char *options = fleet_text(fleet,
                                     "--cluster-enabled yes --cluster-node-timeout %d "
                                     "--cluster-replica-validity-factor 0",
                                     node_timeout_ms);
    for (int i = 0; i < (with_replicas ? 6 : 3); i++) {
        struct node *node = fleet_add(fleet, options);
        ask(node, "CLUSTER SET-CONFIG-EPOCH %d", i + 1);
        if (i < 3) {
            give_slots(node, i * CLUSTER_SLOTS / 3, (i + 1) * CLUSTER_SLOTS / 3);
        }
        for (int other = 0; other < i; other++) {
            ask(node, "CLUSTER MEET 127.0.0.1 %d", fleet->nodes[other].port);
        }
    }
    if (with_replicas) {
        add_cluster_replicas(fleet);
    }
    for (int i = 0; i < fleet->count; i++) {
        await(strstr(ask(&fleet->nodes[i], "CLUSTER INFO"), "cluster_state:ok") != NULL);
    }
    set_url(fleet, "redis+cluster", 0, "");
}

struct node *fleet_owner(struct fleet *fleet, const char *key)
{
    for (struct node *node = fleet->nodes; node < fleet->nodes + fleet->count; node++) {
        if (server_pid(node->server) != 0 && g_ascii_isdigit(*ask(node, "EXISTS %s", key))) {
            return node;
        }
    }
    return NULL;
}

static void append_reply(GString *text, const redisReply *reply)
{
    if (reply->type == REDIS_REPLY_INTEGER) {
        g_string_append_printf(text, "%lld", reply->integer);
    } else if (reply->str != NULL) {
        g_string_append(text, reply->str);
    }
    for (size_t i = 0; i < reply->elements; i++) {
        g_string_append(text, i > 0 ? " " : "");
        append_reply(text, reply->element[i]);
    }
}

/* A connection for each question, so that none is counted among a client's or outlives a kill. */
static const char *ask_list(struct node *node, const char *format, va_list arguments)
{
    int fd = server_connect(node->server, NULL);
    assert_true(fd >= 0);
    redisContext *connection = redisConnectFd(fd);
    redisReply *reply = redisvCommand(connection, format, arguments);
    g_autoptr(GString) text = g_string_new(reply == NULL ? connection->errstr : "");
    if (reply != NULL) {
        append_reply(text, reply);
        freeReplyObject(reply);
    }
    redisFree(connection);
    return g_string_chunk_insert_const(node->fleet->strings, text->str);
}

const char *ask(struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reply = ask_list(node, format, arguments);
    va_end(arguments);
    return reply;
}

int64_t ask_number(struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reply = ask_list(node, format, arguments);
    va_end(arguments);
    gint64 number = 0;
    if (!g_ascii_string_to_signed(reply, 10, INT64_MIN, INT64_MAX, &number, NULL)) {
        fail_msg("%s was answered with \"%s\"", format, reply);
    }
    return number;
}

int64_t node_statistic(struct node *node, const char *label)
{
    const char *found = strstr(ask(node, "INFO ALL"), label);
    return found != NULL ? g_ascii_strtoll(found + strlen(label), NULL, 10) : 0;
}

void node_kill(struct node *node)
{
    server_kill(node->server);
}

void node_restart(struct node *node)
{
    server_kill(node->server);
    server_wipe(node->server);
    start(node);
}

void node_signal(struct node *node, int number)
{
    assert_int_not_equal(server_pid(node->server), 0);
    kill(server_pid(node->server), number);
}
