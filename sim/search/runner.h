/* A runner is the process that runs seeds for a search: it simulates, checks and packs, so that
 * the search only has to store. */
#pragma once

#include "sim/search/pool.h"

struct runner_setup {
    const struct engine_type *engine;
    const struct pool_options *options;
};

/* Serves the socket until it closes or something fails. For keeper_start(), with a runner_setup. */
void runner_serve(int fd, void *setup);
