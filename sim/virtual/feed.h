/* The primary's end of replication. The simulator attaches to the real primary as a replica would,
 * and sends what it is given down a simulated link, a chunk for each command. */
#pragma once

#include "sim/virtual/run.h"

/* A link's message is this, then the owners, then the stream's bytes. */
struct chunk {
    int64_t offset; /* of the stream, once these bytes are applied */
    int64_t sent_us;
    guint owner_count;
    bool snapshot; /* the first: Redis's answer to PSYNC, with its data */
};

/* The stream doesn't say whose command created a key. */
struct chunk_owner {
    int lock;
    struct sender owner;
};

/* Attaches to the primary, and returns the first chunk, which the caller sends and frees. */
GString *feed_open(struct virtual_node *primary, struct link *link);
/* Takes a replica's acknowledgement, or its first request. */
void feed_request(struct virtual_node *primary, struct request *request);
/* Returns false if the link is a client's. */
bool feed_hang_up(struct virtual_node *primary, struct link *link);
/* Sends on what the primary has written since the last call. */
void feeds_read(struct virtual_node *primary);
