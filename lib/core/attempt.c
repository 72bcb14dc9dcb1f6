/* One attempt to take a lock. It asks every leg once and never again: whatever goes wrong, the
 * claim is released, and its task starts another.
 *
 * The token is the greatest that a majority gave. Before the grant counts, the counters of a
 * majority are raised to it, so that the next majority meets it on at least one server. */
#include "lib/core/claim.h"
#include "lib/core/replicas.h"
#include "lib/core/route.h"
#include "lib/core/scripts.h"
#include "lib/core/task.h"

static void fail_leg(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    wl_legs leg = wl_leg(answer->request->leg);
    claim->busy &= ~leg;
    claim->unsure |= answer->result != WL_RESULT_RETRY ? leg : 0;
    if (claim->state == WL_ASKING) {
        claim->confirmed_us[answer->request->leg] = WL_LONG_AGO_US;
        claim->task->refused_for_good |= answer->result == WL_RESULT_ERROR ? leg : 0;
        wl_task_note(claim->task, answer->code, answer->cause);
    }
    wl_job_soon(&core->agenda, &claim->job);
}

static void placed(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    if (answer->result != WL_RESULT_REPLY) {
        fail_leg(core, answer);
        return;
    }
    claim->busy &= ~wl_leg(answer->request->leg);
    claim->confirmed_us[answer->request->leg] = answer->request->sent_us;
    answer->link->node->held_data = true;
    wl_job_soon(&core->agenda, &claim->job);
}

static void take_token(const struct wl_core *core, struct wl_claim *claim, int leg, int64_t token)
{
    bool chosen =
        claim->state != WL_ASKING || wl_is_majority(core, wl_claim_confirmed(core, claim));
    if (!chosen && token > claim->token) {
        claim->token = token;
        claim->raised = 0;
    }
    claim->raised |= token >= claim->token ? wl_leg(leg) : 0;
}

static void refused(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    int64_t ttl_ms = MIN(-2 - MAX(answer->reply->integer, -WL_NEVER_US), WL_NEVER_US / 1000);
    struct wl_node *node = answer->link->node;
    node->held_data |= node->replicas_needed == 0;
    claim->busy &= ~wl_leg(answer->request->leg);
    if (claim->state == WL_ASKING) {
        /* Counted from the request, since the reply may have lain unread. */
        wl_wait_refused(core, claim->task, answer->request->leg,
                        ttl_ms >= 0 ? answer->request->sent_us + (ttl_ms + 1) * 1000 : WL_NEVER_US);
    }
    wl_job_soon(&core->agenda, &claim->job);
}

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    int leg = answer->request->leg;
    struct wl_answer failure = *answer;
    if (answer->result == WL_RESULT_REPLY && answer->reply->integer > 0) {
        take_token(core, claim, leg, answer->reply->integer);
        wl_replicas_confirm(core, answer, placed);
        return;
    }
    if (answer->result == WL_RESULT_REPLY || answer->result == WL_RESULT_RETRY) {
        claim->placed &= ~wl_leg(leg) | claim->unsure;
    }
    if (answer->result == WL_RESULT_REPLY && answer->reply->integer < 0) {
        refused(core, answer);
        return;
    }
    if (answer->result == WL_RESULT_REPLY) {
        wl_node_set_clock(core, answer->link->node, answer->reply);
        failure.result = WL_RESULT_RETRY;
        failure.code = WL_UNAVAILABLE;
        failure.cause = "the request reached Redis after its timeout";
    }
    fail_leg(core, &failure);
}

void wl_attempt_send(struct wl_core *core, struct wl_claim *claim, int leg, bool first)
{
    struct wl_node *node = wl_route_node(core, claim->lock->slot, leg);
    struct wl_link *link = wl_claim_lane(core, claim, node);
    int64_t not_after_us = wl_node_clock_us(core, node) + core->settings.timeout_us;
    wl_script_acquire(core, node, claim, not_after_us);
    struct wl_purpose purpose = {.operation = claim->state == WL_HELD ? WL_OP_RENEW : WL_OP_ACQUIRE,
                                 .first = first};
    if (wl_claim_send(core, claim, link,
                      (struct wl_request){.handler = answered, .leg = leg, .purpose = purpose})) {
        int64_t *latest_us = wl_claim_not_after_us(core, claim, leg);
        *latest_us = MAX(*latest_us, not_after_us);
        /* If its key may be there already, a refusal won't prove that it isn't. */
        claim->unsure |= claim->placed & wl_leg(leg);
        claim->placed |= wl_leg(leg);
    }
}

static void raise_confirmed(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_claim *claim = answer->request->subject;
    if (answer->result != WL_RESULT_REPLY) {
        fail_leg(core, answer);
        return;
    }
    claim->busy &= ~wl_leg(answer->request->leg);
    claim->raised |= wl_leg(answer->request->leg);
    wl_job_soon(&core->agenda, &claim->job);
}

static void raise_answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_answer failure = *answer;
    if (answer->result == WL_RESULT_REPLY && answer->reply->integer == 1) {
        wl_replicas_confirm(core, answer, raise_confirmed);
        return;
    }
    if (answer->result == WL_RESULT_REPLY) {
        failure.result = WL_RESULT_RETRY;
        failure.code = WL_UNAVAILABLE;
        failure.cause = "the key vanished while it was being granted";
    }
    fail_leg(core, &failure);
}

static void raise_counters(struct wl_core *core, struct wl_claim *claim, wl_legs legs)
{
    for (int leg = 0; leg < core->leg_count; leg++) {
        if ((legs & wl_leg(leg)) == 0) {
            continue;
        }
        struct wl_node *node = wl_route_node(core, claim->lock->slot, leg);
        struct wl_link *link = wl_claim_lane(core, claim, node);
        wl_script_raise(core, node, claim);
        wl_claim_send(core, claim, link,
                      (struct wl_request){.handler = raise_answered,
                                          .leg = leg,
                                          .purpose.operation = WL_OP_ACQUIRE});
    }
}

static void give_up(struct wl_core *core, struct wl_claim *claim)
{
    struct wl_task *task = claim->task;
    bool split = wl_claim_confirmed(core, claim) != 0;
    wl_release_begin(core, claim);
    wl_wait_failed(core, task, split);
}

static void grant(struct wl_core *core, struct wl_claim *claim)
{
    int64_t asked_us = wl_majority_value(core, claim->confirmed_us);
    int64_t trusted_us = wl_trusted_us(&core->settings, claim->lease_us);
    /* A grant that is half spent isn't worth starting work on. */
    claim->ends_us = MIN(core->now_us + core->settings.timeout_us, asked_us + trusted_us / 2);
    if (core->now_us >= claim->ends_us) {
        wl_task_note(claim->task, WL_UNAVAILABLE, "the grant took more than half of the lease");
        give_up(core, claim);
        return;
    }
    claim->state = WL_GRANTED;
    claim->valid_until_us = asked_us + trusted_us;
    wl_job_at(&core->agenda, &claim->job, claim->ends_us);
    for (struct wl_claim *other = claim->lock->claims; other != NULL; other = other->next) {
        if (other->token < claim->token) {
            wl_hold_lose(core, other, "Redis has granted the lock to another thread");
        }
    }
    wl_wait_granted(core, claim->task);
}

void wl_attempt_step(struct wl_core *core, struct wl_claim *claim)
{
    if (claim->state == WL_GRANTED) {
        /* Its thread hasn't woken, and others shouldn't wait for that. */
        if (core->now_us >= claim->ends_us) {
            wl_release_begin(core, claim);
        }
        return;
    }
    wl_legs confirmed = wl_claim_confirmed(core, claim);
    if (wl_is_majority(core, confirmed & claim->raised)) {
        grant(core, claim);
        return;
    }
    wl_legs hopeful = confirmed | claim->busy;
    if (wl_is_majority(core, confirmed)) {
        raise_counters(core, claim, confirmed & ~claim->raised & ~claim->busy);
        hopeful = (confirmed & claim->raised) | claim->busy;
    }
    if (!wl_is_majority(core, hopeful)) {
        give_up(core, claim);
    }
}
