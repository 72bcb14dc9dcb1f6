/* What a worker believes about its lock, and the record of it. */
#pragma once

#include "sim/world/worker.h"

/* An event of this worker, now; of its lock and hold, where it has them. */
struct event worker_event(const struct worker *worker, enum event_kind kind);
void worker_record(const struct worker *worker, enum event_kind kind, enum outcome outcome,
                   int64_t since_us);

void belief_begin(struct worker *worker, const struct report *report);
/* Does nothing unless it believes. */
void belief_end(struct worker *worker, enum event_kind kind, enum outcome outcome);
/* Takes a new validity deadline, or NO_VALUE for none. */
void belief_extend(struct worker *worker, int64_t valid_until_us);
/* Sets the validity timer from the deadline and the process's clock. */
void belief_watch(struct worker *worker);
