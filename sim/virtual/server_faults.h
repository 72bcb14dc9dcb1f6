/* What a fault does to a real server under the virtual clock. */
#pragma once

#include "sim/virtual/run.h"

bool server_can_fault(void *stage, const struct fault_spec *spec, int index);
void server_take_fault(void *stage, const struct server_fault *fault);

/* Undoes what a fault that lasts to the run's end would leave for the next run. */
void server_lift_faults(struct virtual_node *node);
