/* The server's half of a proxied connection. It hands commands to the server as their keys come
 * free, pairs the replies with them, and has the keys observed. */
#pragma once

#include "sim/live/live.h"

enum service { SERVICE_REDIS, SERVICE_BUS, SERVICE_SENTINEL, SERVICE_COUNT };

/* Where a connection leads. */
struct route {
    int node;
    enum service service;
    bool raw; /* between servers: its bytes are passed on as they come */
};

/* It connects with the first bytes. Until it has a link, replies go straight to the handler. */
struct back *back_new(struct live *live, struct route route, const struct link_handler *handler,
                      void *context);
/* From now on it is the link's stage data, and lives until the link hangs up. */
void back_attach(struct back *back, struct link *link);

/* One whole command that has come by no link, or any bytes if the route is raw. */
void back_send(struct back *back, const char *bytes, size_t size);
void back_request(struct back *back, struct request *request);
/* Nobody listens any more. What has arrived still runs, and then the back frees itself. */
void back_hang_up(struct back *back);

/* Waits until every command that can run has been answered and observed. */
void backs_settle(struct live *live);
void backs_free(struct live *live);
