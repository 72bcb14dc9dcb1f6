#include "sim/live/gate.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

struct gate {
    uv_poll_t poll;
    struct loop *loop;
    int fd;
    int port;
    gate_accepted *accepted;
    void *context;
};

static struct ip numbered_ip(int family, int index)
{
    struct ip ip;
    g_snprintf(ip.text, sizeof ip.text, "127.%d.%d.%d", family, 100 + index / 100,
               100 + index % 100);
    return ip;
}

struct ip ip_of_server(int node)
{
    return numbered_ip(101, node);
}

struct ip ip_of_sentinel(int node)
{
    return numbered_ip(102, node);
}

struct ip ip_of_client(int client)
{
    return numbered_ip(103, client);
}

static struct sockaddr_in address_of(const char *ip, int port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    inet_pton(AF_INET, ip, &address.sin_addr);
    return address;
}

/* Accepted sockets inherit the option from the listening one. */
static int new_socket(void)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0) {
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    return fd;
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct gate *gate = poll->data;
    if (gate->loop->woke != NULL) {
        gate->loop->woke(gate->loop->context);
    }
    struct sockaddr_in peer = {0};
    int fd = accept4(gate->fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    if (fd >= 0 || (errno != EAGAIN && errno != ECONNABORTED)) {
        gate->accepted(gate->context, fd, inet_ntoa(peer.sin_addr));
    }
}

struct gate *gate_open(struct loop *loop, const char *ip, int port, gate_accepted *accepted,
                       void *context, GError **error)
{
    struct sockaddr_in address = address_of(ip, port);
    int fd = new_socket();
    /* A chosen port may have connections of an earlier run in TIME_WAIT. */
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0) {
        error_set(error, ERROR_RUN, "cannot listen on %s:%d: %s", ip, port, g_strerror(errno));
        if (fd >= 0) {
            close(fd);
        }
        return NULL;
    }
    struct gate *gate = g_new(struct gate, 1);
    *gate = (struct gate){.loop = loop,
                          .fd = fd,
                          .port = ntohs(address.sin_port),
                          .accepted = accepted,
                          .context = context};
    uv_poll_init(&loop->uv, &gate->poll, fd);
    gate->poll.data = gate;
    uv_poll_start(&gate->poll, UV_READABLE, on_connection);
    return gate;
}

static void on_closed(uv_handle_t *handle)
{
    g_free(handle->data);
}

void gate_close(struct gate *gate)
{
    if (gate != NULL) {
        uv_close((uv_handle_t *)&gate->poll, on_closed);
        close(gate->fd);
    }
}

int gate_port(const struct gate *gate)
{
    return gate->port;
}

int gate_connect(const char *ip, int port)
{
    struct sockaddr_in address = address_of(ip, port);
    int fd = new_socket();
    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}
