/* Which node speaks for each lock. Sentinel and Cluster decide their own failovers, so their
 * servers are asked all the time what they are. The one that was promoted last speaks for its
 * shard, even while a deposed primary still takes writes. */
#pragma once

#include "sim/live/live.h"

struct roles *roles_new(struct live *live);
void roles_free(struct roles *roles);

/* Asks every running server, which also shows how promptly each answers. */
void roles_poll(struct roles *roles);
/* Asks this one now, if it may have been promoted since it was last asked. */
void roles_check_replica(struct roles *roles, int node);
/* How much of the replication stream a replica had when it was last asked. */
int64_t roles_offset(const struct roles *roles, int node);

bool roles_speaks(const struct roles *roles, int node, int lock);
int roles_leader(const struct roles *roles, int shard);
void roles_promote(struct roles *roles, int node);
/* The lock's key lives in this shard from now on. */
void roles_place(struct roles *roles, int lock, int shard);
