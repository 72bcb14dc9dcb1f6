/* The few things that the runtime asks of the system in more than one place. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* CLOCK_BOOTTIME, which ignores the wall clock and counts time spent suspended. */
int64_t wl_now_us(void);

/* Starts a thread that takes no signal. Returns 0 or an error number. */
int wl_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* epoll_ctl, with `key` as the event's data. */
bool wl_watch(int epoll_fd, int operation, int fd, uint32_t events, uint64_t key);

/* Closes *fd unless it is -1, and makes it so. */
void wl_close_fd(int *fd);
