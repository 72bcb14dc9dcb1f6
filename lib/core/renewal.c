/* Sends the renewals that one input has made due, in batches that share a server, a slot and a
 * lease. The holds of a batch that fails are then tried one by one, so one key holds up no other.
 */
#include <stdlib.h>

#include "lib/core/claim.h"
#include "lib/core/replicas.h"
#include "lib/core/scripts.h"

/* Keeps a script well under a millisecond. */
#define BATCH_SIZE 100

struct wl_renewal {
    struct wl_claim *claim;
    struct wl_node *node;
    int leg;
};

struct batch {
    size_t count;
    struct wl_claim *claims[]; /* NULL for those that are done with */
};

bool wl_renewal_add(struct wl_core *core, struct wl_claim *claim, int leg, struct wl_node *node)
{
    if (core->renewal_count == core->renewal_capacity) {
        size_t capacity = 2 * core->renewal_capacity + 4;
        struct wl_renewal *renewals = realloc(core->renewals, capacity * sizeof *renewals);
        if (renewals == NULL) {
            return false;
        }
        core->renewals = renewals;
        core->renewal_capacity = capacity;
    }
    core->renewals[core->renewal_count++] = (struct wl_renewal){claim, node, leg};
    claim->renewing |= wl_leg(leg);
    return true;
}

static void settle(struct wl_core *core, struct wl_claim *claim, int leg, int64_t confirmed_us)
{
    claim->renewing &= ~wl_leg(leg);
    claim->renews_alone = false;
    claim->confirmed_us[leg] = confirmed_us;
    wl_job_soon(&core->agenda, &claim->job);
}

static void finish(struct wl_core *core, const struct wl_answer *answer)
{
    struct batch *batch = answer->request->subject;
    int leg = answer->request->leg;
    bool key_may_be_the_cause = answer->result == WL_RESULT_ERROR || answer->importer != NULL ||
                                wl_reply_is(answer->reply, "TRYAGAIN ");
    for (size_t i = 0; i < batch->count; i++) {
        struct wl_claim *claim = batch->claims[i];
        if (claim != NULL && answer->result == WL_RESULT_REPLY) {
            settle(core, claim, leg, answer->request->sent_us);
        } else if (claim != NULL) {
            claim->renewing &= ~wl_leg(leg);
            claim->renews_alone |= key_may_be_the_cause;
            wl_claim_fail(core, claim, answer);
            /* An ASK for several keys isn't about each of them. */
            claim->importer = batch->count == 1 ? claim->importer : NULL;
        }
    }
    free(batch);
}

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct batch *batch = answer->request->subject;
    if (answer->result != WL_RESULT_REPLY) {
        finish(core, answer);
        return;
    }
    if (answer->reply->type != REDIS_REPLY_ARRAY) {
        struct wl_answer failure = *answer;
        failure.result = WL_RESULT_ERROR;
        failure.code = WL_REFUSED;
        failure.cause = "the reply to a renewal is not a list";
        finish(core, &failure);
        return;
    }
    for (size_t i = 0; i < answer->reply->elements; i++) {
        size_t place = (size_t)answer->reply->element[i]->integer - 1;
        if (place < batch->count && batch->claims[place] != NULL) {
            struct wl_claim *claim = batch->claims[place];
            batch->claims[place] = NULL;
            settle(core, claim, answer->request->leg, WL_LONG_AGO_US);
            /* In a quorum, the round goes on without this leg. */
            claim->placed &=
                core->leg_count > 1 ? ~wl_leg(answer->request->leg) | claim->unsure : claim->placed;
            claim->retry_us = wl_retry_us(core, &claim->failures);
        }
    }
    wl_replicas_confirm(core, answer, finish);
}

static bool send_batch(struct wl_core *core, const struct wl_renewal *renewals, size_t count,
                       bool first)
{
    struct batch *batch = malloc(sizeof *batch + count * sizeof(struct wl_claim *));
    if (batch == NULL) {
        wl_node_fail(core, renewals->node, WL_SYSTEM, "out of memory");
        return false;
    }
    batch->count = count;
    for (size_t i = 0; i < count; i++) {
        batch->claims[i] = renewals[i].claim;
    }
    struct wl_request request = {.handler = answered,
                                 .subject = batch,
                                 .leg = renewals->leg,
                                 .purpose = {.operation = WL_OP_RENEW,
                                             .first = first,
                                             .owner = count == 1 ? renewals->claim->owner : 0,
                                             .tag = count == 1 ? renewals->claim->tag : -1}};
    struct wl_link *link = wl_claim_lane(core, renewals->claim, renewals->node);
    wl_script_renew(core, renewals->node, batch->claims, count);
    if (!wl_link_send(core, link, request)) {
        free(batch);
        return false;
    }
    return true;
}

static int compare(const void *left, const void *right)
{
    const struct wl_renewal *a = left;
    const struct wl_renewal *b = right;
    const int64_t differences[] = {
        a->leg - b->leg,
        a->claim->lock->slot - b->claim->lock->slot,
        a->claim->lease_us - b->claim->lease_us,
        a->claim->number - b->claim->number,
    };
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++) {
        if (differences[i] != 0) {
            return differences[i] < 0 ? -1 : 1;
        }
    }
    return 0;
}

static bool go_together(const struct wl_renewal *a, const struct wl_renewal *b)
{
    return a->node == b->node && a->claim->lock->slot == b->claim->lock->slot &&
           a->claim->lease_us == b->claim->lease_us && !a->claim->renews_alone &&
           !b->claim->renews_alone;
}

void wl_renewals_send(struct wl_core *core)
{
    struct wl_renewal *renewals = core->renewals;
    size_t total = core->renewal_count;
    core->renewal_count = 0;
    qsort(renewals, total, sizeof *renewals, compare);
    for (size_t start = 0, end = 0; start < total; start = end) {
        do {
            end++;
        } while (end < total && end - start < BATCH_SIZE &&
                 go_together(&renewals[start], &renewals[end]));
        bool first = renewals[start].leg == renewals[0].leg;
        if (!send_batch(core, &renewals[start], end - start, first)) {
            for (size_t i = start; i < end; i++) {
                renewals[i].claim->renewing &= ~wl_leg(renewals[i].leg);
                wl_job_soon(&core->agenda, &renewals[i].claim->job);
            }
        }
    }
}
