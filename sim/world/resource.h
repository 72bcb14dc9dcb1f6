/* What the locks protect: one resource for each lock name. With fencing, it refuses a token that is
 * lower than one it has seen. */
#pragma once

#include "sim/world/world.h"

/* The bytes of a request to the resource, and of its reply. */
struct access {
    int64_t number; /* tells a late reply from the one awaited */
    int64_t hold;
    int64_t token;
    bool write;
    bool accepted;
};

struct access access_in(const char *bytes, size_t size);
void resource_serve(struct world *world, struct request *request);
