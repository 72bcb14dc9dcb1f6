/* TLS over a non-blocking socket. The server's certificate and name are always verified. */
#pragma once

#include <stddef.h>

#include "lib/watchlock.h"

/* The outcome of one read or write. With no bytes and no failure, it would have blocked. */
struct wl_transfer {
    size_t size;
    bool needs_room;     /* it waits for the socket to become writable, rather than readable */
    const char *failure; /* lasts until this thread's next transfer */
};

#define WL_CLOSED_BY_SERVER "the server closed the connection"

struct wl_tls;         /* one client's certificates and settings */
struct wl_tls_session; /* one connection */

enum wl_code wl_tls_new(const struct wl_options *options, struct wl_tls **out,
                        struct wl_error *error);
void wl_tls_free(struct wl_tls *tls);

/* NULL if out of memory. The first transfers carry out the handshake. */
struct wl_tls_session *wl_tls_start(struct wl_tls *tls, int fd, const char *host);
/* Sends nothing, and leaves the socket open. */
void wl_tls_end(struct wl_tls_session *session);

/* `size` must fit a whole record (16 KiB), so that nothing stays buffered out of epoll's sight. */
struct wl_transfer wl_tls_read(struct wl_tls_session *session, char *bytes, size_t size);
struct wl_transfer wl_tls_write(struct wl_tls_session *session, const char *bytes, size_t size);
