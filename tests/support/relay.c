/* One thread polls every socket. Holding a direction is only not reading it, so that the kernel
 * keeps the bytes. */
#include "tests/support/relay.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tests/support/fleet.h"

#define MAX_PAIRS 128
#define POLL_MS 2

enum side { CLIENT, SERVER };

struct pair {
    int fds[2];
    enum relay_hold hold;
};

struct relay {
    int listener;
    int port;
    int server_port;
    pthread_t thread;

    pthread_mutex_t mutex; /* guards what follows */
    struct pair pairs[MAX_PAIRS];
    int count;
    enum relay_hold hold; /* for new connections */
    bool stopping;
};

static bool is_held(const struct pair *pair, enum side from)
{
    return (pair->hold & (from == CLIENT ? HOLD_REQUESTS : HOLD_REPLIES)) != 0;
}

static void drop(struct relay *relay, struct pair *pair)
{
    close(pair->fds[CLIENT]);
    close(pair->fds[SERVER]);
    *pair = relay->pairs[--relay->count];
}

static void accept_one(struct relay *relay)
{
    int client = accept4(relay->listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) {
        return;
    }
    struct pair *pair = &relay->pairs[relay->count++];
    *pair = (struct pair){{client, socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)}, relay->hold};
    for (enum side side = CLIENT; side <= SERVER; side++) {
        setsockopt(pair->fds[side], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    struct sockaddr_in to = {AF_INET, htons(relay->server_port), {htonl(INADDR_LOOPBACK)}, {0}};
    if (connect(pair->fds[SERVER], (struct sockaddr *)&to, sizeof to) != 0 ||
        relay->count == MAX_PAIRS) {
        drop(relay, pair);
    }
}

/* Returns false once that side has closed. */
static bool forward(const struct pair *pair, enum side from)
{
    char bytes[64 * 1024];
    if (is_held(pair, from)) {
        return true;
    }
    ssize_t size = recv(pair->fds[from], bytes, sizeof bytes, MSG_DONTWAIT);
    if (size > 0) {
        send(pair->fds[!from], bytes, size, MSG_NOSIGNAL);
    }
    return size > 0 || (size < 0 && errno == EAGAIN);
}

static void wait_for_bytes(struct relay *relay)
{
    struct pollfd watched[2 * MAX_PAIRS + 1] = {{relay->listener, POLLIN, 0}};
    nfds_t count = 1;
    for (const struct pair *pair = relay->pairs; pair < relay->pairs + relay->count; pair++) {
        for (enum side side = CLIENT; side <= SERVER; side++) {
            watched[count++] =
                (struct pollfd){is_held(pair, side) ? -1 : pair->fds[side], POLLIN, 0};
        }
    }
    pthread_mutex_unlock(&relay->mutex);
    poll(watched, count, POLL_MS);
    pthread_mutex_lock(&relay->mutex);
}

static void *run(void *argument)
{
    struct relay *relay = argument;
    pthread_mutex_lock(&relay->mutex);
    while (!relay->stopping) {
        accept_one(relay);
        for (int i = relay->count - 1; i >= 0; i--) {
            if (!forward(&relay->pairs[i], CLIENT) || !forward(&relay->pairs[i], SERVER)) {
                drop(relay, &relay->pairs[i]);
            }
        }
        wait_for_bytes(relay);
    }
    pthread_mutex_unlock(&relay->mutex);
    return NULL;
}

struct relay *relay_new(int server_port)
{
    struct relay *relay = g_new0(struct relay, 1);
    relay->server_port = server_port;
    relay->listener = bind_any_port(&relay->port);
    pthread_mutex_init(&relay->mutex, NULL);
    assert_int_equal(listen(relay->listener, MAX_PAIRS), 0);
    assert_int_equal(ioctl(relay->listener, FIONBIO, &(int){1}), 0);
    assert_int_equal(pthread_create(&relay->thread, NULL, run, relay), 0);
    return relay;
}

void relay_free(struct relay *relay)
{
    pthread_mutex_lock(&relay->mutex);
    relay->stopping = true;
    pthread_mutex_unlock(&relay->mutex);
    pthread_join(relay->thread, NULL);
    relay_cut(relay);
    close(relay->listener);
    g_free(relay);
}

int relay_port(const struct relay *relay)
{
    return relay->port;
}

void relay_hold(struct relay *relay, enum relay_hold hold)
{
    pthread_mutex_lock(&relay->mutex);
    relay->hold = hold;
    for (int i = 0; i < relay->count; i++) {
        relay->pairs[i].hold = hold;
    }
    pthread_mutex_unlock(&relay->mutex);
}

void relay_admit(struct relay *relay)
{
    pthread_mutex_lock(&relay->mutex);
    relay->hold = HOLD_NOTHING;
    pthread_mutex_unlock(&relay->mutex);
}

void relay_cut(struct relay *relay)
{
    pthread_mutex_lock(&relay->mutex);
    while (relay->count > 0) {
        drop(relay, relay->pairs);
    }
    pthread_mutex_unlock(&relay->mutex);
}

int relay_held_requests(struct relay *relay)
{
    int count = 0;
    pthread_mutex_lock(&relay->mutex);
    for (const struct pair *pair = relay->pairs; pair < relay->pairs + relay->count; pair++) {
        int size = 0;
        ioctl(pair->fds[CLIENT], FIONREAD, &size);
        count += is_held(pair, CLIENT) && size > 0;
    }
    pthread_mutex_unlock(&relay->mutex);
    return count;
}

int relay_connections(struct relay *relay)
{
    pthread_mutex_lock(&relay->mutex);
    int count = relay->count;
    pthread_mutex_unlock(&relay->mutex);
    return count;
}
