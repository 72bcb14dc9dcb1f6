/* A client's connections: non-blocking sockets in one epoll set. It hands what arrives to the core,
 * and gathers what the core sends so that many commands leave in one write.
 *
 * Everything but wl_network_wait runs under the client's mutex. */
#pragma once

#include <sys/epoll.h>

#include "lib/core/core.h"
#include "lib/runtime/hosts.h"
#include "lib/runtime/tls.h"

#define WL_EVENTS_AT_ONCE 32

struct wl_network {
    struct wl_core *core;
    struct wl_tls *tls; /* or NULL */
    int epoll_fd;
    int interrupt_fd; /* an eventfd that ends wl_network_wait */
    bool interrupted;
    bool unsettled; /* wl_network_flush has something to do */
    struct wl_hosts hosts;
    struct wl_socket *sockets;
    uint64_t sockets_opened;
    char arrived[64 * 1024];
};

struct wl_events {
    struct epoll_event list[WL_EVENTS_AT_ONCE];
    int count;
};

/* On failure errno says why, and wl_network_free is still due. */
bool wl_network_init(struct wl_network *network);
/* After the core is freed. */
void wl_network_free(struct wl_network *network);
/* For a forked child: closes its copies of the descriptors, and disturbs nothing of the parent's.
 */
void wl_network_disown(struct wl_network *network);

/* The core's effects. */
struct wl_socket *wl_network_connect(struct wl_network *network, struct wl_link *link,
                                     const struct wl_address *address, int64_t now_us);
void wl_network_send(struct wl_network *network, struct wl_socket *socket, const char *bytes,
                     size_t size);
void wl_network_close(struct wl_network *network, struct wl_socket *socket);

/* Writes what was sent, and tells the core of failures. */
void wl_network_flush(struct wl_network *network, int64_t now_us);

/* Several threads may wait at once; an event that another has dealt with is harmless. */
void wl_network_wait(const struct wl_network *network, int timeout_ms, struct wl_events *events);
/* Returns whether any socket had news. */
bool wl_network_handle(struct wl_network *network, const struct wl_events *events, int64_t now_us);

/* Ends every wait, from now until wl_network_resume. */
void wl_network_interrupt(struct wl_network *network);
void wl_network_resume(struct wl_network *network);
