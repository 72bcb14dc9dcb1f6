/* What the parts of the core share. docs/watchlock-internals.md explains how they fit. */
#pragma once

#include <sys/param.h>

#include "lib/core/agenda.h"
#include "lib/core/command.h"
#include "lib/core/core.h"
#include "lib/core/table.h"

/* Before every time that the core is given. */
#define WL_LONG_AGO_US (-WL_NEVER_US)

/* A lock has one leg on each server of a quorum, and otherwise just one. */
#define WL_MAX_LEGS 16
typedef uint16_t wl_legs;

enum wl_script {
    WL_SCRIPT_ACQUIRE,
    WL_SCRIPT_RENEW,
    WL_SCRIPT_RELEASE,
    WL_SCRIPT_RAISE,
    WL_SCRIPT_FORCE,
    WL_SCRIPT_COUNT,
};

#define WL_SHA_SIZE 40

struct wl_core {
    const struct wl_effects *effects;
    void *context;
    struct wl_core_settings settings; /* with the defaults filled in, and without its pointers */
    char id[2 * sizeof((struct wl_core_settings){0}.id) + 1]; /* in hex, and then a colon */
    uint64_t random;
    int leg_count;
    int majority;

    /* The present input. */
    int64_t now_us;
    bool ticking;
    const struct wl_call *caller; /* its thread is awake, so it needs no `ready` */

    struct wl_agenda agenda;
    struct wl_command command;
    char shas[WL_SCRIPT_COUNT][WL_SHA_SIZE];

    struct wl_list nodes;
    struct wl_node *leg_nodes[WL_MAX_LEGS]; /* except in a cluster */
    struct wl_discovery *discovery;         /* with Sentinel or Cluster */

    struct wl_table locks;
    struct wl_table owners;
    struct wl_table channels;
    struct wl_list tasks;
    int64_t claims_made;
    size_t claim_count;
    bool closing;

    struct wl_renewal *renewals; /* that wait to be put in batches */
    size_t renewal_count;
    size_t renewal_capacity;
    int64_t latest_round_us; /* the latest time at which renewals are due */
};

static inline wl_legs wl_leg(int leg)
{
    return (wl_legs)(1U << leg);
}

static inline wl_legs wl_all_legs(const struct wl_core *core)
{
    return (wl_legs)((1U << core->leg_count) - 1);
}

static inline bool wl_is_majority(const struct wl_core *core, wl_legs legs)
{
    return __builtin_popcount(legs & wl_all_legs(core)) >= core->majority;
}

/* The greatest value that a majority of the legs reach. */
int64_t wl_majority_value(const struct wl_core *core, const int64_t *values);
/* From 0 to `limit`. */
int64_t wl_random_up_to(struct wl_core *core, int64_t limit);
/* The longest pause between two tries of anything. */
int64_t wl_longest_pause_us(const struct wl_core *core);
/* Counts a failure, and says when to try again: at once, then after ever longer pauses. */
int64_t wl_retry_us(struct wl_core *core, uint8_t *failures);

/* Checks the settings, and fills in their defaults. Returns NULL, or what is wrong. */
const char *wl_settings_complete(struct wl_core_settings *settings);
/* NULL, or what is wrong with it. */
const char *wl_lease_complaint(int64_t lease_us);
/* How long a holder counts on a lease, from when it asked. */
int64_t wl_trusted_us(const struct wl_core_settings *settings, int64_t lease_us);
