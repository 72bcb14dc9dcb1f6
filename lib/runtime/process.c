/* The list of open clients. Its mutex is taken before any client's. */
#include "lib/runtime/process.h"

#include <stdatomic.h>

#include "lib/runtime/system.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, wl_client) clients;
/* A forked child can't free these, which point into the stacks of threads that it doesn't have. */
static LIST_HEAD(, wl_client) inherited;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int set_up_failure;
static pthread_key_t exit_key;

static atomic_uint_least64_t owners_named;
static _Thread_local uint64_t owner;

static void on_thread_exit(void *unused)
{
    (void)unused;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&mutex);
    struct wl_client *client;
    LIST_FOREACH(client, &clients, in_process)
    {
        wl_client_enter(client);
        wl_core_owner_gone(client->core, client->now_us, owner, NULL);
        wl_client_leave(client);
    }
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(cancel_state, NULL);
    /* If another destructor goes on to take a lock, this one runs again. */
    owner = 0;
}

/* The child must find each client's sockets in a consistent list. */
static void before_fork(void)
{
    pthread_mutex_lock(&mutex);
    struct wl_client *client;
    LIST_FOREACH(client, &clients, in_process)
    {
        pthread_mutex_lock(&client->mutex);
    }
}

static void after_fork_in_parent(void)
{
    struct wl_client *client;
    LIST_FOREACH(client, &clients, in_process)
    {
        pthread_mutex_unlock(&client->mutex);
    }
    pthread_mutex_unlock(&mutex);
}

static void after_fork_in_child(void)
{
    while (!LIST_EMPTY(&clients)) {
        struct wl_client *client = LIST_FIRST(&clients);
        LIST_REMOVE(client, in_process);
        LIST_INSERT_HEAD(&inherited, client, in_process);
        client->inherited = true;
        wl_network_disown(&client->network);
        wl_close_fd(&client->epoll_fd);
        wl_close_fd(&client->timer_fd);
        pthread_mutex_unlock(&client->mutex);
    }
    pthread_mutex_unlock(&mutex);
}

static void set_up(void)
{
    set_up_failure = pthread_key_create(&exit_key, on_thread_exit);
    if (set_up_failure == 0) {
        set_up_failure = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    }
}

int wl_process_add(struct wl_client *client)
{
    pthread_once(&once, set_up);
    if (set_up_failure == 0) {
        pthread_mutex_lock(&mutex);
        LIST_INSERT_HEAD(&clients, client, in_process);
        pthread_mutex_unlock(&mutex);
    }
    return set_up_failure;
}

void wl_process_remove(struct wl_client *client)
{
    pthread_mutex_lock(&mutex);
    LIST_REMOVE(client, in_process);
    pthread_mutex_unlock(&mutex);
}

uint64_t wl_process_owner(void)
{
    if (owner == 0 && pthread_setspecific(exit_key, &owner) == 0) {
        owner = atomic_fetch_add(&owners_named, 1) + 1;
    }
    return owner;
}
