#include "sim/virtual/connection.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/units.h"

#define READ_SIZE 16384
#define SILENCE_LIMIT_S 60
/* Processor time, so that a busy machine isn't taken for an endless script. */
#define SCRIPT_LIMIT_S 2

struct connection *connection_open(struct peer *peer, int fd)
{
    struct connection *connection = g_new0(struct connection, 1);
    connection->peer = peer;
    connection->fd = fd >= 0 ? fd : server_connect(peer->server, &peer->error);
    connection->out = g_string_new(NULL);
    connection->in = g_string_new(NULL);
    setsockopt(connection->fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    return connection;
}

void connection_close(struct connection *connection)
{
    if (connection->fd >= 0) {
        close(connection->fd);
    }
    g_string_free(connection->out, TRUE);
    g_string_free(connection->in, TRUE);
    g_free(connection);
}

static bool lose(struct connection *connection, const char *cause)
{
    return error_set(&connection->peer->error, ERROR_RUN, "lost the Redis server: %s", cause);
}

void connection_send(struct connection *connection)
{
    GString *out = connection->out;
    for (size_t sent = 0; sent < out->len && connection->peer->error == NULL;) {
        ssize_t size = send(connection->fd, out->str + sent, out->len - sent, MSG_NOSIGNAL);
        if (size >= 0) {
            sent += (size_t)size;
        } else if (errno != EINTR) {
            lose(connection, "it has died");
        }
    }
    g_string_truncate(out, 0);
}

/* One recv(), with its result. */
static ssize_t receive(struct connection *connection, int flags)
{
    GString *in = g_string_erase(connection->in, 0, (gssize)connection->taken);
    size_t kept = in->len;
    connection->taken = 0;
    g_string_set_size(in, kept + MAX(kept, READ_SIZE));
    ssize_t size = TEMP_FAILURE_RETRY(recv(connection->fd, in->str + kept, in->len - kept, flags));
    g_string_truncate(in, kept + (size_t)MAX(size, 0));
    return size;
}

static int64_t server_busy_us(const struct peer *peer)
{
    clockid_t clock = 0;
    struct timespec busy = {0};
    if (clock_getcpuclockid(server_pid(peer->server), &clock) == 0) {
        clock_gettime(clock, &busy);
    }
    return busy.tv_sec * SECOND + busy.tv_nsec / 1000;
}

static bool await_more(struct connection *connection)
{
    struct peer *peer = connection->peer;
    connection_send(connection);
    int64_t busy_before_us = 0;
    for (int silent_s = 0; silent_s < SILENCE_LIMIT_S && peer->error == NULL; silent_s++) {
        ssize_t size = receive(connection, 0);
        if (size >= 0 || errno != EAGAIN) {
            return size > 0 || lose(connection, "it has died");
        }
        if (silent_s == 0) {
            busy_before_us = server_busy_us(peer);
        } else if (server_busy_us(peer) - busy_before_us > SCRIPT_LIMIT_S * SECOND) {
            return error_set(&peer->error, ERROR_INPUT,
                             "a command keeps Redis busy for over %d s: look for an endless loop "
                             "in a script that the lock sends",
                             SCRIPT_LIMIT_S);
        }
    }
    return lose(connection, "it doesn't answer");
}

static struct slice unread(const struct connection *connection)
{
    return (struct slice){connection->in->str + connection->taken,
                          connection->in->len - connection->taken};
}

static struct slice take(struct connection *connection, size_t size)
{
    struct slice taken = {unread(connection).bytes, size};
    connection->taken += size;
    return taken;
}

struct slice connection_read(struct connection *connection)
{
    do {
        struct slice rest = unread(connection);
        ssize_t size = resp_frame(rest.bytes, rest.size);
        if (size > 0) {
            return take(connection, (size_t)size);
        }
        if (size < 0) {
            lose(connection, "it doesn't speak the Redis protocol");
        }
    } while (await_more(connection));
    return slice_of("");
}

struct slice connection_read_line(struct connection *connection)
{
    do {
        struct slice rest = unread(connection);
        const char *end = memchr(rest.bytes, '\n', rest.size);
        if (end != NULL) {
            return take(connection, (size_t)(end - rest.bytes) + 1);
        }
    } while (await_more(connection));
    return slice_of("");
}

struct slice connection_read_bytes(struct connection *connection, size_t size)
{
    while (unread(connection).size < size) {
        if (!await_more(connection)) {
            return slice_of("");
        }
    }
    return take(connection, size);
}

bool connection_has_input(struct connection *connection)
{
    return unread(connection).size > 0 || receive(connection, MSG_DONTWAIT) > 0;
}

struct slice connection_read_available(struct connection *connection)
{
    while (receive(connection, MSG_DONTWAIT) >= READ_SIZE) {
    }
    return take(connection, unread(connection).size);
}

struct slice connection_call_words(struct connection *connection, const char *const *words)
{
    resp_append_words(connection->out, words);
    struct slice reply = connection_read(connection);
    if (slice_starts_with(reply, "-")) {
        error_set(&connection->peer->error, ERROR_RUN, "Redis refused the simulator's %s: %.*s",
                  words[0], (int)reply.size - 3, reply.bytes + 1);
    }
    return reply;
}
