/* The replica's end of replication. A real replica is pointed at the simulator, which gives it the
 * primary's stream as the simulated link delivers it. What Redis would do on a real timer, the
 * simulator does in its own time: it acknowledges each second, and reconnects. */
#pragma once

#include "sim/virtual/run.h"

/* Once stopped, it is freed with g_free(). */
struct replica *replica_new(struct virtual_node *node);

/* Starts the run in step with the primary. */
void replica_start(struct replica *replica);
/* After its own restart, or a failover: it asks the primary of the moment for everything. */
void replica_follow(struct replica *replica);
void replica_stop(struct replica *replica, bool keeps_data);
/* Stops following, and makes the server a primary. */
void replica_promote(struct replica *replica);
/* Whether it has seen more of the stream than the other. */
bool replica_is_ahead(const struct replica *replica, const struct replica *other);
