/* The arithmetic of settings, majorities and retries. */
#include "lib/core/state.h"

#include <string.h>

#define SECOND_US INT64_C(1000000)
#define MAX_LEASE_US (SECOND_US * 3600 * 24 * 365)

struct wl_core_settings wl_core_defaults(void)
{
    return (struct wl_core_settings){.lease_us = 30 * SECOND_US,
                                     .max_hold_us = WL_NEVER_US,
                                     .drift = 0.01,
                                     .replica_acks = WL_CORE_ACKS_AUTO};
}

int64_t wl_trusted_us(const struct wl_core_settings *settings, int64_t lease_us)
{
    int64_t sent_us = lease_us / 1000 * 1000; /* Redis is told whole milliseconds */
    return sent_us - (int64_t)((double)sent_us * settings->drift);
}

const char *wl_lease_complaint(int64_t lease_us)
{
    return lease_us < 1000 || lease_us > MAX_LEASE_US ? "a lease must be from 1 ms to 365 days"
                                                      : NULL;
}

static const char *check_servers(const struct wl_core_settings *settings)
{
    if (settings->server_count == 0) {
        return "no server is given";
    }
    if (settings->topology == WL_TOPOLOGY_PRIMARY && settings->server_count > 1) {
        return "several servers must be a quorum, sentinels or a cluster";
    }
    if (settings->topology == WL_TOPOLOGY_QUORUM && settings->server_count > WL_MAX_LEGS) {
        return "a quorum has at most 16 servers";
    }
    if (settings->topology == WL_TOPOLOGY_SENTINEL && settings->sentinel_master == NULL) {
        return "Sentinel needs the master's name";
    }
    if (settings->topology == WL_TOPOLOGY_CLUSTER && settings->servers[0].database != 0) {
        return "a cluster has only database 0";
    }
    for (size_t i = 0; i < settings->server_count; i++) {
        const struct wl_address *address = &settings->servers[i].address;
        for (size_t j = 0; j < i; j++) {
            const struct wl_address *other = &settings->servers[j].address;
            if (address->port == other->port && strcmp(address->host, other->host) == 0) {
                return "a server is listed twice";
            }
        }
    }
    return NULL;
}

static const char *complete_times(struct wl_core_settings *settings)
{
    int64_t trusted_us = wl_trusted_us(settings, settings->lease_us);
    if (settings->renew_every_us == 0) {
        settings->renew_every_us = settings->lease_us / 3;
    }
    bool renews = settings->renew_every_us < WL_NEVER_US;
    if (settings->renew_every_us < 0 || (renews && settings->renew_every_us >= trusted_us)) {
        return "renewals must come more often than the lease, less its drift allowance";
    }
    if (settings->timeout_us == 0) {
        /* Short enough that a renewal which hangs leaves time for another. */
        int64_t spare_us = renews ? trusted_us - settings->renew_every_us : WL_NEVER_US;
        settings->timeout_us = MIN(3 * SECOND_US, MAX(spare_us / 2, SECOND_US / 10));
    }
    if (settings->timeout_us < 0 || settings->timeout_us > MAX_LEASE_US) {
        return "the timeout must be above 0 and at most 365 days";
    }
    return settings->max_hold_us > 0 ? NULL : "the cap on a hold must be above 0";
}

const char *wl_settings_complete(struct wl_core_settings *settings)
{
    if (!(settings->drift >= 0 && settings->drift < 1)) {
        return "the drift allowance must be at least 0 and below 1";
    }
    if (settings->replica_acks < WL_CORE_ACKS_AUTO) {
        return "the number of replica acknowledgements is negative";
    }
    const char *complaint = wl_lease_complaint(settings->lease_us);
    complaint = complaint != NULL ? complaint : check_servers(settings);
    return complaint != NULL ? complaint : complete_times(settings);
}

int64_t wl_majority_value(const struct wl_core *core, const int64_t *values)
{
    int64_t best = INT64_MIN;
    for (int i = 0; i < core->leg_count; i++) {
        int reaching = 0;
        for (int j = 0; j < core->leg_count; j++) {
            reaching += values[j] >= values[i];
        }
        best = reaching >= core->majority ? MAX(best, values[i]) : best;
    }
    return best;
}

int64_t wl_random_up_to(struct wl_core *core, int64_t limit)
{
    core->random = core->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(core->random >> 24) % (limit + 1);
}

int64_t wl_longest_pause_us(const struct wl_core *core)
{
    int64_t scale_us = MIN(core->settings.timeout_us, core->settings.lease_us / 5);
    return MAX(MIN(scale_us / 12, SECOND_US / 4), 1000);
}

int64_t wl_retry_us(struct wl_core *core, uint8_t *failures)
{
    enum { PROMPT_TRIES = 2, DOUBLINGS = 6 };
    *failures = MIN(*failures + 1, PROMPT_TRIES + 1 + DOUBLINGS);
    if (*failures <= PROMPT_TRIES) {
        return core->now_us;
    }
    int64_t pause_us = wl_longest_pause_us(core) >> (PROMPT_TRIES + 1 + DOUBLINGS - *failures);
    return core->now_us + pause_us - wl_random_up_to(core, pause_us / 2);
}
