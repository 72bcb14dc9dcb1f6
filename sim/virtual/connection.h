/* A blocking, buffered connection to a real server. The first failure on any of a server's
 * connections is kept, and from then on all of them send nothing and read empty messages. */
#pragma once

#include "sim/servers/resp.h"
#include "sim/servers/server.h"

/* What a server's connections share. */
struct peer {
    struct server *server;
    GError *error;
};

struct connection {
    struct peer *peer;
    int fd;
    GString *out; /* sent by connection_send(), or before the next read */
    GString *in;
    size_t taken; /* of `in` */
};

/* Takes a connected socket, or makes one if `fd` is -1. */
struct connection *connection_open(struct peer *peer, int fd);
void connection_close(struct connection *connection);

void connection_send(struct connection *connection);
/* These results last until the connection's next read. */
struct slice connection_read(struct connection *connection);
struct slice connection_read_line(struct connection *connection);
struct slice connection_read_bytes(struct connection *connection, size_t size);
/* Whatever has come by now, without waiting. */
struct slice connection_read_available(struct connection *connection);
bool connection_has_input(struct connection *connection);

/* One of the simulator's own commands, for which an error reply is a failure. */
#define connection_call(connection, ...)                                                           \
    connection_call_words(connection, (const char *const[]){__VA_ARGS__, NULL})
struct slice connection_call_words(struct connection *connection, const char *const *words);
