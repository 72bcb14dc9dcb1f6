/* lib-contestant watchlock|bare|pipelined PORT. See contestant.h. */
#include "tests/bench/lib/contestant.h"

#include <err.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/watchlock.h"

#define MAX_THREADS 64

static const struct lock_library *library;
static struct wl_client *client;

static void open_watchlock(int port)
{
    char url[64];
    struct wl_error error;
    snprintf(url, sizeof url, "redis://127.0.0.1:%d", port);
    if (wl_open(&(struct wl_options){.url = url}, &client, &error) != WL_OK) {
        errx(1, "%s", error.message);
    }
}

static void lock_watchlock(const char *name)
{
    struct wl_error error;
    if (wl_lock(client, name, NULL, NULL, &error) != WL_OK) {
        errx(1, "%s", error.message);
    }
}

static void unlock_watchlock(const char *name)
{
    struct wl_error error;
    if (wl_unlock(client, name, &error) != WL_OK) {
        errx(1, "%s", error.message);
    }
}

static const struct lock_library watchlock_library = {
    .open = open_watchlock, .lock = lock_watchlock, .unlock = unlock_watchlock};

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

struct cycler {
    pthread_t thread;
    char name[32];
    int64_t end_ns;
    int64_t cycles;
};

static void *cycle(void *argument)
{
    struct cycler *cycler = argument;
    for (; now_ns() < cycler->end_ns; cycler->cycles++) {
        library->lock(cycler->name);
        library->unlock(cycler->name);
    }
    return NULL;
}

static int64_t cycle_on_threads(struct cycler *cyclers, int count)
{
    int64_t cycles = 0;
    for (int i = 0; i < count; i++) {
        if (pthread_create(&cyclers[i].thread, NULL, cycle, &cyclers[i]) != 0) {
            errx(1, "cannot start a thread");
        }
    }
    for (int i = 0; i < count; i++) {
        pthread_join(cyclers[i].thread, NULL);
        cycles += cyclers[i].cycles;
    }
    return cycles;
}

static int64_t cycles_a_second(int count, int64_t duration_ms)
{
    struct cycler cyclers[MAX_THREADS];
    char *names[MAX_THREADS];
    int64_t start_ns = now_ns();
    int64_t end_ns = start_ns + duration_ms * 1000000;
    for (int i = 0; i < count; i++) {
        cyclers[i] = (struct cycler){.end_ns = end_ns};
        names[i] = cyclers[i].name;
        snprintf(names[i], sizeof cyclers[i].name, "cycle-%d", i);
    }
    int64_t cycles = library->cycle_together == NULL ? cycle_on_threads(cyclers, count) : 0;
    for (; library->cycle_together != NULL && now_ns() < end_ns; cycles += count) {
        library->cycle_together(names, count);
    }
    return cycles * 1000000000 / (now_ns() - start_ns);
}

static int64_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static int64_t hold(int count)
{
    int64_t before_bytes = heap_bytes();
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "order-%d", i);
        library->lock(name);
    }
    return heap_bytes() - before_bytes;
}

static int64_t obey(char *line)
{
    const char *command = strsep(&line, " \n");
    int count = (int)strtol(line, &line, 10);
    if (strcmp(command, "cycles") == 0 && count <= MAX_THREADS) {
        return cycles_a_second(count, strtol(line, NULL, 10));
    }
    if (strcmp(command, "hold") == 0) {
        return hold(count);
    }
    if (strcmp(command, "lock") == 0) {
        library->lock("shared");
        return now_ns();
    }
    int64_t start_ns = now_ns();
    library->unlock("shared");
    return start_ns;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        errx(2, "usage: lib-contestant watchlock|bare|pipelined PORT");
    }
    library = strcmp(argv[1], "watchlock") == 0 ? &watchlock_library
              : strcmp(argv[1], "bare") == 0    ? &bare_library
                                                : &pipelined_library;
    library->open((int)strtol(argv[2], NULL, 10));
    for (char line[64]; fgets(line, sizeof line, stdin) != NULL;) {
        printf("%lld\n", (long long)obey(line));
        fflush(stdout);
    }
    wl_close(client);
    return 0;
}
