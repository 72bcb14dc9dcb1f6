/* A client process: its lives, and the host that it gives its lock. */
#pragma once

#include "sim/world/world.h"

void process_init(struct world *world, int client);
void process_start(struct process *process);
/* Kills it, on the record. */
void process_crash(struct process *process);
/* The same in silence, once the run is over. */
void process_stop(struct process *process);

bool part_is_paused(const struct process *process, struct part part);
int64_t process_now_us(const struct process *process);
void process_set_rate(struct process *process, double rate);

/* An event of this process, now. */
struct event process_event(const struct process *process, enum event_kind kind);
