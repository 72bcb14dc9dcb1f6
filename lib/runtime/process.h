/* What concerns every client in the process: threads that end, and fork. */
#pragma once

#include "lib/runtime/client.h"

/* Returns 0 or an error number. */
int wl_process_add(struct wl_client *client);
void wl_process_remove(struct wl_client *client);

/* The calling thread as an owner of locks, which are released when it ends; 0 if out of memory.
 * Only after a client was added. */
uint64_t wl_process_owner(void);
