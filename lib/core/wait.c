/* An acquire, from the call to the hold. It makes attempts, and between them sleeps until enough of
 * the legs that refused it are released or expire. Failures that may pass are retried until the
 * wait is over, and for at least one timeout. */
#include <stdlib.h>

#include "lib/core/channel.h"
#include "lib/core/route.h"
#include "lib/core/task.h"

#define TAKEN "another holds the lock"

static struct wl_task *first_waiter(const struct wl_queue *queue)
{
    return wl_list_is_empty(&queue->waiters)
               ? NULL
               : WL_CONTAINER(queue->waiters.next, struct wl_task, in_queue);
}

void wl_queue_free(struct wl_core *core, struct wl_queue *queue)
{
    wl_channel_leave(core, queue);
    wl_job_cancel(&core->agenda, &queue->job);
    queue->lock->queue = NULL;
    wl_lock_put(core, queue->lock);
    free(queue);
}

static void queue_step(struct wl_core *core, struct wl_job *job)
{
    struct wl_queue *queue = WL_CONTAINER(job, struct wl_queue, job);
    struct wl_task *first = first_waiter(queue);
    if (first != NULL) {
        wl_job_soon(&core->agenda, &first->job);
    } else if (queue->channel == NULL || core->now_us >= queue->ends_us) {
        wl_queue_free(core, queue);
    } else {
        wl_job_at(&core->agenda, job, queue->ends_us);
    }
}

void wl_queue_wake(struct wl_core *core, struct wl_queue *queue, wl_legs legs)
{
    queue->blocked &= ~legs;
    for (struct wl_claim *claim = queue->lock->claims; claim != NULL; claim = claim->next) {
        if (claim->state == WL_ASKING) {
            claim->task->woken |= legs;
        }
    }
    wl_job_soon(&core->agenda, &queue->job);
}

static bool join_queue(struct wl_core *core, struct wl_task *task)
{
    struct wl_lock *lock = task->lock;
    if (lock->queue == NULL) {
        lock->queue = malloc(sizeof *lock->queue);
        if (lock->queue == NULL) {
            return false;
        }
        *lock->queue = (struct wl_queue){.lock = lock};
        wl_job_init(&lock->queue->job, queue_step);
        wl_list_init(&lock->queue->waiters);
        lock->references++;
    }
    if (first_waiter(lock->queue) == NULL) {
        lock->queue->blocked = 0;
        lock->queue->taken = false;
    }
    wl_list_insert_before(&lock->queue->waiters, &task->in_queue);
    wl_job_soon(&core->agenda, &task->job);
    return true;
}

void wl_wait_leave(struct wl_core *core, struct wl_task *task)
{
    if (!wl_list_is_empty(&task->in_queue)) {
        wl_list_remove(&task->in_queue);
        /* A thread that locks in a loop finds the subscription still there. */
        task->lock->queue->ends_us = core->now_us + wl_longest_pause_us(core) / 5;
        wl_job_soon(&core->agenda, &task->lock->queue->job);
    }
}

static struct wl_owner *owner_of(struct wl_core *core, uint64_t id)
{
    struct wl_owner *owner = (struct wl_owner *)wl_table_find(&core->owners, &id, sizeof id);
    if (owner == NULL && (owner = wl_table_add(&core->owners, sizeof *owner, &id, sizeof id))) {
        wl_list_init(&owner->holds);
    }
    return owner;
}

bool wl_wait_begin(struct wl_core *core, struct wl_task *task)
{
    task->wait_until_us = core->now_us + MIN(task->call->wait_us, WL_NEVER_US);
    task->give_up_us = MAX(task->give_up_us, task->wait_until_us);
    return join_queue(core, task);
}

void wl_wait_refused(struct wl_core *core, struct wl_task *task, int leg, int64_t expiry_us)
{
    task->refused |= wl_leg(leg);
    task->expiry_us = MIN(task->expiry_us, expiry_us);
    if (expiry_us < WL_NEVER_US) {
        task->lock->queue->lease_us = MAX(task->lock->queue->lease_us, expiry_us - core->now_us);
    }
}

/* Rivals that each took some legs must not all come back at the same moment. */
static int64_t split_pause_us(struct wl_core *core, struct wl_task *task)
{
    int64_t round_trip_us = MAX(core->now_us - task->attempt_began_us, 100);
    task->splits = MIN(task->splits + 1, 8);
    return wl_random_up_to(core, MIN(round_trip_us << task->splits, wl_longest_pause_us(core)));
}

void wl_wait_failed(struct wl_core *core, struct wl_task *task, bool split)
{
    struct wl_queue *queue = task->lock->queue;
    if (!wl_is_majority(core, ~task->refused_for_good)) {
        wl_task_finish(core, task, task->call->code, task->call->cause);
        return;
    }
    queue->taken = task->refused != 0;
    queue->blocked = task->refused & ~task->woken;
    /* A key that is deleted or evicted sends no word, so no sleep is longer than a lease. */
    queue->expiry_us = MIN(task->expiry_us, task->attempt_began_us + core->settings.lease_us);
    if (queue->taken) {
        wl_task_note(task, WL_BUSY, TAKEN);
    }
    if (wl_is_majority(core, ~task->refused)) {
        task->retry_us = wl_retry_us(core, &task->failures);
    } else {
        task->failures = 0;
    }
    if (split) {
        task->retry_us = MAX(task->retry_us, core->now_us + split_pause_us(core, task));
    }
    wl_job_soon(&core->agenda, &task->job);
    wl_job_soon(&core->agenda, &queue->job);
}

void wl_wait_granted(struct wl_core *core, struct wl_task *task)
{
    struct wl_queue *queue = task->lock->queue;
    queue->taken = true;
    queue->blocked = wl_claim_confirmed(core, task->claim) & ~task->woken;
    queue->expiry_us = task->attempt_began_us + MIN(task->claim->lease_us, core->settings.lease_us);
    wl_wait_leave(core, task);
    wl_job_cancel(&core->agenda, &task->job);
    wl_task_ready(core, task);
}

void wl_wait_collect(struct wl_core *core, struct wl_task *task)
{
    struct wl_claim *claim = task->claim;
    task->readied = false;
    if (claim != NULL && core->now_us < claim->ends_us) {
        struct wl_owner *owner = owner_of(core, claim->owner);
        if (owner != NULL) {
            wl_hold_begin(core, claim, owner);
            wl_task_finish(core, task, WL_OK, NULL);
            return;
        }
    }
    if (claim != NULL) {
        wl_release_begin(core, claim);
    }
    wl_task_note(task, WL_UNAVAILABLE, "the grant went stale before the thread woke");
    if (!join_queue(core, task)) {
        wl_task_finish(core, task, WL_SYSTEM, "out of memory");
    }
}

static void attempt(struct wl_core *core, struct wl_task *task, wl_legs legs)
{
    struct wl_claim *claim = wl_claim_new(core, task->lock, task->call);
    if (claim == NULL) {
        wl_task_finish(core, task, WL_SYSTEM, "out of memory");
        return;
    }
    claim->task = task;
    task->claim = claim;
    task->attempt_began_us = core->now_us;
    task->expiry_us = WL_NEVER_US;
    task->refused = task->refused_for_good = task->woken = 0;
    for (int leg = 0; leg < core->leg_count; leg++) {
        if ((legs & wl_leg(leg)) != 0) {
            wl_attempt_send(core, claim, leg, claim->busy == 0);
        }
    }
    wl_job_soon(&core->agenda, &claim->job);
}

struct outlook {
    wl_legs ready;
    wl_legs trusted; /* ready, and not waiting for the leases of an earlier life to run out */
    int64_t trust_us;
};

static struct outlook look(struct wl_core *core, struct wl_task *task)
{
    int64_t lease_us =
        MAX(core->settings.lease_us, MAX(task->call->lease_us, task->lock->queue->lease_us));
    struct outlook outlook = {.trust_us = WL_NEVER_US};
    for (int leg = 0; leg < core->leg_count; leg++) {
        const struct wl_node *node = wl_route_reach(core, task->lock->slot, leg);
        if (node == NULL) {
            wl_job_park(&core->agenda, &task->job);
            continue;
        }
        int64_t trust_us = node->restarted_us + lease_us;
        outlook.ready |= wl_leg(leg);
        if (core->now_us >= trust_us) {
            outlook.trusted |= wl_leg(leg);
        } else {
            outlook.trust_us = MIN(outlook.trust_us, trust_us);
        }
    }
    return outlook;
}

/* Makes an attempt if one could succeed. Returns when to look again. */
static int64_t pursue(struct wl_core *core, struct wl_task *task, wl_legs blocked)
{
    struct wl_queue *queue = task->lock->queue;
    struct outlook outlook = look(core, task);
    if (!wl_is_majority(core, outlook.ready)) {
        const struct wl_node *obstacle = wl_route_obstacle(core, task->lock->slot, task->began_us);
        queue->taken &= obstacle == NULL;
        if (obstacle != NULL && obstacle->trouble_code == WL_REFUSED) {
            wl_task_give_up(core, task);
        }
        return WL_NEVER_US;
    }
    if (!wl_is_majority(core, outlook.trusted)) {
        queue->taken = true;
        wl_task_note(task, WL_BUSY, "Redis has lost its data, and earlier leases may still run");
        return outlook.trust_us;
    }
    if (!wl_is_majority(core, outlook.trusted & ~blocked)) {
        wl_channel_listen(core, queue, task, blocked & outlook.ready);
        return MIN(outlook.trust_us, queue->expiry_us);
    }
    if (core->now_us < task->retry_us) {
        return task->retry_us;
    }
    attempt(core, task, outlook.trusted);
    return WL_NEVER_US;
}

/* Ends the call if its time is up. */
static bool is_over(struct wl_core *core, struct wl_task *task)
{
    if (task->call == NULL) {
        return true;
    }
    bool turned_away = task->call->code == WL_BUSY;
    bool taken = task->lock->queue->taken;
    if (core->now_us >= task->give_up_us && !taken) {
        wl_task_give_up(core, task);
    } else if (core->now_us >= task->give_up_us ||
               (core->now_us >= task->wait_until_us && turned_away && task->claim == NULL)) {
        wl_task_finish(core, task, WL_BUSY, turned_away ? task->call->cause : TAKEN);
    }
    return task->call == NULL;
}

void wl_wait_step(struct wl_core *core, struct wl_task *task)
{
    if (task->readied || is_over(core, task)) {
        return;
    }
    struct wl_queue *queue = task->lock->queue;
    bool last_chance = core->now_us >= task->wait_until_us;
    int64_t wake_us = WL_NEVER_US;
    if (task->claim == NULL && (last_chance || task == first_waiter(queue))) {
        wake_us = pursue(core, task,
                         last_chance || core->now_us >= queue->expiry_us ? 0 : queue->blocked);
    }
    if (!is_over(core, task)) {
        wl_job_at(&core->agenda, &task->job,
                  MIN(wake_us, last_chance ? task->give_up_us : task->wait_until_us));
    }
}
