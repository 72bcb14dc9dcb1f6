#include "sim/live/fleet.h"

#include <string.h>

#include "sim/live/config.h"
#include "sim/live/slots.h"

#define FORMING_PATIENCE_US (60 * SECOND)
#define POLL_US (5 * MILLISECOND)

static int occurrences(struct console *console, const char *const *command, const char *text)
{
    g_autoptr(GString) reply = console_ask(console, command);
    int count = 0;
    for (const char *at = reply->str; (at = strstr(at, text)) != NULL; at++) {
        count++;
    }
    return count;
}

static bool replicates(const struct machine *machine)
{
    const struct live *live = machine->live;
    const char *const *info = WORDS("INFO", "replication");
    int replicas = 0;
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        replicas += live->machines[node].follows == machine->node;
    }
    return machine->follows >= 0 ? occurrences(machine->console, info, "link_status:up") == 1
                                 : occurrences(machine->console, info, "state=online") == replicas;
}

static bool has_joined_cluster(const struct machine *machine)
{
    return occurrences(machine->console, WORDS("CLUSTER", "INFO"), "cluster_state:ok") == 1 &&
           occurrences(machine->console, WORDS("CLUSTER", "NODES"), " connected") ==
               machine->live->scenario->redis.nodes;
}

static bool sentinel_sees_all(const struct machine *machine)
{
    struct live *live = machine->live;
    struct console *console =
        console_open(live, machine->sentinel, console_ignore, NULL, &live->error);
    const char *const *replicas = WORDS("SENTINEL", "REPLICAS", SENTINEL_MASTER_NAME);
    const char *const *sentinels = WORDS("SENTINEL", "SENTINELS", SENTINEL_MASTER_NAME);
    int others = live->scenario->redis.nodes - 1;
    bool sees_all = console != NULL &&
                    occurrences(console, replicas, "link-status\r\n$2\r\nok") == others &&
                    occurrences(console, sentinels, "flags\r\n$8\r\nsentinel\r\n") == others;
    console_close(console);
    return sees_all;
}

static void await_each(struct live *live, bool (*is_ready)(const struct machine *),
                       const char *what)
{
    int64_t deadline_us = g_get_monotonic_time() + FORMING_PATIENCE_US;
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        while (live->error == NULL && !is_ready(&live->machines[node])) {
            int64_t next_us = g_get_monotonic_time() + POLL_US;
            while (g_get_monotonic_time() < next_us) {
                loop_wait(&live->loop, next_us);
            }
            if (next_us > deadline_us) {
                live_fail(live, error_new(ERROR_RUN, "cannot set up Redis: redis-%d never %s",
                                          node + 1, what));
            }
        }
    }
}

static void start_each(struct live *live, bool (*start)(struct machine *, GError **))
{
    for (int node = 0; node < live->scenario->redis.nodes && live->error == NULL; node++) {
        start(&live->machines[node], &live->error);
    }
}

void fleet_start(struct live *live)
{
    enum topology topology = live->scenario->redis.topology;
    start_each(live, machine_start_server);
    if (topology_is_linked(live->scenario)) {
        await_each(live, replicates, "finished its first synchronisation");
    }
    if (topology == TOPOLOGY_SENTINEL) {
        start_each(live, machine_start_sentinel);
        await_each(live, sentinel_sees_all, "had its sentinel reach the others");
    }
    if (topology == TOPOLOGY_CLUSTER) {
        await_each(live, has_joined_cluster, "joined the cluster");
        live->slots = live->error == NULL ? slots_new(live) : NULL;
    }
}

static void arm_sentinel(const struct machine *machine, const char *after_ms)
{
    struct live *live = machine->live;
    struct console *console =
        console_open(live, machine->sentinel, console_ignore, NULL, &live->error);
    if (console != NULL) {
        console_send(
            console,
            WORDS("SENTINEL", "SET", SENTINEL_MASTER_NAME, "down-after-milliseconds", after_ms),
            NULL, NULL);
        console_drain(console);
        console_close(console);
    }
}

void fleet_arm(struct live *live)
{
    g_autofree char *after_ms = g_strdup_printf("%d", config_failover_after_ms(live->scenario));
    for (int node = 0; node < live->scenario->redis.nodes && live->error == NULL; node++) {
        const struct machine *machine = &live->machines[node];
        if (machine->sentinel != NULL) {
            arm_sentinel(machine, after_ms);
        } else if (live->scenario->redis.topology == TOPOLOGY_CLUSTER) {
            console_send(machine->console, WORDS("CONFIG", "SET", "cluster-node-timeout", after_ms),
                         NULL, NULL);
        }
    }
}
