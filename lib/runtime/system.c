/* The clock, threads and file descriptors. */
#include "lib/runtime/system.h"

#include <signal.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "lib/watchlock.h"

int64_t wl_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t wl_now_ms(void)
{
    return wl_now_us() / 1000;
}

int wl_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    /* A thread inherits its mask, so this leaves no moment in which it could take a signal. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int number = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return number;
}

bool wl_watch(int epoll_fd, int operation, int fd, uint32_t events, uint64_t key)
{
    struct epoll_event event = {.events = events, .data.u64 = key};
    return epoll_ctl(epoll_fd, operation, fd, &event) == 0;
}

void wl_close_fd(int *fd)
{
    if (*fd >= 0) {
        close(*fd);
        *fd = -1;
    }
}
