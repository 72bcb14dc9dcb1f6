/* The tables of locks and claims, and what the commands of every state have in common. */
#include "lib/core/claim.h"

#include <stdlib.h>

#include "lib/core/cluster.h"
#include "lib/core/replicas.h"
#include "lib/core/route.h"
#include "lib/core/task.h"

struct wl_lock *wl_lock_get(struct wl_core *core, struct wl_text name)
{
    struct wl_lock *lock = (struct wl_lock *)wl_table_find(&core->locks, name.bytes, name.size);
    if (lock == NULL) {
        lock = wl_table_add(&core->locks, sizeof *lock, name.bytes, name.size);
        if (lock == NULL) {
            return NULL;
        }
        if (core->settings.topology == WL_TOPOLOGY_CLUSTER) {
            lock->slot = (uint16_t)wl_cluster_slot(name);
        }
    }
    lock->references++;
    return lock;
}

void wl_lock_put(struct wl_core *core, struct wl_lock *lock)
{
    if (--lock->references == 0) {
        wl_table_remove(&core->locks, &lock->entry);
        free(lock);
    }
}

struct wl_claim *wl_claim_find(const struct wl_core *core, uint64_t owner, struct wl_text name)
{
    struct wl_lock *lock = (struct wl_lock *)wl_table_find(&core->locks, name.bytes, name.size);
    struct wl_claim *claim = lock != NULL ? lock->claims : NULL;
    while (claim != NULL && (claim->owner != owner || claim->count == 0)) {
        claim = claim->next;
    }
    return claim;
}

static void step(struct wl_core *core, struct wl_job *job)
{
    struct wl_claim *claim = WL_CONTAINER(job, struct wl_claim, job);
    switch ((enum wl_claim_state)claim->state) {
    case WL_ASKING:
    case WL_GRANTED:
        wl_attempt_step(core, claim);
        break;
    case WL_HELD:
        wl_hold_step(core, claim);
        break;
    case WL_FORFEIT:
        break;
    case WL_LEAVING:
        wl_release_step(core, claim);
        break;
    }
}

struct wl_claim *wl_claim_new(struct wl_core *core, struct wl_lock *lock,
                              const struct wl_call *call)
{
    size_t time_count = 2 * (size_t)core->leg_count;
    struct wl_claim *claim = malloc(sizeof *claim + time_count * sizeof(int64_t));
    if (claim == NULL) {
        return NULL;
    }
    *claim = (struct wl_claim){
        .lock = lock,
        .next = lock->claims,
        .owner = call->owner,
        .number = ++core->claims_made,
        .lease_us = call->lease_us > 0 ? call->lease_us : core->settings.lease_us,
        .retry_us = WL_LONG_AGO_US,
        .tag = call->tag,
        .renews = call->lease_us == 0 && core->settings.renew_every_us < WL_NEVER_US,
    };
    for (size_t i = 0; i < time_count; i++) {
        claim->confirmed_us[i] = WL_LONG_AGO_US;
    }
    wl_job_init(&claim->job, step);
    wl_list_init(&claim->in_owner);
    lock->claims = claim;
    lock->references++;
    core->claim_count++;
    return claim;
}

void wl_claim_free(struct wl_core *core, struct wl_claim *claim)
{
    struct wl_claim **place = &claim->lock->claims;
    while (*place != claim) {
        place = &(*place)->next;
    }
    *place = claim->next;
    wl_job_cancel(&core->agenda, &claim->job);
    wl_lock_put(core, claim->lock);
    free(claim);
    if (--core->claim_count == 0 && core->closing) {
        wl_agenda_unpark(&core->agenda);
    }
}

void wl_claims_each(struct wl_core *core, void (*visit)(struct wl_core *, struct wl_claim *))
{
    for (struct wl_entry *entry = NULL; (entry = wl_table_next(&core->locks, entry)) != NULL;) {
        for (struct wl_claim *claim = ((struct wl_lock *)entry)->claims; claim != NULL;
             claim = claim->next) {
            visit(core, claim);
        }
    }
}

wl_legs wl_claim_confirmed(const struct wl_core *core, const struct wl_claim *claim)
{
    wl_legs legs = 0;
    for (int leg = 0; leg < core->leg_count; leg++) {
        legs |= claim->confirmed_us[leg] > WL_LONG_AGO_US ? wl_leg(leg) : 0;
    }
    return legs;
}

struct wl_node *wl_claim_reach(struct wl_core *core, struct wl_claim *claim, int leg)
{
    struct wl_node *node = wl_route_follow(core, &claim->importer, claim->lock->slot, leg);
    if (node == NULL) {
        wl_job_park(&core->agenda, &claim->job);
    }
    return node;
}

struct wl_link *wl_claim_lane(struct wl_core *core, struct wl_claim *claim, struct wl_node *node)
{
    bool urgent = claim->state == WL_LEAVING && (claim->deleted | claim->absent) == 0;
    struct wl_link *link = wl_node_lane(core, node, urgent);
    wl_replicas_recount(core, link);
    wl_route_announce(core, link, &claim->importer);
    return link;
}

bool wl_claim_send(struct wl_core *core, struct wl_claim *claim, struct wl_link *link,
                   struct wl_request request)
{
    request.subject = claim;
    request.purpose.owner = claim->owner;
    request.purpose.tag = claim->tag;
    if (!wl_link_send(core, link, request)) {
        wl_job_park(&core->agenda, &claim->job);
        return false;
    }
    claim->busy |= wl_leg(request.leg);
    return true;
}

void wl_claim_fail(struct wl_core *core, struct wl_claim *claim, const struct wl_answer *answer)
{
    claim->retry_us = wl_retry_us(core, &claim->failures);
    claim->importer = answer->importer;
    if (claim->task != NULL) {
        wl_task_note(claim->task, answer->code, answer->cause);
    }
    wl_job_soon(&core->agenda, &claim->job);
}
