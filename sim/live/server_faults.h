/* The servers' side of faults: the stage's `can_fault` and `fault`. */
#pragma once

#include "sim/live/live.h"

bool live_can_fault(void *stage, const struct fault_spec *spec, int node);
void live_take_fault(void *stage, const struct server_fault *fault);
