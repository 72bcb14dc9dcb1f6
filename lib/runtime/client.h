/* A client: the core, its network, and the threads that take turns driving them under one mutex.
 *
 * 1. The client's own thread runs the timers and the callbacks, and by default reads the sockets.
 * 2. A caller that has to wait becomes the reader if no other caller is, so a lone thread's round
 *    trip involves no other thread. Further callers sleep until the core has their result.
 * 3. Before each tick the client's thread reads whatever has arrived, and it ticks now and then
 *    while a caller reads. So a reader that is held up (by a signal handler, say) costs no lock.
 * 4. While woken callers have yet to run, commands are held back for a moment, so that theirs
 *    share one write. The last of them to pass, or else the timer, sends it all. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <sys/queue.h>

#include "lib/runtime/network.h"

/* A call in progress, on its thread's stack. */
struct wl_waiter {
    struct wl_call call;
    struct wl_canceller *canceller;
    LIST_ENTRY(wl_waiter) in_client;
    struct wl_waiter *next_to_wake;
    sem_t woken;
    bool ready;
    bool asleep;
};

/* A callback that is due. */
struct wl_news {
    STAILQ_ENTRY(wl_news) in_queue;
    struct wl_hold hold;
    const char *loss; /* why; NULL for a renewal */
    int64_t round_trip_us;
    char name[];
};

struct wl_client {
    /* Constant once the client is open. */
    void (*on_lost)(void *context, const struct wl_hold *hold, const char *reason);
    void (*on_renewed)(void *context, const struct wl_hold *hold, int64_t round_trip_us);
    void *context;
    pthread_t thread;
    int epoll_fd; /* for that thread: the timer, and the network while no caller reads it */
    int timer_fd;
    bool inherited; /* this is a forked child's copy */

    LIST_ENTRY(wl_client) in_process; /* process.c's own */
    bool silenced; /* the client's thread's own: a callback has called wl_close */

    pthread_mutex_t mutex; /* guards all that follows */
    struct wl_core *core;
    int64_t now_us; /* read on entering, so that the core never sees time go back */
    int64_t timer_us;
    int64_t sent_us; /* when the core last sent a command */
    LIST_HEAD(, wl_waiter) waiters;
    struct wl_waiter *reader;
    bool reader_is_waiting;
    struct wl_waiter *to_wake; /* woken once the mutex is free, so that they needn't wait for it */
    int waking;                /* callers that were woken and have not yet entered */
    int commands_held;
    int64_t held_until_us; /* WL_NEVER_US while none is */
    STAILQ_HEAD(, wl_news) news;
    bool stopping;
    struct wl_network network;
};

extern const struct wl_effects wl_client_effects;

/* Takes the mutex and reads the clock. */
void wl_client_enter(struct wl_client *client);
/* Carries out what the core asked for meanwhile, and gives up the mutex. */
void wl_client_leave(struct wl_client *client);

/* Runs a call to its end, between entering and leaving. Only the request need be filled in. */
void wl_client_call(struct wl_client *client, struct wl_waiter *waiter);

/* Returns 0 or an error number. */
int wl_client_start(struct wl_client *client);
/* Waits for the calls in progress to return, and then for the client's thread to end. */
void wl_client_stop(struct wl_client *client);
/* Whether the calling thread is in a callback of this client. */
bool wl_client_is_calling_back(const struct wl_client *client);

struct wl_hold wl_hold_of(const char *name, const struct wl_hold_state *state);
