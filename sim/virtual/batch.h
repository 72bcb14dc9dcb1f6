/* Runs commands on a server at the present instant, and observes what they did to the locks' keys.
 *
 * A step is sent as: set the clock, the command, and a PTTL of each lock that it names. Its
 * notifications have all come before the tap's next reply: the next step's clock, or a last PING.
 * Steps pile up on the tap until the simulation needs a result, so that many share a round trip. */
#pragma once

#include "sim/virtual/run.h"

struct step {
    struct request *request; /* answered when the step settles; NULL to look at keys only */
    struct slice command;    /* empty: nothing is sent */
    /* With no command, the reply, which must last until then. Without either, the request is a
     * subscription's, and is served in its turn. */
    struct slice reply;
    struct connection *connection; /* NULL for the tap */
    enum fault_kind cause;         /* with no request: what to blame for a key that has vanished */
};

void batch_init(struct batch *batch);
void batch_clear(struct batch *batch);

/* A step on another connection, or on a server that needs close watching, settles at once. */
void batch_add(struct virtual_node *node, const struct step *step, const int *locks, guint count);
/* Reads the results of every server's steps. */
void batches_settle(struct run *run);
/* Brings the server's clock up to now, with nothing left unsettled. */
void batch_tick(struct virtual_node *node);

/* Makes this server's word on every key the one that counts. */
void batch_adopt_keys(struct virtual_node *node, enum fault_kind cause);
