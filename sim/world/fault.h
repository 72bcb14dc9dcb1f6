/* Faults in force: what each does when it fires, and undoes when it ends. */
#pragma once

#include "sim/world/world.h"

/* One firing. It stays on its process's or node's list while it lasts. */
struct fault {
    struct world *world;
    const struct fault_spec *spec;
    struct process *process; /* or NULL, for a node */
    int thread;              /* 0: every worker */
    int node;                /* or -1 */
    int64_t by_us;
    int64_t for_us;
    bool one_message; /* a delay of the message that set it off, and of nothing else */
    int64_t since_us;
    struct timer timer;
    GList entry;
};

/* Fires a copy, with the fields before `since_us` set. Returns false if it had nothing to act on.
 */
bool fault_fire(const struct fault *plan);
/* Whether the node is still there, and its stage has anything for this fault to act on. */
bool node_is_open_to(const struct world *world, int node, const struct fault_spec *spec);
void faults_free(struct world *world);
