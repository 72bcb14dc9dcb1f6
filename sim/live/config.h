/* The configuration files of a run's servers and sentinels. Each knows the others from the start,
 * which saves the seconds that discovery takes, and knows them only by their proxied addresses. */
#pragma once

#include "sim/live/machine.h"

#define CLUSTER_SHARDS 3
#define CLUSTER_SLOTS 16384

/* The node that this one follows at first; -1 if it starts as a primary. */
int config_first_primary(const struct scenario *scenario, int node);
/* In a cluster, shard i starts with node i for its primary. */
int config_shard_of_node(const struct scenario *scenario, int node);
int config_first_shard_of_slot(int slot);

/* The silence after which a server counts as down, from fleet_arm() on. */
int config_failover_after_ms(const struct scenario *scenario);

struct node_id {
    char text[41];
};

/* Its name in a cluster, or its sentinel's. */
struct node_id config_node_id(int node);

/* The caller frees these. */
char *config_of_server(const struct machine *machine);
char *config_of_sentinel(const struct machine *machine);
char *config_of_cluster(const struct machine *machine);
