#include "sim/live/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/live/config.h"
#include "sim/live/gate.h"
#include "sim/live/watch.h"
#include "sim/servers/observer.h"
#include "sim/servers/preload.h"

#define CLOCK_FILE_NAME "clock"

static char *path_in(const struct server *server, const char *name)
{
    return g_build_filename(server_folder(server), name, NULL);
}

/* Takes the text. */
static bool write_file(const struct server *server, const char *name, char *text, GError **error)
{
    g_autofree char *owned = text;
    g_autofree char *path = path_in(server, name);
    g_autoptr(GError) cause = NULL;
    unlink(path); /* GLib would keep the end of a longer file */
    return g_file_set_contents_full(path, owned, -1, G_FILE_SET_CONTENTS_NONE, 0600, &cause) ||
           error_set(error, ERROR_RUN, "cannot set up Redis: %s", cause->message);
}

static bool has_clock_faults(const struct scenario *scenario)
{
    for (int i = 0; i < scenario->fault_count; i++) {
        const struct fault_spec *spec = &scenario->faults[i];
        if ((spec->kind == FAULT_CLOCK_JUMP || spec->kind == FAULT_CLOCK_DRIFT) &&
            spec->target.kind >= TARGET_NODES) {
            return true;
        }
    }
    return false;
}

static bool share_clock(struct machine *machine, GError **error)
{
    g_autofree char *path = path_in(machine->server, CLOCK_FILE_NAME);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *memory =
        fd >= 0 && ftruncate(fd, sizeof *machine->clock) == 0
            ? mmap(NULL, sizeof *machine->clock, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
            : MAP_FAILED;
    if (memory == MAP_FAILED) {
        error_set(error, ERROR_RUN, "cannot write %s: %s", path, g_strerror(errno));
    } else {
        machine->clock = memory;
        machine_set_clock(machine);
    }
    close(fd);
    return machine->clock != NULL && preload_link(machine->server, error);
}

void machine_set_clock(struct machine *machine)
{
    struct live *live = machine->live;
    int64_t now_us = live_now_us(live);
    int64_t reading_us = world_server_clock_us(live->world, machine->node);
    int64_t an_hour_us =
        world_server_reaches_us(live->world, machine->node, reading_us + HOUR) - now_us;
    int next = 1 - machine->clock->current;
    machine->clock->settings[next] =
        (struct clock_setting){.shown_us = g_get_real_time() + reading_us - now_us,
                               .since_us = g_get_monotonic_time(),
                               .rate = (double)HOUR / (double)an_hour_us};
    machine->clock->current = next;
}

bool machine_init(struct live *live, int node, GError **error)
{
    struct machine *machine = &live->machines[node];
    const char *program = live->options->redis_server;
    machine->live = live;
    machine->node = node;
    machine->follows = config_first_primary(live->scenario, node);
    machine->server = server_new(program, error);
    if (machine->server != NULL && live->scenario->redis.topology == TOPOLOGY_SENTINEL) {
        machine->sentinel = server_new(program, error);
    }
    return *error == NULL && (!has_clock_faults(live->scenario) || share_clock(machine, error));
}

void machine_clear(struct machine *machine)
{
    g_clear_pointer(&machine->console, console_close);
    server_free(machine->server);
    server_free(machine->sentinel);
    if (machine->clock != NULL) {
        munmap(machine->clock, sizeof *machine->clock);
    }
}

static void on_pushed(void *context, struct slice message)
{
    const struct machine *machine = context;
    watch_notice(machine->live->watch, machine->node, message);
}

static bool exists_in(const struct server *server, const char *name)
{
    g_autofree char *path = path_in(server, name);
    return access(path, F_OK) == 0;
}

bool machine_start_server(struct machine *machine, GError **error)
{
    const struct live *live = machine->live;
    struct server *server = machine->server;
    g_autofree char *port = g_strdup_printf("%d", machine->ports[SERVICE_REDIS]);
    const char *const *environment =
        machine->clock != NULL ? WORDS(PRELOAD_ENVIRONMENT, CLOCK_FILE_VARIABLE "=" CLOCK_FILE_NAME)
                               : NULL;
    bool lacks_cluster =
        live->scenario->redis.topology == TOPOLOGY_CLUSTER && !exists_in(server, "nodes.conf");
    if ((lacks_cluster && !write_file(server, "nodes.conf", config_of_cluster(machine), error)) ||
        !write_file(server, "redis.conf", config_of_server(machine), error) ||
        !server_start(server, WORDS("redis.conf", "--port", port), environment, error)) {
        return false;
    }
    machine->console = console_open(machine->live, server, on_pushed, machine, error);
    if (machine->console == NULL) {
        return false;
    }
    /* The confirmation is pushed, so no reply is due. */
    console_tell(machine->console, WORDS("PSUBSCRIBE", OBSERVER_CHANNEL_PREFIX "*"));
    console_send(machine->console, WORDS("PING"), console_ignore, NULL);
    console_drain(machine->console);
    return true;
}

/* A sentinel keeps what it has learnt in its configuration, so that is written only once. */
bool machine_start_sentinel(struct machine *machine, GError **error)
{
    struct server *sentinel = machine->sentinel;
    if (sentinel == NULL) {
        return true;
    }
    g_autofree char *port = g_strdup_printf("%d", machine->ports[SERVICE_SENTINEL]);
    return (exists_in(sentinel, "sentinel.conf") ||
            write_file(sentinel, "sentinel.conf", config_of_sentinel(machine), error)) &&
           server_start(sentinel, WORDS("sentinel.conf", "--port", port, "--sentinel"), NULL,
                        error);
}

void machine_kill(struct machine *machine)
{
    server_kill(machine->server);
    if (machine->sentinel != NULL) {
        server_kill(machine->sentinel);
    }
    g_clear_pointer(&machine->console, console_close);
    /* Replication leaves a snapshot, even where nothing is meant to be saved. */
    g_autofree char *snapshot = path_in(machine->server, "dump.rdb");
    unlink(snapshot);
}

static void signal_server(const struct server *server, int number)
{
    if (server != NULL && server_pid(server) != 0) {
        kill(server_pid(server), number);
    }
}

void machine_pause(struct machine *machine, bool begins)
{
    machine->pauses += begins ? 1 : -1;
    signal_server(machine->server, machine->pauses > 0 ? SIGSTOP : SIGCONT);
    signal_server(machine->sentinel, machine->pauses > 0 ? SIGSTOP : SIGCONT);
    if (machine_is_running(machine)) {
        /* What faults asked of it meanwhile is done and seen before any client is served. */
        console_excuse(machine->console);
        watch_refresh(machine->live->watch, machine->node);
        console_drain(machine->console);
    }
}

/* Servers come in by TCP, since Redis wants to know a peer's address. */
int machine_connect(const struct machine *machine, enum service service, bool from_a_server)
{
    bool to_sentinel = service == SERVICE_SENTINEL;
    if (from_a_server) {
        struct ip ip = to_sentinel ? ip_of_sentinel(machine->node) : ip_of_server(machine->node);
        return machine->console != NULL ? gate_connect(ip.text, machine->ports[service]) : -1;
    }
    return server_connect(to_sentinel ? machine->sentinel : machine->server, NULL);
}
