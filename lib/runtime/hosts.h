/* Turns the core's addresses into socket addresses without ever blocking. Names are looked up on
 * short-lived threads, and a host that was heard from lately is dialled at its known address
 * meanwhile, so a slow or dead name server doesn't hold up a reconnection.
 *
 * Everything here runs under the client's mutex. */
#pragma once

#include <netinet/in.h>
#include <sys/un.h>

#include "lib/core/core.h"

#define WL_HOST_MAX_ENDPOINTS 8

struct wl_endpoint {
    socklen_t size;
    union {
        struct sockaddr any;
        struct sockaddr_in6 internet;
        struct sockaddr_un local;
    };
};

struct wl_host {
    struct wl_host *next;
    int users;        /* sockets that point here */
    int64_t heard_us; /* when a reply or a lookup last confirmed the endpoints */
    struct wl_endpoint endpoints[WL_HOST_MAX_ENDPOINTS];
    unsigned endpoint_count;
    unsigned preferred; /* moves on when an endpoint fails, and is taken modulo the count */
    struct wl_lookup *lookup;
    const char *failure; /* why there are no endpoints */
    bool literal;        /* a path or a numeric address */
    int port;
    char name[];
};

struct wl_hosts {
    struct wl_host *first;
    int answered_fd; /* an eventfd, readable once a lookup has ended */
};

/* The entry for an address, with one more user; NULL if out of memory. */
struct wl_host *wl_hosts_use(struct wl_hosts *hosts, const struct wl_address *address,
                             int64_t now_us);
/* Whether a new connection should wait for the lookup in progress. */
bool wl_host_is_in_doubt(const struct wl_host *host, int64_t now_us);
/* Takes in the lookups that have ended. */
void wl_hosts_collect(struct wl_hosts *hosts, int64_t now_us);
/* Doesn't wait for lookups: each cleans up after itself. */
void wl_hosts_free(struct wl_hosts *hosts);
