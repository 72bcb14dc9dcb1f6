/* The ways to make a scenario simpler. Each kind of edit offers numbered candidates, the boldest
 * first, and the search keeps whichever still shows the property. Every edit takes something away
 * that no other puts back, so the search ends. */
#pragma once

#include "sim/search/shrink/draft.h"
#include "sim/search/shrink/witness.h"

/* The simplest scenario so far. */
struct subject {
    const struct witness *witness;
    const struct violation *violation;
    bool scripted; /* each of its faults fires once, on one target, with fixed values */
};

enum offer {
    OFFER_END,     /* there is no candidate with this number or a higher one */
    OFFER_NOTHING, /* this one would change nothing */
    OFFER_MADE,
};

/* Changes a fresh draft of the subject's scenario into candidate `number`, from 0. */
typedef enum offer edit(const struct subject *subject, int number, struct draft *draft);

/* Scripts of what happened (replay.c). */
edit edit_stage_scene, edit_script_faults;
/* Fewer things (cuts.c). */
edit edit_idle_bystanders, edit_spare_servers;
edit edit_shorten, edit_drop_faults, edit_drop_clients, edit_thin_groups, edit_start_sooner;
/* Plainer values (values.c). */
edit edit_count_moments, edit_tidy_durations, edit_tidy_latency;

/* For a duration of zero or more. */
static inline int64_t rounded_up_us(int64_t us, int64_t unit_us)
{
    return (us + unit_us - 1) / unit_us * unit_us;
}

static inline struct range fixed(int64_t value)
{
    return (struct range){value, value};
}
