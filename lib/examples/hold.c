/* hold URL NAME SECONDS [LEASE_MS]
 *
 * Waits for a lock, prints its token, holds it and releases it. Exits with 0; with 1 as soon as the
 * lock is lost, or if Redis can't be used; with 2 for bad usage.
 *
 *     cc hold.c $(pkg-config --cflags --libs watchlock) -o hold
 */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <watchlock.h>

/* Runs on the client's thread, so it only passes the news on, through a pipe. */
static void on_lost(void *context, const struct wl_hold *hold, const char *reason)
{
    const int *pipe_ends = context;
    fprintf(stderr, "hold: lost '%s': %s\n", hold->name, reason);
    close(pipe_ends[1]);
}

/* Stands in for real work. Returns false as soon as the lock is lost. */
static bool work(int64_t duration_ms, int lost_fd)
{
    int64_t end_ms = wl_now_ms() + duration_ms;
    for (int64_t left_ms = duration_ms; left_ms > 0; left_ms = end_ms - wl_now_ms()) {
        struct pollfd lost = {.fd = lost_fd, .events = POLLIN};
        if (poll(&lost, 1, left_ms < 60000 ? (int)left_ms : 60000) > 0) {
            return false;
        }
    }
    return true;
}

static int report(const struct wl_error *error)
{
    fprintf(stderr, "hold: %s\n", error->message);
    return error->code == WL_INVALID ? 2 : 1;
}

static int hold_for(struct wl_client *client, const char *name, int64_t duration_ms, int lost_fd)
{
    struct wl_error error;
    struct wl_hold hold;
    if (wl_lock(client, name, NULL, &hold, &error) != WL_OK) {
        return report(&error);
    }
    printf("%" PRIu64 "\n", hold.token);
    fflush(stdout);

    if (!work(duration_ms, lost_fd)) {
        /* Tidying up would wait for a Redis that may be out of reach. */
        _exit(1);
    }
    return wl_unlock(client, name, &error) == WL_OK ? 0 : report(&error);
}

static bool parse_ms(const char *text, double unit_ms, int64_t *value_ms)
{
    char *end = NULL;
    double value = strtod(text, &end) * unit_ms;
    bool valid = end != text && *end == '\0' && value >= 0 && value < 1e15;
    *value_ms = valid ? (int64_t)value : 0;
    return valid;
}

int main(int argc, char **argv)
{
    int pipe_ends[2];
    struct wl_options options = {.on_lost = on_lost, .context = pipe_ends};
    int64_t duration_ms = 0;
    if (argc < 4 || argc > 5 || !parse_ms(argv[3], 1000, &duration_ms) ||
        (argc == 5 && (!parse_ms(argv[4], 1, &options.lease_ms) || options.lease_ms == 0))) {
        fprintf(stderr, "usage: hold URL NAME SECONDS [LEASE_MS]\n");
        return 2;
    }
    if (pipe(pipe_ends) != 0) {
        perror("hold: cannot make a pipe");
        return 1;
    }
    options.url = argv[1];

    struct wl_client *client = NULL;
    struct wl_error error;
    if (wl_open(&options, &client, &error) != WL_OK) {
        return report(&error);
    }
    int status = hold_for(client, argv[2], duration_ms, pipe_ends[0]);
    wl_close(client);
    return status;
}
