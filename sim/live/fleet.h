/* Brings a run's servers up, and waits until they are what the topology says. */
#pragma once

#include "sim/live/live.h"

/* A failure is left in live->error. */
void fleet_start(struct live *live);
