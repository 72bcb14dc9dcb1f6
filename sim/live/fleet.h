/* Brings a run's servers up, and waits until they are what the topology says. */
#pragma once

#include "sim/live/live.h"

/* A failure is left in live->error. */
void fleet_start(struct live *live);
/* Lets Sentinel or Cluster fail over. Until the run begins they are very patient, so that starting
 * servers and drivers on a busy machine deposes nobody. */
void fleet_arm(struct live *live);
