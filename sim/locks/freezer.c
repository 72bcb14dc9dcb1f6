/* A worker waits in a signal handler. The client's thread takes no signals, so it waits in a
 * callback that is queued for the purpose. */
#include "sim/locks/freezer.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>

#include "lib/runtime/client.h"

/* Lets the signal reach a worker that is running on another core. */
#define DELIVERY_US 100

static const char freeze_reason[] = "freeze";
static _Thread_local atomic_bool *_Atomic own_flag;

static void stand_still(atomic_bool *frozen)
{
    while (frozen != NULL && *frozen) {
        poll(NULL, 0, 1);
    }
}

static void on_signal(int number)
{
    (void)number;
    int interrupted_errno = errno;
    stand_still(own_flag);
    errno = interrupted_errno;
}

void freezer_expose(atomic_bool *frozen)
{
    own_flag = frozen;
    stand_still(frozen);
}

void freeze_worker(struct wl_client *client, pthread_t worker, atomic_bool *frozen)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    wl_client_enter(client);
    *frozen = true;
    pthread_kill(worker, SIGUSR1);
    g_usleep(DELIVERY_US);
    wl_client_leave(client);
}

void freeze_watchdog(struct wl_client *client, atomic_bool *frozen)
{
    struct wl_news *news = g_new0(struct wl_news, 1);
    news->loss = freeze_reason;
    *frozen = true;
    wl_client_enter(client);
    STAILQ_INSERT_TAIL(&client->news, news, in_queue);
    wl_client_leave(client);
}

bool freezer_intercept(const char *reason, atomic_bool *frozen)
{
    if (reason == freeze_reason) {
        stand_still(frozen);
    }
    return reason == freeze_reason;
}
