/* Listening sockets, and the loopback addresses that tell the parties of a run apart.
 *
 * Servers announce ANNOUNCED_IP and connect from addresses of their own, which says who is calling.
 * Clients can't choose where they connect from, so each is given an address of its own. All
 * of these are equally long, so one can be written over another inside a reply. */
#pragma once

#include "sim/base/error.h"
#include "sim/live/loop.h"

#define PLAIN_IP "127.0.0.1"
#define ANNOUNCED_IP "127.100.100.100"

struct ip {
    char text[sizeof ANNOUNCED_IP];
};

struct ip ip_of_server(int node);
struct ip ip_of_sentinel(int node);
struct ip ip_of_client(int client);

struct gate;

/* Gets a new connection's descriptor and where it comes from; or -1 with errno set. */
typedef void gate_accepted(void *context, int fd, const char *peer_ip);

/* Port 0 takes any free one. */
struct gate *gate_open(struct loop *loop, const char *ip, int port, gate_accepted *accepted,
                       void *context, GError **error);
/* Takes NULL. */
void gate_close(struct gate *gate);
int gate_port(const struct gate *gate);

/* A blocking socket that sends without delay, or -1. */
int gate_connect(const char *ip, int port);
