/* Really stops one thread of a process that uses libwatchlock, for the live engine's `pause` of a
 * worker or of the watchdog. The thread never stops inside the client's mutex, since that would be
 * a pause of the whole client. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "lib/watchlock.h"

/* A worker calls this with its flag before a call of the library, and with NULL after it. It can be
 * stopped only in between, so it holds none of its caller's mutexes. */
void freezer_expose(atomic_bool *frozen);

/* These set the flag, and the thread stands still until it is cleared. */
void freeze_worker(struct wl_client *client, pthread_t worker, atomic_bool *frozen);
void freeze_watchdog(struct wl_client *client, atomic_bool *frozen);

/* The client's on_lost starts with this, and returns if the answer is true. */
bool freezer_intercept(const char *reason, atomic_bool *frozen);
