/* A client's link, at its server's end. Redis doesn't order commands across sockets, so most go
 * down one shared connection. A link gets a real connection of its own for what Redis keeps for
 * each: a transaction, a blocked command, or the offset that WAIT waits for. */
#pragma once

#include "sim/virtual/run.h"

void session_request(struct virtual_node *node, struct request *request);
void session_hang_up(struct virtual_node *node, struct link *link);

/* Follows anything that may have woken a blocked client or fed the replication stream. */
void sessions_catch_up(struct virtual_node *node);
/* The server's clock has jumped or changed its rate. */
void sessions_follow_clock(struct virtual_node *node);
