/* Turns one run's events into its record: checked, timed and counted. A run and its stored history
 * both go through here, so they cannot be judged differently. */
#pragma once

#include "sim/history/record.h"

struct meter;

/* The scenario must outlive the meter. */
struct meter *meter_new(const struct scenario *scenario);
/* A sink's `take`. */
void meter_event(void *meter, const struct event *event);
/* After EVENT_END, fills in all but `run`, `seed`, `digest`, `wall_us` and `kept`. The record's
 * arrays belong to the meter. */
void meter_read(struct meter *meter, struct run_record *record);
void meter_free(struct meter *meter);
