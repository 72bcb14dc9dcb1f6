/* The table of hosts, and the threads that look their names up. */
#include "lib/runtime/hosts.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "lib/runtime/system.h"

/* After a longer silence, the address may have passed to some other server. */
#define TRUST_US (INT64_C(60) * 1000000)
#define FORGET_US (INT64_C(3600) * 1000000)

/* Shared by a host and a thread that may outlive the client; the last to let go frees it. */
struct wl_lookup {
    atomic_int holders;
    atomic_bool ended;
    int answered_fd;
    int status;
    struct addrinfo *answer;
    int port;
    char name[];
};

static int resolve(const char *name, int port, int flags, struct addrinfo **answer)
{
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | flags};
    return getaddrinfo(name, service, &hints, answer);
}

static void take_answer(struct wl_host *host, const struct addrinfo *answer)
{
    host->endpoint_count = 0;
    for (; answer && host->endpoint_count < WL_HOST_MAX_ENDPOINTS; answer = answer->ai_next) {
        struct wl_endpoint *endpoint = &host->endpoints[host->endpoint_count++];
        endpoint->size = answer->ai_addrlen;
        memcpy(&endpoint->internet, answer->ai_addr, answer->ai_addrlen);
    }
}

static void let_go(struct wl_lookup *lookup)
{
    if (lookup == NULL || atomic_fetch_sub(&lookup->holders, 1) > 1) {
        return;
    }
    if (lookup->answer != NULL) {
        freeaddrinfo(lookup->answer);
    }
    wl_close_fd(&lookup->answered_fd);
    free(lookup);
}

static void *look_up(void *argument)
{
    struct wl_lookup *lookup = argument;
    lookup->status = resolve(lookup->name, lookup->port, 0, &lookup->answer);
    atomic_store(&lookup->ended, true);
    eventfd_write(lookup->answered_fd, 1);
    let_go(lookup);
    return NULL;
}

static void start_lookup(struct wl_hosts *hosts, struct wl_host *host)
{
    host->failure = "out of memory, threads or file descriptors";
    size_t name_size = strlen(host->name) + 1;
    struct wl_lookup *lookup = calloc(1, sizeof *lookup + name_size);
    if (lookup == NULL) {
        return;
    }
    memcpy(lookup->name, host->name, name_size);
    lookup->port = host->port;
    lookup->answered_fd = fcntl(hosts->answered_fd, F_DUPFD_CLOEXEC, 0);
    atomic_init(&lookup->holders, 2);

    pthread_t thread;
    if (lookup->answered_fd < 0 || wl_thread_start(&thread, look_up, lookup) != 0) {
        wl_close_fd(&lookup->answered_fd);
        free(lookup);
        return;
    }
    pthread_detach(thread);
    host->lookup = lookup;
}

static bool take_literal(struct wl_host *host)
{
    if (host->port == 0) {
        struct wl_endpoint *endpoint = &host->endpoints[host->endpoint_count++];
        endpoint->size = sizeof endpoint->local;
        endpoint->local.sun_family = AF_UNIX;
        snprintf(endpoint->local.sun_path, sizeof endpoint->local.sun_path, "%s", host->name);
        return true;
    }
    struct addrinfo *answer = NULL;
    if (resolve(host->name, host->port, AI_NUMERICHOST, &answer) != 0) {
        return false;
    }
    take_answer(host, answer);
    freeaddrinfo(answer);
    return true;
}

static struct wl_host *add_host(struct wl_hosts *hosts, const struct wl_address *address)
{
    size_t name_size = strlen(address->host) + 1;
    struct wl_host *host = calloc(1, sizeof *host + name_size);
    if (host != NULL) {
        memcpy(host->name, address->host, name_size);
        host->port = address->port;
        host->literal = take_literal(host);
        host->next = hosts->first;
        hosts->first = host;
    }
    return host;
}

/* Forgets idle hosts on the way: a cluster's nodes come and go for as long as a client lives. */
static struct wl_host *find_host(struct wl_hosts *hosts, const struct wl_address *address,
                                 int64_t now_us)
{
    for (struct wl_host **place = &hosts->first; *place != NULL;) {
        struct wl_host *host = *place;
        if (host->port == address->port && strcmp(host->name, address->host) == 0) {
            return host;
        }
        if (host->users == 0 && host->lookup == NULL && now_us - host->heard_us > FORGET_US) {
            *place = host->next;
            free(host);
        } else {
            place = &host->next;
        }
    }
    return add_host(hosts, address);
}

struct wl_host *wl_hosts_use(struct wl_hosts *hosts, const struct wl_address *address,
                             int64_t now_us)
{
    struct wl_host *host = find_host(hosts, address, now_us);
    if (host == NULL) {
        return NULL;
    }
    host->users++;
    if (!host->literal && host->lookup == NULL) {
        start_lookup(hosts, host);
    }
    return host;
}

bool wl_host_is_in_doubt(const struct wl_host *host, int64_t now_us)
{
    return host->lookup != NULL &&
           (host->endpoint_count == 0 || now_us - host->heard_us > TRUST_US);
}

static void end_lookup(struct wl_host *host, int64_t now_us)
{
    struct wl_lookup *lookup = host->lookup;
    if (lookup->status == 0) {
        take_answer(host, lookup->answer);
        host->heard_us = now_us;
    } else {
        host->failure = gai_strerror(lookup->status);
    }
    /* Any other failure is the name server's, and the old endpoints are the best that we have. */
    if (lookup->status == EAI_NONAME && now_us - host->heard_us > TRUST_US) {
        host->endpoint_count = 0;
    }
    host->lookup = NULL;
    let_go(lookup);
}

void wl_hosts_collect(struct wl_hosts *hosts, int64_t now_us)
{
    eventfd_t count;
    eventfd_read(hosts->answered_fd, &count);
    for (struct wl_host *host = hosts->first; host != NULL; host = host->next) {
        if (host->lookup != NULL && atomic_load(&host->lookup->ended)) {
            end_lookup(host, now_us);
        }
    }
}

void wl_hosts_free(struct wl_hosts *hosts)
{
    while (hosts->first != NULL) {
        struct wl_host *host = hosts->first;
        hosts->first = host->next;
        let_go(host->lookup);
        free(host);
    }
}
