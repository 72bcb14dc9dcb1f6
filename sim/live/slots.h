/* A cluster's slots: where each lock lives, and moving one as an operator would. */
#pragma once

#include "sim/live/live.h"

/* Asks the cluster for every lock's slot. */
struct slots *slots_new(struct live *live);
/* Takes NULL. */
void slots_free(struct slots *slots);

/* Whether the node has a held lock whose slot can move now. */
bool slots_can_move(const struct slots *slots, int node);
/* Begins the moves. Clients are sent after the keys with ASK, and a little later with MOVED. */
void slots_move(struct slots *slots, int node);
