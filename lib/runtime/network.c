/* A socket goes RESOLVING -> CONNECTING -> OPEN, and from any of them to FAILED. The core may close
 * it at any point, even while it is being read, so closing only marks it and the next flush frees
 * it. Events name a socket by a serial number, which is never used again. */
#include "lib/runtime/network.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "lib/runtime/failure.h"
#include "lib/runtime/system.h"

/* Shorter than the idle limits of common load balancers, which drop a connection in silence. */
#define KEEPALIVE_S 45
#define KEPT_BUFFER_BYTES ((size_t)64 * 1024)

enum { KEY_INTERRUPT, KEY_ANSWERED, KEY_FIRST_SOCKET };

enum socket_state { RESOLVING, CONNECTING, OPEN, FAILED, CLOSED };

struct wl_socket {
    struct wl_socket *next;
    struct wl_link *link;
    struct wl_host *host;
    struct wl_tls_session *session; /* or NULL */
    enum socket_state state;
    int fd;
    uint64_t key;
    unsigned endpoint; /* the host's, modulo their count */
    unsigned attempts;
    bool awaits_room; /* epoll watches for EPOLLOUT */

    char *outgoing;
    size_t sent;
    size_t filled;
    size_t capacity;

    char failure[128];
};

static void fail(struct wl_network *network, struct wl_socket *socket, const char *reason)
{
    if (socket->state < FAILED) {
        snprintf(socket->failure, sizeof socket->failure, "%s", reason);
        socket->state = FAILED;
        network->unsettled = true;
    }
}

static void hang_up(struct wl_network *network, struct wl_socket *socket)
{
    wl_tls_end(socket->session);
    socket->session = NULL;
    if (socket->fd >= 0) {
        /* Closing wouldn't end the watch while a child that is about to exec has a copy. */
        wl_watch(network->epoll_fd, EPOLL_CTL_DEL, socket->fd, 0, 0);
        wl_close_fd(&socket->fd);
    }
}

static int open_fd(const struct wl_endpoint *endpoint)
{
    int fd = socket(endpoint->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && endpoint->any.sa_family != AF_UNIX) {
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
        setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_S}, sizeof(int));
    }
    return fd;
}

static bool dial_endpoint(struct wl_network *network, struct wl_socket *socket,
                          const struct wl_endpoint *endpoint)
{
    socket->state = CONNECTING;
    socket->key = KEY_FIRST_SOCKET + network->sockets_opened++;
    socket->awaits_room = true;
    socket->fd = open_fd(endpoint);
    return socket->fd >= 0 &&
           (connect(socket->fd, &endpoint->any, endpoint->size) == 0 || errno == EINPROGRESS) &&
           wl_watch(network->epoll_fd, EPOLL_CTL_ADD, socket->fd, EPOLLIN | EPOLLOUT, socket->key);
}

/* Tries the host's remaining endpoints, and fails with `reason` if there are none. */
static void dial(struct wl_network *network, struct wl_socket *socket, const char *reason)
{
    const struct wl_host *host = socket->host;
    while (socket->attempts < host->endpoint_count) {
        hang_up(network, socket);
        socket->endpoint = socket->attempts++ == 0 ? host->preferred : socket->endpoint + 1;
        if (dial_endpoint(network, socket,
                          &host->endpoints[socket->endpoint % host->endpoint_count])) {
            return;
        }
        reason = wl_system_reason(errno);
    }
    hang_up(network, socket);
    fail(network, socket, reason);
}

static void finish_connecting(struct wl_network *network, struct wl_socket *socket)
{
    int number = 0;
    getsockopt(socket->fd, SOL_SOCKET, SO_ERROR, &number, &(socklen_t){sizeof number});
    if (number != 0) {
        dial(network, socket, wl_system_reason(number));
        return;
    }
    socket->state = OPEN;
    socket->host->preferred = socket->endpoint;
    if (network->tls != NULL) {
        socket->session = wl_tls_start(network->tls, socket->fd, socket->host->name);
        if (socket->session == NULL) {
            hang_up(network, socket);
            fail(network, socket, "TLS could not be started");
        }
    }
}

struct wl_socket *wl_network_connect(struct wl_network *network, struct wl_link *link,
                                     const struct wl_address *address, int64_t now_us)
{
    struct wl_socket *socket = malloc(sizeof *socket);
    struct wl_host *host = socket != NULL ? wl_hosts_use(&network->hosts, address, now_us) : NULL;
    if (host == NULL) {
        free(socket);
        return NULL;
    }
    *socket = (struct wl_socket){.next = network->sockets, .link = link, .host = host, .fd = -1};
    network->sockets = socket;
    if (!wl_host_is_in_doubt(host, now_us)) {
        dial(network, socket, host->failure);
    }
    return socket;
}

void wl_network_close(struct wl_network *network, struct wl_socket *socket)
{
    if (socket->state == CONNECTING) {
        /* The endpoint is silent, so the next connection starts with another. */
        socket->host->preferred = socket->endpoint + 1;
    }
    hang_up(network, socket);
    socket->state = CLOSED;
    network->unsettled = true;
}

static bool make_room(struct wl_socket *socket, size_t size)
{
    size_t unsent = socket->filled - socket->sent;
    size_t capacity = 2 * (unsent + size) + 4096;
    char *outgoing = malloc(capacity);
    if (outgoing == NULL) {
        return false;
    }
    if (unsent > 0) {
        memcpy(outgoing, socket->outgoing + socket->sent, unsent);
    }
    free(socket->outgoing);
    socket->outgoing = outgoing;
    socket->capacity = capacity;
    socket->filled = unsent;
    socket->sent = 0;
    return true;
}

void wl_network_send(struct wl_network *network, struct wl_socket *socket, const char *bytes,
                     size_t size)
{
    if (size > socket->capacity - socket->filled && !make_room(socket, size)) {
        fail(network, socket, "out of memory");
        return;
    }
    memcpy(socket->outgoing + socket->filled, bytes, size);
    socket->filled += size;
    network->unsettled = true;
}

static struct wl_transfer plain_transfer(ssize_t size, bool writing)
{
    if (size > 0) {
        return (struct wl_transfer){.size = size};
    }
    if (size < 0 && errno == EAGAIN) {
        return (struct wl_transfer){.needs_room = writing};
    }
    return (struct wl_transfer){.failure = size ? wl_system_reason(errno) : WL_CLOSED_BY_SERVER};
}

static struct wl_transfer write_some(struct wl_socket *socket)
{
    const char *bytes = socket->outgoing + socket->sent;
    size_t size = socket->filled - socket->sent;
    return socket->session != NULL
               ? wl_tls_write(socket->session, bytes, size)
               : plain_transfer(send(socket->fd, bytes, size, MSG_NOSIGNAL), true);
}

static void await_room(struct wl_network *network, struct wl_socket *socket, bool wanted)
{
    if (socket->awaits_room != wanted) {
        socket->awaits_room = wanted;
        wl_watch(network->epoll_fd, EPOLL_CTL_MOD, socket->fd, EPOLLIN | (wanted ? EPOLLOUT : 0),
                 socket->key);
    }
}

/* Returns false if nothing could be read. The socket may be closed afterwards. */
static bool receive(struct wl_network *network, struct wl_socket *socket, int64_t now_us)
{
    char *bytes = network->arrived;
    size_t size = sizeof network->arrived;
    struct wl_transfer got = socket->session != NULL
                                 ? wl_tls_read(socket->session, bytes, size)
                                 : plain_transfer(recv(socket->fd, bytes, size, 0), false);
    if (got.failure != NULL) {
        fail(network, socket, got.failure);
    } else if (got.size > 0) {
        socket->host->heard_us = now_us;
        wl_core_receive(network->core, now_us, socket->link, bytes, got.size);
    } else {
        await_room(network, socket, got.needs_room);
    }
    return got.size > 0;
}

/* A server that turns us away says why before it closes, which is worth more than "Broken pipe". */
static void fail_to_write(struct wl_network *network, struct wl_socket *socket, const char *reason,
                          int64_t now_us)
{
    char kept[sizeof socket->failure];
    snprintf(kept, sizeof kept, "%s", reason);
    bool explained = strncmp(kept, "TLS", 3) == 0;
    while (!explained && socket->state == OPEN && receive(network, socket, now_us)) {
    }
    fail(network, socket, kept);
}

static void write_all(struct wl_network *network, struct wl_socket *socket, int64_t now_us)
{
    struct wl_transfer put;
    do {
        put = write_some(socket);
        socket->sent += put.size;
    } while (put.size > 0 && socket->sent < socket->filled);

    if (socket->sent == socket->filled) {
        socket->sent = socket->filled = 0;
        if (socket->capacity > KEPT_BUFFER_BYTES) {
            free(socket->outgoing);
            socket->outgoing = NULL;
            socket->capacity = 0;
        }
    }
    if (put.failure != NULL) {
        fail_to_write(network, socket, put.failure, now_us);
    } else {
        await_room(network, socket, put.needs_room);
    }
}

static void free_closed_sockets(struct wl_network *network)
{
    for (struct wl_socket **place = &network->sockets; *place != NULL;) {
        struct wl_socket *socket = *place;
        if (socket->state == CLOSED) {
            *place = socket->next;
            socket->host->users--;
            free(socket->outgoing);
            free(socket);
        } else {
            place = &socket->next;
        }
    }
}

void wl_network_flush(struct wl_network *network, int64_t now_us)
{
    while (network->unsettled) {
        network->unsettled = false;
        for (struct wl_socket *socket = network->sockets; socket != NULL; socket = socket->next) {
            if (socket->state == OPEN && socket->filled > 0 && !socket->awaits_room) {
                write_all(network, socket, now_us);
            }
            if (socket->state == FAILED) {
                wl_core_closed(network->core, now_us, socket->link, socket->failure);
            }
        }
        free_closed_sockets(network);
    }
}

static void handle_socket(struct wl_network *network, struct wl_socket *socket, uint32_t events,
                          int64_t now_us)
{
    if (socket->state == CONNECTING) {
        finish_connecting(network, socket);
    }
    if (socket->state == OPEN && (events & EPOLLOUT) != 0) {
        await_room(network, socket, false);
    }
    /* With TLS, a read can be waiting for room and a write for bytes to arrive. */
    if (socket->state == OPEN && (events != EPOLLOUT || socket->session != NULL)) {
        receive(network, socket, now_us);
    }
    network->unsettled |= socket->filled > 0;
}

static void handle_answers(struct wl_network *network, int64_t now_us)
{
    wl_hosts_collect(&network->hosts, now_us);
    for (struct wl_socket *socket = network->sockets; socket != NULL; socket = socket->next) {
        if (socket->state == RESOLVING && socket->host->lookup == NULL) {
            dial(network, socket, socket->host->failure);
        }
    }
}

bool wl_network_handle(struct wl_network *network, const struct wl_events *events, int64_t now_us)
{
    bool news = false;
    for (const struct epoll_event *event = events->list; event < events->list + events->count;
         event++) {
        if (event->data.u64 == KEY_ANSWERED) {
            handle_answers(network, now_us);
        }
        struct wl_socket *socket = event->data.u64 >= KEY_FIRST_SOCKET ? network->sockets : NULL;
        while (socket != NULL && socket->key != event->data.u64) {
            socket = socket->next;
        }
        if (socket != NULL) {
            handle_socket(network, socket, event->events, now_us);
            news = true;
        }
    }
    return news;
}

void wl_network_wait(const struct wl_network *network, int timeout_ms, struct wl_events *events)
{
    int count = epoll_wait(network->epoll_fd, events->list, WL_EVENTS_AT_ONCE, timeout_ms);
    events->count = count > 0 ? count : 0;
}

void wl_network_interrupt(struct wl_network *network)
{
    network->interrupted = true;
    eventfd_write(network->interrupt_fd, 1);
}

void wl_network_resume(struct wl_network *network)
{
    if (network->interrupted) {
        network->interrupted = false;
        eventfd_read(network->interrupt_fd, &(eventfd_t){0});
    }
}

static bool add_eventfd(struct wl_network *network, int *fd, uint64_t key)
{
    *fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return *fd >= 0 && wl_watch(network->epoll_fd, EPOLL_CTL_ADD, *fd, EPOLLIN, key);
}

bool wl_network_init(struct wl_network *network)
{
    network->interrupt_fd = network->hosts.answered_fd = -1;
    network->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return network->epoll_fd >= 0 && add_eventfd(network, &network->interrupt_fd, KEY_INTERRUPT) &&
           add_eventfd(network, &network->hosts.answered_fd, KEY_ANSWERED);
}

void wl_network_disown(struct wl_network *network)
{
    for (struct wl_socket *socket = network->sockets; socket != NULL; socket = socket->next) {
        wl_close_fd(&socket->fd);
    }
    wl_close_fd(&network->epoll_fd);
    wl_close_fd(&network->interrupt_fd);
    wl_close_fd(&network->hosts.answered_fd);
}

void wl_network_free(struct wl_network *network)
{
    free_closed_sockets(network);
    wl_network_disown(network);
    wl_hosts_free(&network->hosts);
    wl_tls_free(network->tls);
}
