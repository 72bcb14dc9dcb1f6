/* Drives the core: its effects, a caller's wait, and the client's own thread. See client.h. */
#include "lib/runtime/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>

#include "lib/runtime/system.h"

/* A flood of callbacks, or of replies, takes turns with the timers. */
#define CALLBACK_TURN_US 1000
#define READS_BEFORE_TICK 256
/* Enough to make a write cheap, and few enough that Redis works while the next ones gather. */
#define MAX_COMMANDS_HELD 16
#define MAX_HOLD_BACK_US 1000
#define MIN_LOOK_US 10000
#define MAX_LOOK_US 500000

static _Thread_local const struct wl_client *served_by_this_thread;

static void *on_connect(void *context, struct wl_link *link, const struct wl_address *address)
{
    struct wl_client *client = context;
    return wl_network_connect(&client->network, link, address, client->now_us);
}

static void on_send(void *context, void *socket, const char *bytes, size_t size,
                    const struct wl_purpose *purpose)
{
    (void)purpose;
    struct wl_client *client = context;
    wl_network_send(&client->network, socket, bytes, size);
    client->commands_held++;
    client->sent_us = client->now_us;
}

static void on_close(void *context, void *socket)
{
    struct wl_client *client = context;
    wl_network_close(&client->network, socket);
}

static void on_ready(void *context, struct wl_call *call)
{
    struct wl_client *client = context;
    struct wl_waiter *waiter = call->context;
    waiter->ready = true;
    if (waiter->asleep) {
        waiter->asleep = false;
        client->waking++;
        waiter->next_to_wake = client->to_wake;
        client->to_wake = waiter;
    } else if (waiter == client->reader && client->reader_is_waiting) {
        wl_network_interrupt(&client->network);
    }
}

struct wl_hold wl_hold_of(const char *name, const struct wl_hold_state *state)
{
    return (struct wl_hold){name, (uint64_t)state->token, state->valid_until_us / 1000};
}

static void queue_news(struct wl_client *client, const struct wl_notice *notice, const char *loss)
{
    struct wl_news *news = malloc(sizeof *news + notice->name_size + 1);
    if (news != NULL) {
        memcpy(news->name, notice->name, notice->name_size + 1);
        news->hold = wl_hold_of(news->name, &notice->hold);
        news->loss = loss;
        news->round_trip_us = client->now_us - notice->started_us;
        STAILQ_INSERT_TAIL(&client->news, news, in_queue);
    }
}

static void on_lost(void *context, const struct wl_notice *notice)
{
    struct wl_client *client = context;
    if (client->on_lost != NULL) {
        queue_news(client, notice, notice->cause);
    }
}

static void on_renewed(void *context, const struct wl_notice *notice)
{
    struct wl_client *client = context;
    if (client->on_renewed != NULL) {
        queue_news(client, notice, NULL);
    }
}

const struct wl_effects wl_client_effects = {
    .connect = on_connect,
    .send = on_send,
    .close = on_close,
    .ready = on_ready,
    .lost = on_lost,
    .renewed = on_renewed,
};

static void set_timer(struct wl_client *client, int64_t at_us)
{
    /* Zero would disarm it, and a 32-bit time_t can't hold WL_NEVER_US. */
    int64_t seconds = at_us / 1000000 < INT32_MAX ? at_us / 1000000 : INT32_MAX;
    struct itimerspec when = {.it_value = {seconds, at_us % 1000000 * 1000 + 1}};
    timerfd_settime(client->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
    client->timer_us = at_us;
}

static bool is_finished(const struct wl_client *client)
{
    return client->stopping && LIST_EMPTY(&client->waiters) && STAILQ_EMPTY(&client->news);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* In case the reader is held up: soon after a command has left, and then at doubling intervals. */
static int64_t next_look_us(const struct wl_client *client)
{
    int64_t pause_us = least(MIN_LOOK_US + client->now_us - client->sent_us, MAX_LOOK_US);
    return client->reader != NULL ? client->now_us + pause_us : WL_NEVER_US;
}

/* The timer only ever moves earlier here: a needless tick costs less than a system call a call. */
static void advance_timer(struct wl_client *client)
{
    bool thread_is_needed = is_finished(client) || !STAILQ_EMPTY(&client->news);
    int64_t at_us = thread_is_needed ? 0 : wl_core_wake_us(client->core);
    at_us = least(at_us, least(client->held_until_us, next_look_us(client)));
    if (at_us < client->timer_us) {
        set_timer(client, at_us > 0 ? at_us : 0);
    }
}

void wl_client_enter(struct wl_client *client)
{
    pthread_mutex_lock(&client->mutex);
    client->now_us = wl_now_us();
}

static void flush(struct wl_client *client)
{
    wl_network_flush(&client->network, client->now_us);
    client->commands_held = 0;
    client->held_until_us = WL_NEVER_US;
}

static void flush_or_hold_back(struct wl_client *client)
{
    if (client->waking == 0 || client->commands_held == 0 ||
        client->commands_held >= MAX_COMMANDS_HELD || client->now_us >= client->held_until_us) {
        flush(client);
    } else if (client->held_until_us == WL_NEVER_US) {
        client->held_until_us = client->now_us + MAX_HOLD_BACK_US;
    }
}

void wl_client_leave(struct wl_client *client)
{
    flush_or_hold_back(client);
    advance_timer(client);
    struct wl_waiter *waiter = client->to_wake;
    client->to_wake = NULL;
    pthread_mutex_unlock(&client->mutex);
    while (waiter != NULL) {
        struct wl_waiter *next = waiter->next_to_wake;
        sem_post(&waiter->woken);
        waiter = next;
    }
}

/* With NULL, the client's thread reads again. Neither change wakes it. */
static void set_reader(struct wl_client *client, struct wl_waiter *reader)
{
    client->reader = reader;
    wl_watch(client->epoll_fd, EPOLL_CTL_MOD, client->network.epoll_fd, reader ? 0 : EPOLLIN, 0);
}

static void read_once(struct wl_client *client)
{
    struct wl_events events;
    client->reader_is_waiting = true;
    wl_client_leave(client);
    wl_network_wait(&client->network, -1, &events);
    wl_client_enter(client);
    client->reader_is_waiting = false;
    wl_network_resume(&client->network);
    wl_network_handle(&client->network, &events, client->now_us);
}

static void sleep_until_ready(struct wl_client *client, struct wl_waiter *waiter)
{
    waiter->asleep = true;
    wl_client_leave(client);
    while (sem_wait(&waiter->woken) != 0) {
        /* A signal doesn't end a wait. */
    }
    wl_client_enter(client);
    client->waking--;
}

static void wait_for_result(struct wl_client *client, struct wl_waiter *waiter)
{
    do {
        while (!waiter->ready) {
            if (client->reader == NULL) {
                set_reader(client, waiter);
            }
            if (client->reader == waiter) {
                read_once(client);
            } else {
                sleep_until_ready(client, waiter);
            }
        }
        waiter->ready = false;
    } while (!wl_core_claim(client->core, client->now_us, &waiter->call));

    if (client->reader == waiter) {
        set_reader(client, NULL);
    }
}

void wl_client_call(struct wl_client *client, struct wl_waiter *waiter)
{
    waiter->call.context = waiter;
    if (wl_core_begin(client->core, client->now_us, &waiter->call)) {
        return;
    }
    sem_init(&waiter->woken, 0, 0);
    LIST_INSERT_HEAD(&client->waiters, waiter, in_client);
    wait_for_result(client, waiter);
    LIST_REMOVE(waiter, in_client);
    sem_destroy(&waiter->woken);
}

static bool read_what_arrived(struct wl_client *client)
{
    struct wl_events events;
    wl_network_wait(&client->network, 0, &events);
    return wl_network_handle(&client->network, &events, client->now_us);
}

static void tick(struct wl_client *client)
{
    for (int i = 0; i < READS_BEFORE_TICK && read_what_arrived(client); i++) {
        client->now_us = wl_now_us();
        flush(client);
    }
    wl_core_tick(client->core, client->now_us);
    set_timer(client, WL_NEVER_US);
}

static void tell(const struct wl_client *client, const struct wl_news *news)
{
    if (client->silenced) {
        return;
    }
    if (news->loss != NULL) {
        client->on_lost(client->context, &news->hold, news->loss);
    } else {
        client->on_renewed(client->context, &news->hold, news->round_trip_us);
    }
}

static void call_back(struct wl_client *client)
{
    int64_t until_us = client->now_us + CALLBACK_TURN_US;
    while (!STAILQ_EMPTY(&client->news) && client->now_us < until_us) {
        struct wl_news *news = STAILQ_FIRST(&client->news);
        STAILQ_REMOVE_HEAD(&client->news, in_queue);
        wl_client_leave(client);
        tell(client, news);
        free(news);
        wl_client_enter(client);
    }
}

static void *serve(void *argument)
{
    struct wl_client *client = argument;
    served_by_this_thread = client;
    pthread_setname_np(pthread_self(), "watchlock");
    wl_client_enter(client);
    while (!is_finished(client)) {
        wl_client_leave(client);
        epoll_wait(client->epoll_fd, &(struct epoll_event){0}, 1, -1);
        wl_client_enter(client);
        if (client->now_us >= client->timer_us) {
            tick(client);
        } else if (client->reader == NULL) {
            read_what_arrived(client);
        }
        call_back(client);
    }
    wl_client_leave(client);
    return NULL;
}

int wl_client_start(struct wl_client *client)
{
    client->timer_us = client->held_until_us = WL_NEVER_US;
    client->timer_fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
    client->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (client->timer_fd < 0 || client->epoll_fd < 0 ||
        !wl_watch(client->epoll_fd, EPOLL_CTL_ADD, client->timer_fd, EPOLLIN, 0) ||
        !wl_watch(client->epoll_fd, EPOLL_CTL_ADD, client->network.epoll_fd, EPOLLIN, 0)) {
        return errno;
    }
    return wl_thread_start(&client->thread, serve, client);
}

void wl_client_stop(struct wl_client *client)
{
    wl_client_enter(client);
    client->stopping = true;
    wl_client_leave(client);
    pthread_join(client->thread, NULL);
}

bool wl_client_is_calling_back(const struct wl_client *client)
{
    return served_by_this_thread == client;
}
