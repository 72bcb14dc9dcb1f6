#include "sim/virtual/replica.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sim/virtual/batch.h"
#include "sim/virtual/feed.h"

#define PATIENCE_S 30

struct replica {
    struct virtual_node *node;
    struct link *link;
    struct connection *stream; /* on which the server takes the simulator for its primary */
    bool awaits_snapshot;      /* on the stream */
    bool in_step;              /* this link has brought its snapshot */
    int64_t as_of_us;          /* when its data was the primary's; -1 if it has none */
    int64_t offset;
    struct timer each_second;
};

static const struct purpose overhead = {.overhead = true, .actor = -1, .lock = -1};

static void send_words(struct replica *replica, const char *const *words)
{
    g_autoptr(GString) command = g_string_new(NULL);
    resp_append_words(command, words);
    link_send(replica->link, command->str, command->len, &overhead);
}

static void acknowledge(struct replica *replica)
{
    char offset[24];
    g_snprintf(offset, sizeof offset, "%" G_GINT64_FORMAT, replica->offset);
    send_words(replica, (const char *[]){"REPLCONF", "ACK", offset, NULL});
}

/* Redis replicates over TCP only. The port is open just until the server has connected. */
static int await_server(struct instance *instance)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_S},
               sizeof(struct timeval));
    int fd = -1;
    if (bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        char port[8];
        g_snprintf(port, sizeof port, "%d", ntohs(address.sin_port));
        connection_call(instance->admin, "REPLICAOF", "NO", "ONE");
        connection_call(instance->admin, "REPLICAOF", "127.0.0.1", port);
        fd = instance->peer.error == NULL
                 ? (int)TEMP_FAILURE_RETRY(accept4(listener, NULL, NULL, SOCK_CLOEXEC))
                 : -1;
    }
    if (fd < 0) {
        error_set(&instance->peer.error, ERROR_RUN, "cannot connect a replica on loopback: %s",
                  g_strerror(errno));
    }
    close(listener);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

/* Leaves the server a replica that waits for the answer to its PSYNC. */
static void connect_stream(struct replica *replica)
{
    struct instance *instance = replica->node->instance;
    struct connection *stream = connection_open(&instance->peer, await_server(instance));
    g_clear_pointer(&replica->stream, connection_close);
    replica->stream = stream;
    replica->awaits_snapshot = true;
    for (;;) {
        struct slice request = connection_read(stream);
        struct slice name;
        if (!resp_next(&request, &name) || slice_is(name, "PSYNC")) {
            return;
        }
        g_string_append(stream->out, slice_is(name, "PING") ? "+PONG\r\n" : "+OK\r\n");
        connection_send(stream);
    }
}

static bool has_applied(struct instance *instance, const struct chunk *chunk)
{
    if (instance_info(instance, "replication", "slave_repl_offset") < chunk->offset) {
        return false;
    }
    /* After a snapshot it rewrites its append-only file, and a crash must find that done. */
    return !chunk->snapshot ||
           (instance_info(instance, "replication", "master_last_io_seconds_ago") >= 0 &&
            instance_info(instance, "persistence", "aof_rewrite_in_progress") == 0 &&
            instance_info(instance, "persistence", "aof_rewrite_scheduled") == 0);
}

static void feed_server(struct replica *replica, const struct chunk *chunk, struct slice bytes)
{
    struct instance *instance = replica->node->instance;
    g_string_append_len(replica->stream->out, bytes.bytes, (gssize)bytes.size);
    connection_send(replica->stream);
    int64_t deadline_us = g_get_monotonic_time() + PATIENCE_S * SECOND;
    for (int tries = 0; instance->peer.error == NULL && !has_applied(instance, chunk); tries++) {
        if (g_get_monotonic_time() > deadline_us) {
            error_set(&instance->peer.error, ERROR_RUN, "a replica doesn't apply its stream");
        }
        g_usleep(tries > 2 ? 200 : 0);
    }
    /* Its own acknowledgements come on a real timer. */
    connection_read_available(replica->stream);
}

static void apply(void *context, const char *bytes, size_t size)
{
    struct replica *replica = context;
    struct virtual_node *node = replica->node;
    struct chunk chunk;
    if (!node_is_well(node) || size < sizeof chunk) {
        return;
    }
    memcpy(&chunk, bytes, sizeof chunk);
    struct slice rest = {bytes + sizeof chunk, size - sizeof chunk};
    for (guint i = 0; i < chunk.owner_count; i++) {
        struct chunk_owner owner;
        memcpy(&owner, rest.bytes, sizeof owner);
        observer_key(node->run->observer, node->index, owner.lock)->owner = owner.owner;
        rest = (struct slice){rest.bytes + sizeof owner, rest.size - sizeof owner};
    }
    batch_tick(node);
    feed_server(replica, &chunk, rest);
    replica->offset = chunk.offset;
    replica->as_of_us = chunk.sent_us;
    replica->in_step = true;
    replica->awaits_snapshot = false;
    if (chunk.snapshot || memmem(rest.bytes, rest.size, "GETACK", strlen("GETACK")) != NULL) {
        acknowledge(replica);
    }
    /* Its subscribers hear what the stream has published. */
    batch_tick(node);
}

static void disconnect(void *context)
{
    struct replica *replica = context;
    g_clear_pointer(&replica->link, link_close);
    replica->in_step = false;
}

static void connect_link(struct replica *replica)
{
    static const struct link_handler handler = {.reply = apply, .closed = disconnect};
    struct virtual_node *node = replica->node;
    struct world *world = node->run->world;
    if (!replica->awaits_snapshot) {
        connect_stream(replica);
    }
    replica->link = link_between(world, node->index, world_primary(world), &handler, replica);
    node_is_well(node);
}

static void wait_a_second(struct replica *replica)
{
    struct schedule *schedule = replica->node->run->schedule;
    timer_set(schedule, &replica->each_second, schedule->now_us + SECOND);
}

void replica_follow(struct replica *replica)
{
    disconnect(replica);
    connect_link(replica);
    send_words(replica, (const char *[]){"PSYNC", "?", "-1", NULL});
    wait_a_second(replica);
}

static void second_passes(void *context)
{
    struct replica *replica = context;
    wait_a_second(replica);
    if (replica->link == NULL) {
        replica_follow(replica);
    } else if (replica->in_step) {
        acknowledge(replica);
    }
}

void replica_start(struct replica *replica)
{
    struct run *run = replica->node->run;
    connect_link(replica);
    g_autoptr(GString) snapshot = feed_open(&run->nodes[world_primary(run->world)], replica->link);
    apply(replica, snapshot->str, snapshot->len);
    wait_a_second(replica);
}

void replica_stop(struct replica *replica, bool keeps_data)
{
    disconnect(replica);
    timer_stop(replica->node->run->schedule, &replica->each_second);
    g_clear_pointer(&replica->stream, connection_close);
    replica->awaits_snapshot = false;
    replica->as_of_us = keeps_data ? replica->as_of_us : -1;
}

void replica_promote(struct replica *replica)
{
    connection_call(replica->node->instance->admin, "REPLICAOF", "NO", "ONE");
    replica_stop(replica, true);
}

bool replica_is_ahead(const struct replica *replica, const struct replica *other)
{
    return replica->as_of_us != other->as_of_us ? replica->as_of_us > other->as_of_us
                                                : replica->offset > other->offset;
}

struct replica *replica_new(struct virtual_node *node)
{
    struct replica *replica = g_new(struct replica, 1);
    *replica = (struct replica){
        .node = node, .as_of_us = -1, .each_second = {.fire = second_passes, .context = replica}};
    return replica;
}
