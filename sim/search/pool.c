/* Starts and stops a pool's runners. search.c gives them work. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sim/search/cores.h"
#include "sim/search/crew.h"
#include "sim/search/keeper.h"
#include "sim/search/runner.h"

static const int stop_signals[STOP_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

int pool_interruption(void)
{
    return interruption;
}

static void catch_stop_signals(struct pool *pool)
{
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    interruption = 0;
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        sigaction(stop_signals[i], NULL, &pool->former_actions[i]);
        bool under_nohup =
            stop_signals[i] == SIGHUP && pool->former_actions[i].sa_handler == SIG_IGN;
        if (!under_nohup) {
            sigaction(stop_signals[i], &action, NULL);
        }
    }
}

struct pool *pool_new(const struct pool_options *options)
{
    struct pool *pool = g_new0(struct pool, 1);
    pool->options = pool->given = *options;
    if (options->redis_server == NULL) {
        pool->options.redis_server = "redis-server";
    }
    if (options->max_events == 0) {
        pool->options.max_events = DEFAULT_MAX_EVENTS;
    }
    pool->seat_count = options->jobs > 0 ? options->jobs : cores_allowed();
    pool->seats = g_new0(struct seat, pool->seat_count);
    catch_stop_signals(pool);
    return pool;
}

static void dismiss(const struct seat *seat)
{
    if (seat->keeper != 0 && seat->seeds_left > 0) {
        keeper_interrupt(seat->keeper);
    } else if (seat->keeper != 0) {
        shutdown(seat->wire.fd, SHUT_WR);
    }
}

int seat_vacate(struct seat *seat)
{
    if (seat->keeper == 0) {
        return 0;
    }
    dismiss(seat);
    int status = keeper_wait(seat->keeper);
    wire_close(&seat->wire);
    *seat = (struct seat){0};
    return status;
}

bool seat_fill(struct pool *pool, struct seat *seat, const struct engine_type *engine,
               GError **error)
{
    if (seat->engine == engine) {
        return true;
    }
    seat_vacate(seat);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return error_set(error, ERROR_RUN, "cannot start a process: %s", g_strerror(errno));
    }
    struct runner_setup setup = {engine, &pool->options};
    pid_t keeper = keeper_start(runner_serve, ends[1], &setup, error);
    close(ends[1]);
    if (keeper < 0) {
        close(ends[0]);
        return false;
    }
    *seat = (struct seat){.keeper = keeper, .engine = engine, .task = -1};
    wire_open(&seat->wire, ends[0]);
    return true;
}

void pool_free(struct pool *pool)
{
    if (pool == NULL) {
        return;
    }
    /* All are told first, so that they stop side by side. */
    for (int i = 0; i < pool->seat_count; i++) {
        dismiss(&pool->seats[i]);
    }
    for (int i = 0; i < pool->seat_count; i++) {
        seat_vacate(&pool->seats[i]);
    }
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        sigaction(stop_signals[i], &pool->former_actions[i], NULL);
    }
    g_free(pool->seats);
    g_free(pool);
}
