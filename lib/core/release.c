/* Takes a claim's key off every server that may have it, however long that takes. Where an acquire
 * may still be on its way, the release leaves a marker that voids it.
 *
 * The caller hears as soon as a majority has answered. The claim stays until replicas have the
 * release too, since a failover would otherwise bring the key back. */
#include "lib/core/claim.h"
#include "lib/core/replicas.h"
#include "lib/core/scripts.h"
#include "lib/core/task.h"

void wl_release_begin(struct wl_core *core, struct wl_claim *claim)
{
    if (claim->task != NULL) {
        claim->task->claim = NULL;
        claim->task = NULL;
    }
    if (claim->state == WL_LEAVING) {
        return;
    }
    claim->state = WL_LEAVING;
    claim->count = 0;
    claim->failures = 0;
    claim->retry_us = WL_LONG_AGO_US;
    claim->ends_us = WL_NEVER_US;
    wl_list_remove(&claim->in_owner);
    wl_job_soon(&core->agenda, &claim->job);
}

static void confirmed(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    wl_legs leg = wl_leg(answer->request->leg);
    claim->busy &= ~leg;
    /* A server that answers but can't finish is given up on once the key has expired anyway. */
    if (answer->reply != NULL && claim->ends_us == WL_NEVER_US) {
        claim->ends_us = core->now_us + claim->lease_us + core->settings.timeout_us;
    }
    if (answer->result == WL_RESULT_REPLY ||
        (answer->reply != NULL && core->now_us >= claim->ends_us)) {
        claim->placed &= ~leg;
        wl_job_soon(&core->agenda, &claim->job);
    } else {
        claim->unsure |= answer->result == WL_RESULT_UNKNOWN ? leg : 0;
        wl_claim_fail(core, claim, answer);
    }
}

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    wl_legs leg = wl_leg(answer->request->leg);
    struct wl_answer result = *answer;
    if (wl_reply_is(answer->reply, "WRONGTYPE ")) {
        result.result = WL_RESULT_REPLY; /* another kind of lock has the name now */
    }
    if (result.result != WL_RESULT_REPLY) {
        claim->resent |= result.result == WL_RESULT_UNKNOWN ? leg : 0;
        confirmed(core, &result);
        return;
    }
    /* After a release with an unknown outcome, a missing key is most likely its doing. */
    if (answer->reply->integer == 1 || (claim->resent & leg) != 0) {
        claim->deleted |= leg;
    } else {
        claim->absent |= leg & ~claim->deleted;
    }
    wl_job_soon(&core->agenda, &claim->job);
    wl_replicas_confirm(core, &result, confirmed);
}

static bool send_release(struct wl_core *core, struct wl_claim *claim, int leg, bool first)
{
    struct wl_node *node = wl_claim_reach(core, claim, leg);
    if (node == NULL) {
        return false;
    }
    /* The marker is also the write that a repeated WAIT waits for. */
    int64_t void_until_us = 0;
    if ((claim->unsure & wl_leg(leg)) != 0) {
        void_until_us =
            MAX(*wl_claim_not_after_us(core, claim, leg), wl_node_clock_us(core, node)) +
            core->settings.timeout_us;
    }
    struct wl_link *link = wl_claim_lane(core, claim, node);
    wl_script_release(core, node, claim, void_until_us);
    return wl_claim_send(core, claim, link,
                         (struct wl_request){.handler = answered,
                                             .leg = leg,
                                             .purpose = {WL_OP_RELEASE, .first = first}});
}

static void tell_caller(struct wl_core *core, struct wl_claim *claim)
{
    if (wl_is_majority(core, claim->deleted)) {
        wl_task_finish(core, claim->task, WL_OK, NULL);
    } else if (!wl_is_majority(core, claim->deleted | (claim->placed & ~claim->absent))) {
        wl_task_finish(core, claim->task, WL_LOST, "Redis no longer had the lock");
    }
}

void wl_release_step(struct wl_core *core, struct wl_claim *claim)
{
    if (claim->task != NULL) {
        tell_caller(core, claim);
    }
    if ((claim->placed | claim->busy | claim->renewing) == 0) {
        wl_claim_free(core, claim);
        return;
    }
    bool due = core->now_us >= claim->retry_us;
    bool first = claim->was_held && (claim->busy | claim->deleted | claim->absent) == 0;
    for (int leg = 0; due && leg < core->leg_count; leg++) {
        if ((claim->placed & ~claim->busy & wl_leg(leg)) != 0) {
            first &= !send_release(core, claim, leg, first);
        }
    }
    wl_job_at(&core->agenda, &claim->job, due ? WL_NEVER_US : claim->retry_us);
}
