/* A client's life: wl_open and wl_close. */
#include <errno.h>
#include <stdlib.h>

#include "lib/runtime/failure.h"
#include "lib/runtime/process.h"
#include "lib/runtime/settings.h"
#include "lib/runtime/system.h"

static void free_client(struct wl_client *client)
{
    if (client->core != NULL) {
        wl_core_free(client->core);
    }
    wl_network_free(&client->network);
    wl_close_fd(&client->epoll_fd);
    wl_close_fd(&client->timer_fd);
    pthread_mutex_destroy(&client->mutex);
    free(client);
}

static enum wl_code lack(struct wl_error *error, int number)
{
    return wl_fail(error, WL_SYSTEM, "cannot open a client: %s", wl_system_reason(number));
}

static enum wl_code configure(struct wl_client *client, const struct wl_options *options,
                              struct wl_settings *settings, struct wl_error *error)
{
    enum wl_code code = wl_settings_read(options, settings, error);
    if (code != WL_OK) {
        return code;
    }
    client->on_lost = options->on_lost;
    client->on_renewed = options->on_renewed;
    client->context = options->context;

    char cause[WL_CAUSE_SIZE];
    code = wl_core_new(&settings->core, &wl_client_effects, client, &client->core, cause);
    if (code != WL_OK) {
        return wl_fail(error, code, "cannot open a client: %s", cause);
    }
    client->network.core = client->core;
    return settings->url.tls ? wl_tls_new(options, &client->network.tls, error) : WL_OK;
}

static enum wl_code start(struct wl_client *client, struct wl_error *error)
{
    int number = wl_client_start(client);
    if (number != 0) {
        return lack(error, number);
    }
    number = wl_process_add(client);
    if (number != 0) {
        wl_client_stop(client);
        return lack(error, number);
    }
    return WL_OK;
}

static enum wl_code new_client(const struct wl_options *options, struct wl_client **out,
                               struct wl_error *error)
{
    struct wl_client *client = calloc(1, sizeof *client);
    if (client == NULL) {
        return lack(error, ENOMEM);
    }
    pthread_mutex_init(&client->mutex, NULL);
    STAILQ_INIT(&client->news);
    client->epoll_fd = client->timer_fd = -1;

    struct wl_settings settings;
    enum wl_code code = wl_network_init(&client->network)
                            ? configure(client, options, &settings, error)
                            : lack(error, errno);
    if (code == WL_OK) {
        code = start(client, error);
    }
    if (code != WL_OK) {
        free_client(client);
        return code;
    }
    *out = client;
    return wl_succeed(error);
}

static void call_client(struct wl_client *client, struct wl_waiter *waiter)
{
    /* These calls hold nothing, so any owner will do for a thread that could not be given one. */
    uint64_t owner = wl_process_owner();
    waiter->call.owner = owner != 0 ? owner : UINT64_MAX;
    wl_client_enter(client);
    wl_client_call(client, waiter);
    wl_client_leave(client);
}

static enum wl_code connect_now(struct wl_client **client, struct wl_error *error)
{
    struct wl_waiter waiter = {.call.kind = WL_CALL_CONNECT};
    call_client(*client, &waiter);
    if (waiter.call.code == WL_OK) {
        return WL_OK;
    }
    wl_close(*client);
    *client = NULL;
    return wl_fail(error, waiter.call.code, "cannot connect to Redis: %s", waiter.call.cause);
}

enum wl_code wl_open(const struct wl_options *options, struct wl_client **client,
                     struct wl_error *error)
{
    if (client == NULL) {
        return wl_fail(error, WL_INVALID, "cannot open a client: there is no place to put it");
    }
    *client = NULL;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    enum wl_code code = new_client(options, client, error);
    if (code == WL_OK && !options->connect_later) {
        code = connect_now(client, error);
    }
    pthread_setcancelstate(cancel_state, NULL);
    return code;
}

static void *close_client(void *argument)
{
    struct wl_client *client = argument;
    call_client(client, &(struct wl_waiter){.call.kind = WL_CALL_CLOSE});
    wl_process_remove(client);
    wl_client_stop(client);
    free_client(client);
    return NULL;
}

/* The client's thread can't wait for its own end, so another sees to it. */
static void close_from_callback(struct wl_client *client)
{
    client->silenced = true;
    pthread_t closer;
    if (wl_thread_start(&closer, close_client, client) == 0) {
        pthread_detach(closer);
    }
}

void wl_close(struct wl_client *client)
{
    if (client == NULL || client->inherited) {
        return;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (wl_client_is_calling_back(client)) {
        close_from_callback(client);
    } else {
        close_client(client);
    }
    pthread_setcancelstate(cancel_state, NULL);
}
