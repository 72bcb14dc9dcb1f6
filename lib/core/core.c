/* The core's inputs. Each notes the time, changes some state, and then runs the steps that follow.
 */
#include "lib/core/core.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/channel.h"
#include "lib/core/route.h"
#include "lib/core/scripts.h"
#include "lib/core/task.h"

#define MAX_NAME_SIZE (1 << 20)
#define CLOSING "the client is closing"

static void run_steps(struct wl_core *core)
{
    for (;;) {
        struct wl_job *job = wl_agenda_next(&core->agenda);
        if (job != NULL) {
            job->step(core, job);
        } else if (core->renewal_count > 0) {
            wl_renewals_send(core);
        } else {
            break;
        }
    }
    core->ticking = false;
    core->caller = NULL;
}

static void take_id(struct wl_core *core, const uint8_t *id)
{
    static const char hex[] = "0123456789abcdef";
    for (size_t i = 0; i < sizeof core->settings.id; i++) {
        core->id[2 * i] = hex[id[i] >> 4];
        core->id[2 * i + 1] = hex[id[i] & 15];
    }
    core->id[sizeof core->id - 1] = ':';
    memcpy(&core->random, id, sizeof core->random);
}

enum wl_code wl_core_new(const struct wl_core_settings *settings, const struct wl_effects *effects,
                         void *context, struct wl_core **out, char cause[WL_CAUSE_SIZE])
{
    struct wl_core_settings complete = *settings;
    const char *complaint = wl_settings_complete(&complete);
    struct wl_core *core = complaint == NULL ? malloc(sizeof *core) : NULL;
    snprintf(cause, WL_CAUSE_SIZE, "%s", complaint != NULL ? complaint : "out of memory");
    *out = NULL;
    if (core == NULL) {
        return complaint != NULL ? WL_INVALID : WL_SYSTEM;
    }
    int leg_count = settings->topology == WL_TOPOLOGY_QUORUM ? (int)settings->server_count : 1;
    *core = (struct wl_core){.effects = effects,
                             .context = context,
                             .settings = complete,
                             .leg_count = leg_count,
                             .majority = leg_count / 2 + 1,
                             .latest_round_us = WL_LONG_AGO_US};
    take_id(core, settings->id);
    wl_agenda_init(&core->agenda);
    wl_list_init(&core->nodes);
    wl_list_init(&core->tasks);
    if (!wl_table_init(&core->locks, offsetof(struct wl_lock, name), core->random) ||
        !wl_table_init(&core->owners, offsetof(struct wl_owner, id), core->random) ||
        !wl_channels_init(core) || !wl_route_init(core, settings)) {
        wl_core_free(core);
        return WL_SYSTEM;
    }
    *out = core;
    return WL_OK;
}

static void free_lock(struct wl_core *core, struct wl_lock *lock)
{
    lock->references++;
    if (lock->queue != NULL) {
        wl_queue_free(core, lock->queue);
    }
    while (lock->claims != NULL) {
        wl_claim_free(core, lock->claims);
    }
    wl_lock_put(core, lock);
}

void wl_core_free(struct wl_core *core)
{
    if (core == NULL) {
        return;
    }
    /* Closing the links answers their requests, which must not write to calls that are gone. */
    WL_LIST_EACH(member, &core->tasks)
    {
        WL_CONTAINER(member, struct wl_task, in_core)->call = NULL;
    }
    wl_route_free(core);
    while (!wl_list_is_empty(&core->tasks)) {
        wl_task_free(core, WL_CONTAINER(core->tasks.next, struct wl_task, in_core));
    }
    struct wl_entry *next = NULL;
    for (struct wl_entry *lock = wl_table_next(&core->locks, NULL); lock != NULL; lock = next) {
        next = wl_table_next(&core->locks, lock);
        free_lock(core, (struct wl_lock *)lock);
    }
    for (struct wl_entry *owner = wl_table_next(&core->owners, NULL); owner != NULL; owner = next) {
        next = wl_table_next(&core->owners, owner);
        free(owner);
    }
    wl_channels_free(core);
    wl_table_free(&core->locks);
    wl_table_free(&core->owners);
    free(core->renewals);
    free(core->command.bytes);
    free(core);
}

/* The thread's hold, which is marked lost first if its time has passed; or NULL. */
static struct wl_claim *hold_of(struct wl_core *core, const struct wl_call *call)
{
    struct wl_claim *claim =
        wl_claim_find(core, call->owner, (struct wl_text){call->name, call->name_size});
    const char *loss = claim != NULL ? wl_hold_loss(claim, core->now_us) : NULL;
    if (loss != NULL) {
        wl_hold_lose(core, claim, loss);
    }
    return claim;
}

static void answer_from_hold(struct wl_call *call, const struct wl_claim *claim)
{
    call->hold = wl_hold_state_of(claim);
    wl_call_finish(call, claim->loss != NULL ? WL_LOST : WL_OK, claim->loss);
}

static void begin_acquire(struct wl_core *core, struct wl_call *call)
{
    struct wl_claim *claim = hold_of(core, call);
    /* Those who rely on a fixed lease to expire never unlock. */
    if (claim != NULL && claim->loss != NULL && !claim->renews && claim->count == 1) {
        wl_release_begin(core, claim);
        claim = NULL;
    }
    if (claim != NULL && claim->count == INT_MAX) {
        wl_call_finish(call, WL_INVALID, "the lock has been entered too often");
    } else if (claim != NULL) {
        claim->count += claim->loss == NULL;
        answer_from_hold(call, claim);
    } else {
        struct wl_task *task = wl_task_new(core, call);
        if (task != NULL && !wl_wait_begin(core, task)) {
            wl_task_finish(core, task, WL_SYSTEM, "out of memory");
        }
    }
}

static void wait_on_claim(struct wl_core *core, struct wl_call *call, struct wl_claim *claim)
{
    claim->task = wl_task_new(core, call);
    if (claim->task != NULL) {
        claim->task->claim = claim;
        wl_job_soon(&core->agenda, &claim->job);
    }
}

static void begin_on_hold(struct wl_core *core, struct wl_call *call)
{
    struct wl_claim *claim = hold_of(core, call);
    if (claim == NULL) {
        wl_call_finish(call, WL_NOT_HELD, "this thread does not hold it");
        return;
    }
    if (call->kind == WL_CALL_EXTEND) {
        claim->renew_from_us = core->now_us;
    } else if (--claim->count == 0) {
        wl_release_begin(core, claim);
    }
    if (claim->loss != NULL || (call->kind == WL_CALL_RELEASE && claim->count > 0)) {
        answer_from_hold(call, claim);
    } else {
        wait_on_claim(core, call, claim);
    }
}

static void release_if_idle(struct wl_core *core, struct wl_claim *claim)
{
    if (claim->task == NULL) {
        wl_release_begin(core, claim);
    }
}

/* Releases that have begun go on. */
static void begin_close(struct wl_core *core, struct wl_call *call)
{
    core->closing = true;
    WL_LIST_EACH(member, &core->tasks)
    {
        struct wl_task *task = WL_CONTAINER(member, struct wl_task, in_core);
        if (task->call != NULL && task->call->kind != WL_CALL_RELEASE) {
            wl_task_finish(core, task, WL_CLOSED, CLOSING);
        }
    }
    wl_claims_each(core, release_if_idle);
    wl_task_new(core, call);
}

static const char *complaint_about(const struct wl_call *call)
{
    size_t prefix_size = strlen(WL_OWN_PREFIX);
    if (call->name_size > MAX_NAME_SIZE) {
        return "the name is longer than 1 MiB";
    }
    if (call->name_size >= prefix_size && memcmp(call->name, WL_OWN_PREFIX, prefix_size) == 0) {
        return "names that start with " WL_OWN_PREFIX " are the library's own";
    }
    return call->lease_us != 0 ? wl_lease_complaint(call->lease_us) : NULL;
}

bool wl_core_begin(struct wl_core *core, int64_t now_us, struct wl_call *call)
{
    const char *complaint = complaint_about(call);
    core->now_us = now_us;
    core->caller = call;
    call->finished = false;
    call->code = WL_OK;
    if (core->closing) {
        wl_call_finish(call, WL_CLOSED, CLOSING);
    } else if (complaint != NULL) {
        wl_call_finish(call, WL_INVALID, complaint);
    } else if (call->kind == WL_CALL_ACQUIRE) {
        begin_acquire(core, call);
    } else if (call->kind == WL_CALL_EXTEND || call->kind == WL_CALL_RELEASE) {
        begin_on_hold(core, call);
    } else if (call->kind == WL_CALL_CLOSE) {
        begin_close(core, call);
    } else {
        wl_task_new(core, call);
    }
    run_steps(core);
    return call->finished;
}

bool wl_core_claim(struct wl_core *core, int64_t now_us, struct wl_call *call)
{
    if (!call->finished && call->task->readied) {
        core->now_us = now_us;
        core->caller = call;
        wl_wait_collect(core, call->task);
        run_steps(core);
    }
    return call->finished;
}

void wl_core_cancel(struct wl_core *core, int64_t now_us, struct wl_call *call)
{
    if (call->kind == WL_CALL_ACQUIRE && call->task != NULL) {
        core->now_us = now_us;
        wl_task_finish(core, call->task, WL_CANCELLED, "the wait was cancelled");
        run_steps(core);
    }
}

void wl_core_owner_gone(struct wl_core *core, int64_t now_us, uint64_t owner, struct wl_call *call)
{
    core->now_us = now_us;
    core->caller = call;
    if (call != NULL && call->task != NULL) {
        wl_task_finish(core, call->task, WL_CANCELLED, "the thread has ended");
    }
    struct wl_owner *known = (struct wl_owner *)wl_table_find(&core->owners, &owner, sizeof owner);
    if (known != NULL) {
        while (!wl_list_is_empty(&known->holds)) {
            wl_release_begin(core, WL_CONTAINER(known->holds.next, struct wl_claim, in_owner));
        }
        wl_table_remove(&core->owners, &known->entry);
        free(known);
    }
    run_steps(core);
}

enum wl_code wl_core_inspect(const struct wl_core *core, int64_t now_us, uint64_t owner,
                             const char *name, size_t name_size, struct wl_hold_state *state)
{
    const struct wl_claim *claim = wl_claim_find(core, owner, (struct wl_text){name, name_size});
    if (claim == NULL) {
        *state = (struct wl_hold_state){0};
        return WL_NOT_HELD;
    }
    *state = wl_hold_state_of(claim);
    return wl_hold_loss(claim, now_us) == NULL ? WL_OK : WL_LOST;
}

void wl_core_receive(struct wl_core *core, int64_t now_us, struct wl_link *link, const char *bytes,
                     size_t size)
{
    core->now_us = now_us;
    wl_link_receive(core, link, bytes, size);
    run_steps(core);
}

void wl_core_closed(struct wl_core *core, int64_t now_us, struct wl_link *link, const char *reason)
{
    core->now_us = now_us;
    wl_node_fail(core, link->node, WL_UNAVAILABLE, reason);
    run_steps(core);
}

int64_t wl_core_wake_us(const struct wl_core *core)
{
    return core->agenda.earliest != NULL ? core->agenda.earliest->at_us : WL_NEVER_US;
}

void wl_core_tick(struct wl_core *core, int64_t now_us)
{
    core->now_us = now_us;
    core->ticking = true;
    wl_agenda_ring(&core->agenda, now_us);
    run_steps(core);
}
