/* Preloaded into an unmodified redis-server, to give it the wall clock that the simulator sets. The
 * monotonic clock stays real, so the server's event loop runs as ever. */
#include "sim/virtual/preload/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/rng.h"

static _Atomic int64_t virtual_us;
static const struct clock_file *file;
static uint64_t entropy[128];
static int (*real_clock_gettime)(clockid_t, struct timespec *);

/* Redis overwrites its environment with its process title, so it is read first. */
__attribute__((constructor)) static void set_up(void)
{
    real_clock_gettime = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    const char *start = getenv(CLOCK_START_VARIABLE);
    const char *path = getenv(CLOCK_FILE_VARIABLE);
    if (start != NULL) {
        char *seed = NULL;
        virtual_us = strtoll(start, &seed, 10);
        struct rng rng = {strtoull(seed, NULL, 10)};
        for (size_t i = 0; i < sizeof entropy / sizeof entropy[0]; i++) {
            entropy[i] = rng_next(&rng);
        }
    } else if (path != NULL) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        file = mmap(NULL, sizeof *file, PROT_READ, MAP_SHARED, fd, 0);
        if (file == MAP_FAILED) {
            abort();
        }
        close(fd);
    }
}

/* The allocator asks for the time before any constructor has run. */
static int ask_system(clockid_t clock, struct timespec *now)
{
    return real_clock_gettime != NULL ? real_clock_gettime(clock, now)
                                      : (int)syscall(SYS_clock_gettime, clock, now);
}

static int64_t system_us(clockid_t clock)
{
    struct timespec now = {0};
    ask_system(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

static int64_t wall_us(void)
{
    if (file == NULL) {
        return virtual_us != 0 ? virtual_us : system_us(CLOCK_REALTIME);
    }
    struct clock_setting setting = file->settings[file->current];
    double passed_us = (double)(system_us(CLOCK_MONOTONIC) - setting.since_us);
    return setting.shown_us + (int64_t)(passed_us * setting.rate);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names. */

int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE) {
        return ask_system(clock, now);
    }
    int64_t now_us = wall_us();
    *now = (struct timespec){now_us / SECOND, now_us % SECOND * 1000};
    return 0;
}

int gettimeofday(struct timeval *now, void *zone)
{
    int64_t now_us = wall_us();
    *now = (struct timeval){now_us / SECOND, now_us % SECOND};
    if (zone != NULL) {
        *(struct timezone *)zone = (struct timezone){0};
    }
    return 0;
}

time_t time(time_t *out)
{
    time_t now = wall_us() / SECOND;
    if (out != NULL) {
        *out = now;
    }
    return now;
}

/* DEBUG SLEEP ends up here, so the clock is set in band and can be pipelined. */
int nanosleep(const struct timespec *length, struct timespec *left)
{
    if (virtual_us == 0 || length->tv_sec < CLOCK_MIN_S) {
        return (int)syscall(SYS_nanosleep, length, left);
    }
    virtual_us = length->tv_sec * SECOND + length->tv_nsec / 1000;
    return 0;
}

static FILE *open_file(const char *function, const char *path, const char *mode)
{
    /* With `constant_tsc` in there, Valkey would keep time by the processor's counter. */
    if (strcmp(path, "/proc/cpuinfo") == 0) {
        errno = ENOENT;
        return NULL;
    }
    /* The order of sets and the server's run_id are drawn from it. */
    if (virtual_us != 0 && strcmp(path, "/dev/urandom") == 0) {
        return fmemopen(entropy, sizeof entropy, "r");
    }
    return ((FILE * (*)(const char *, const char *)) dlsym(RTLD_NEXT, function))(path, mode);
}

FILE *fopen(const char *path, const char *mode)
{
    return open_file("fopen", path, mode);
}

FILE *fopen64(const char *path, const char *mode)
{
    return open_file("fopen64", path, mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
