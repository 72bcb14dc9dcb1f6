/* Measures one run's timings, an event at a time. Like the checkers it knows nothing of engines,
 * and its memory grows with clients and locks, not with events. */
#pragma once

#include "sim/history/event.h"
#include "sim/timing/timings.h"

struct stopwatch;

/* Adds its samples to *into, which is complete once EVENT_END has been given. Both arguments must
 * outlive it. Events' indexes must lie within the scenario. */
struct stopwatch *stopwatch_new(const struct scenario *scenario, struct timings *into);
void stopwatch_event(struct stopwatch *stopwatch, const struct event *event);
void stopwatch_free(struct stopwatch *stopwatch);
