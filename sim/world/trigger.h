/* When the scenario's faults fire, and on whom. A target with members (a group, `all`, or every
 * node) gives each member a trigger of its own, which draws and counts by itself. */
#pragma once

#include "sim/world/network.h"

struct trigger_set *triggers_new(struct world *world);
void triggers_start(struct trigger_set *set);
void triggers_free(struct trigger_set *set);

/* The message is about to leave. Both may fire faults; the first sets `watched` and `command`. */
void triggers_see_request(struct trigger_set *set, struct message *message);
void triggers_see_reply(struct trigger_set *set, struct message *message);
