/* A hold and its watchdog. A round of renewal opens at `renew_from_us`, and is over once a majority
 * has confirmed a command sent since then. Until it is, every failure is retried. */
#include "lib/core/claim.h"
#include "lib/core/route.h"
#include "lib/core/task.h"

struct wl_hold_state wl_hold_state_of(const struct wl_claim *claim)
{
    return (struct wl_hold_state){claim->count, claim->token, claim->valid_until_us, claim->renews};
}

static struct wl_notice notice_of(const struct wl_claim *claim)
{
    return (struct wl_notice){.owner = claim->owner,
                              .name = claim->lock->name,
                              .name_size = claim->lock->entry.key_size,
                              .tag = claim->tag,
                              .hold = wl_hold_state_of(claim),
                              .cause = claim->loss};
}

const char *wl_hold_loss(const struct wl_claim *claim, int64_t now_us)
{
    if (claim->state != WL_HELD || now_us < claim->valid_until_us) {
        return claim->loss;
    }
    if (claim->valid_until_us == claim->ends_us) {
        return "the hold reached its cap";
    }
    return claim->renews ? "the lease could not be renewed in time" : "the fixed lease ran out";
}

/* The key is left until the owner unlocks, since its thread may still be at work. */
void wl_hold_lose(struct wl_core *core, struct wl_claim *claim, const char *cause)
{
    if (claim->state != WL_HELD) {
        return;
    }
    claim->state = WL_FORFEIT;
    claim->loss = cause;
    claim->valid_until_us = MIN(claim->valid_until_us, core->now_us);
    wl_job_cancel(&core->agenda, &claim->job);
    struct wl_notice notice = notice_of(claim);
    core->effects->lost(core->context, &notice);
    if (claim->task != NULL) {
        wl_task_finish(core, claim->task, WL_LOST, cause);
    }
}

/* A renewal comes a little early if it can then share a batch. */
static void plan_round(struct wl_core *core, struct wl_claim *claim, int64_t confirmed_us)
{
    int64_t every_us = core->settings.renew_every_us;
    int64_t due_us = confirmed_us + every_us;
    claim->restorable = core->leg_count > 1 ? wl_all_legs(core) : 0;
    claim->failures = 0;
    if (!claim->renews) {
        claim->renew_from_us = WL_NEVER_US;
    } else if (due_us < core->latest_round_us) {
        claim->renew_from_us = due_us;
    } else {
        if (due_us - core->latest_round_us > every_us / 20) {
            core->latest_round_us = due_us;
        }
        claim->renew_from_us = core->latest_round_us;
    }
}

void wl_hold_begin(struct wl_core *core, struct wl_claim *claim, struct wl_owner *owner)
{
    claim->state = WL_HELD;
    claim->was_held = true;
    claim->count = 1;
    claim->ends_us = core->now_us + core->settings.max_hold_us;
    claim->valid_until_us = MIN(claim->valid_until_us, claim->ends_us);
    wl_list_insert_before(&owner->holds, &claim->in_owner);
    plan_round(core, claim, wl_majority_value(core, claim->confirmed_us));
    wl_job_soon(&core->agenda, &claim->job);
}

/* Takes in what the legs have confirmed or denied since the last step. */
static void revalue(struct wl_core *core, struct wl_claim *claim)
{
    int64_t confirmed_us = wl_majority_value(core, claim->confirmed_us);
    int64_t valid_until_us =
        MIN(confirmed_us + wl_trusted_us(&core->settings, claim->lease_us), claim->ends_us);
    if (valid_until_us <= core->now_us) {
        wl_hold_lose(core, claim, "Redis no longer has the lock");
        return;
    }
    bool longer = valid_until_us > claim->valid_until_us;
    claim->valid_until_us = valid_until_us;
    if (confirmed_us >= claim->renew_from_us) {
        plan_round(core, claim, confirmed_us);
        if (claim->task != NULL) {
            wl_task_finish(core, claim->task, WL_OK, NULL);
            return;
        }
    }
    if (longer && core->effects->renewed != NULL) {
        struct wl_notice notice = notice_of(claim);
        notice.started_us = confirmed_us;
        core->effects->renewed(core->context, &notice);
    }
}

static void renew(struct wl_core *core, struct wl_claim *claim)
{
    wl_legs idle = claim->placed & ~claim->renewing & ~claim->busy;
    claim->restorable = 0;
    for (int leg = 0; leg < core->leg_count; leg++) {
        if ((idle & wl_leg(leg)) == 0 || claim->confirmed_us[leg] >= claim->renew_from_us) {
            continue;
        }
        struct wl_node *node = wl_claim_reach(core, claim, leg);
        if (node != NULL && !wl_renewal_add(core, claim, leg, node)) {
            wl_node_fail(core, node, WL_SYSTEM, "out of memory");
            wl_job_park(&core->agenda, &claim->job);
        }
    }
}

/* Otherwise a quorum's majority wears away, one restart at a time. */
static void restore(struct wl_core *core, struct wl_claim *claim)
{
    wl_legs lacking =
        claim->restorable & ~wl_claim_confirmed(core, claim) & ~claim->renewing & ~claim->busy;
    for (int leg = 0; leg < core->leg_count; leg++) {
        if ((lacking & wl_leg(leg)) != 0 && wl_route_reach(core, claim->lock->slot, leg) != NULL) {
            claim->restorable &= ~wl_leg(leg);
            wl_attempt_send(core, claim, leg, false);
        }
    }
}

void wl_hold_step(struct wl_core *core, struct wl_claim *claim)
{
    const char *loss = wl_hold_loss(claim, core->now_us);
    if (loss != NULL) {
        wl_hold_lose(core, claim, loss);
    } else {
        revalue(core, claim);
    }
    if (claim->state != WL_HELD) {
        return;
    }
    if (!claim->renews && claim->task == NULL) {
        claim->renew_from_us = WL_NEVER_US; /* an extension has timed out */
    }
    int64_t due_us = MAX(claim->renew_from_us, claim->retry_us);
    if (core->now_us >= due_us && (core->ticking || claim->task != NULL)) {
        renew(core, claim);
        due_us = WL_NEVER_US;
    } else if (claim->renews) {
        restore(core, claim);
    }
    wl_job_at(&core->agenda, &claim->job, MIN(due_us, claim->valid_until_us));
}

static void look_again(struct wl_core *core, struct wl_claim *claim)
{
    if (claim->state == WL_HELD) {
        wl_job_soon(&core->agenda, &claim->job);
    }
}

/* A fixed lease has no renewal to find out by, so it is taken to have gone with the data. */
static void check_now(struct wl_core *core, struct wl_claim *claim)
{
    if (claim->state != WL_HELD) {
        return;
    }
    if (claim->renews) {
        claim->renew_from_us = core->now_us;
    }
    for (int leg = 0; leg < core->leg_count && !claim->renews; leg++) {
        if (claim->confirmed_us[leg] < wl_route_node(core, claim->lock->slot, leg)->restarted_us) {
            claim->confirmed_us[leg] = WL_LONG_AGO_US;
        }
    }
    wl_job_soon(&core->agenda, &claim->job);
}

void wl_holds_review(struct wl_core *core, bool replaced)
{
    wl_claims_each(core, replaced ? check_now : look_again);
}
