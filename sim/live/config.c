#include "sim/live/config.h"

#include "sim/live/gate.h"
#include "sim/servers/observer.h"
#include "sim/servers/settings.h"

/* Redis 6.2 counts the whole of CLIENT and CLUSTER as administrative. */
#define CLIENT_RIGHTS                                                                              \
    "+@all -@admin -@dangerous +info +role +client|setname +client|getname +client|id "            \
    "+cluster|slots +cluster|nodes +cluster|info +cluster|keyslot"

/* Sentinel learns that a promotion has worked from a question that it asks once a second. After a
 * split vote it waits twice this timeout, so that is no longer than it has to be. */
#define FAILOVER_TIMEOUT_MS 2000
#define FAILOVER_MESSAGES 10
#define UNARMED_FAILOVER_MS 60000

int config_shard_of_node(const struct scenario *scenario, int node)
{
    return scenario->redis.topology == TOPOLOGY_CLUSTER ? node % CLUSTER_SHARDS : 0;
}

int config_first_primary(const struct scenario *scenario, int node)
{
    int shard = config_shard_of_node(scenario, node);
    return topology_is_linked(scenario) && node != shard ? shard : -1;
}

static int first_slot_of(int shard)
{
    return (shard * CLUSTER_SLOTS + CLUSTER_SHARDS - 1) / CLUSTER_SHARDS;
}

int config_first_shard_of_slot(int slot)
{
    return slot * CLUSTER_SHARDS / CLUSTER_SLOTS;
}

struct node_id config_node_id(int node)
{
    struct node_id id;
    g_snprintf(id.text, sizeof id.text, "%040d", node + 1);
    return id;
}

int config_failover_after_ms(const struct scenario *scenario)
{
    const char *node_timeout = settings_value(&scenario->redis, "cluster-node-timeout", NULL);
    if (node_timeout != NULL && scenario->redis.topology == TOPOLOGY_CLUSTER) {
        return (int)g_ascii_strtoll(node_timeout, NULL, 10);
    }
    return (int)CLAMP(scenario->redis.failover_after_us / MILLISECOND, 1, G_MAXINT / 4);
}

static int failover_after_ms(const struct live *live)
{
    return live_has_started(live) ? config_failover_after_ms(live->scenario) : UNARMED_FAILOVER_MS;
}

static GString *common_settings(const struct live *live, struct ip ip, const char *client_rights)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "user default on >%s ~* &* %s\n", live->password, client_rights);
    g_string_append_printf(text, "user " ADMIN_USER " on >%s ~* &* +@all\n", live->admin_password);
    /* Redis 6.2 connects from the first address that it binds. */
    g_string_append_printf(text, "bind %s\n", ip.text);
    if (live->version->major >= 7) {
        g_string_append_printf(text, "bind-source-addr %s\n", ip.text);
    }
    return text;
}

static void add_replication(GString *text, const struct machine *machine)
{
    const struct live *live = machine->live;
    g_string_append_printf(text, "masteruser " ADMIN_USER "\nmasterauth %s\n",
                           live->admin_password);
    g_string_append(text, "replica-announce-ip " ANNOUNCED_IP "\nrepl-diskless-sync no\n");
    /* Redis's own defaults, in whole seconds. Replicas acknowledge once a second at any speed. */
    g_string_append_printf(text, "repl-timeout %d\nrepl-ping-replica-period %d\n",
                           (int)MAX(60 / live->scenario->speed, 3),
                           (int)MAX(10 / live->scenario->speed, 1));
    if (live->scenario->redis.topology == TOPOLOGY_CLUSTER) {
        g_string_append_printf(text,
                               "cluster-enabled yes\ncluster-announce-ip " ANNOUNCED_IP
                               "\ncluster-allow-replica-migration no\ncluster-node-timeout %d\n",
                               failover_after_ms(live));
    } else if (machine->follows >= 0) {
        g_string_append_printf(text, "replicaof " ANNOUNCED_IP " %d\n",
                               live->machines[machine->follows].ports[SERVICE_REDIS]);
    }
}

char *config_of_server(const struct machine *machine)
{
    const struct redis_settings *redis = &machine->live->scenario->redis;
    GString *text = common_settings(machine->live, ip_of_server(machine->node), CLIENT_RIGHTS);
    g_string_append(text, "hz 100\ndatabases 1\n");
    if (redis->aof) {
        /* Only the process is killed, so what it has written is safe without waiting for a disk. */
        g_string_append(text, "appendonly yes\nappendfsync no\n");
    }
    for (char **setting = redis->config; setting != NULL && *setting != NULL; setting += 2) {
        g_string_append_printf(text, "%s %s\n", setting[0], setting[1]);
    }
    if (topology_is_linked(machine->live->scenario)) {
        add_replication(text, machine);
    }
    g_string_append_printf(text, "notify-keyspace-events " OBSERVER_NOTIFICATIONS "%s\n",
                           settings_value(redis, "notify-keyspace-events", ""));
    return g_string_free(text, FALSE);
}

static void add_monitoring(GString *text, const struct live *live)
{
    const char *master = SENTINEL_MASTER_NAME;
    int lag_ms = (int)(MIN(live->scenario->redis.replication_lag_us.high, HOUR) / MILLISECOND);
    g_string_append_printf(text, "sentinel monitor %s " ANNOUNCED_IP " %d %d\n", master,
                           live->machines[0].ports[SERVICE_REDIS],
                           live->scenario->redis.nodes / 2 + 1);
    g_string_append_printf(text, "sentinel auth-user %s " ADMIN_USER "\n", master);
    g_string_append_printf(text, "sentinel auth-pass %s %s\n", master, live->admin_password);
    g_string_append_printf(text, "sentinel down-after-milliseconds %s %d\n", master,
                           failover_after_ms(live));
    g_string_append_printf(text, "sentinel failover-timeout %s %d\n", master,
                           FAILOVER_TIMEOUT_MS + FAILOVER_MESSAGES * lag_ms);
}

char *config_of_sentinel(const struct machine *machine)
{
    const struct live *live = machine->live;
    GString *text = common_settings(live, ip_of_sentinel(machine->node), "+@all");
    g_string_append_printf(text, "sentinel myid %s\n", config_node_id(machine->node).text);
    g_string_append(text, "sentinel announce-ip " ANNOUNCED_IP "\n");
    g_string_append_printf(text, "sentinel sentinel-user " ADMIN_USER "\n");
    g_string_append_printf(text, "sentinel sentinel-pass %s\n", live->admin_password);
    add_monitoring(text, live);
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        const int *ports = live->machines[node].ports;
        if (node > 0) {
            g_string_append_printf(
                text, "sentinel known-replica " SENTINEL_MASTER_NAME " " ANNOUNCED_IP " %d\n",
                ports[SERVICE_REDIS]);
        }
        if (node != machine->node) {
            g_string_append_printf(
                text, "sentinel known-sentinel " SENTINEL_MASTER_NAME " " ANNOUNCED_IP " %d %s\n",
                ports[SERVICE_SENTINEL], config_node_id(node).text);
        }
    }
    return g_string_free(text, FALSE);
}

char *config_of_cluster(const struct machine *machine)
{
    const struct live *live = machine->live;
    GString *text = g_string_new(NULL);
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        const int *ports = live->machines[node].ports;
        int shard = config_shard_of_node(live->scenario, node);
        g_string_append_printf(text, "%s " ANNOUNCED_IP ":%d@%d %s", config_node_id(node).text,
                               ports[SERVICE_REDIS], ports[SERVICE_BUS],
                               node == machine->node ? "myself," : "");
        if (node == shard) {
            g_string_append_printf(text, "master - 0 0 %d connected %d-%d\n", shard + 1,
                                   first_slot_of(shard), first_slot_of(shard + 1) - 1);
        } else {
            g_string_append_printf(text, "slave %s 0 0 %d connected\n", config_node_id(shard).text,
                                   shard + 1);
        }
    }
    g_string_append_printf(text, "vars currentEpoch %d lastVoteEpoch 0\n", CLUSTER_SHARDS);
    return g_string_free(text, FALSE);
}
