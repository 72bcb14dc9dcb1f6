/* Runs a function in a process that can leave nothing behind. A keeper stands between it and the
 * caller. When either of them ends, by kill -9 too, the keeper kills whatever the function started
 * and removes its temporary files. */
#pragma once

#include <sys/types.h>

#include "sim/base/error.h"

/* The function gets `fd` as its only file beside the standard three, and a TMPDIR of its own.
 * Returns the keeper, or -1. */
pid_t keeper_start(void (*function)(int fd, void *context), int fd, void *context, GError **error);
/* Has the function's process killed, and returns at once. */
void keeper_interrupt(pid_t keeper);
/* Waits until all is cleared away. Returns the function's exit status, or 128 plus a signal. */
int keeper_wait(pid_t keeper);
