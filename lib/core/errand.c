/* The calls that need no hold: connecting, closing, asking for the time left, and forcing open. */
#include "lib/core/replicas.h"
#include "lib/core/route.h"
#include "lib/core/scripts.h"
#include "lib/core/task.h"

enum { PTTL_NO_KEY = -2, PTTL_NO_EXPIRY = -1 };

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_task *task = answer->request->subject;
    wl_legs leg = wl_leg(answer->request->leg);
    task->busy &= ~leg;
    wl_job_soon(&core->agenda, &task->job);
    if (answer->result == WL_RESULT_REPLY) {
        task->answered |= leg;
        task->replies[answer->request->leg] = answer->reply->integer;
        return;
    }
    /* Forcing twice could delete the key of a holder that came in between. */
    bool forces = answer->request->script == WL_SCRIPT_FORCE;
    if (answer->result == WL_RESULT_ERROR || (forces && answer->result == WL_RESULT_UNKNOWN)) {
        task->abandoned |= leg;
    }
    task->importer = answer->importer;
    task->retry_us = wl_retry_us(core, &task->failures);
    wl_task_note(task, answer->code, answer->cause);
}

static void ask(struct wl_core *core, struct wl_task *task, int leg)
{
    struct wl_node *node = wl_route_follow(core, &task->importer, task->lock->slot, leg);
    if (node == NULL) {
        return;
    }
    struct wl_link *link = wl_node_lane(core, node, true);
    wl_replicas_recount(core, link);
    wl_route_announce(core, link, &task->importer);
    if (task->call->kind == WL_CALL_FORCE_RELEASE) {
        for (struct wl_claim *claim = task->lock->claims; claim != NULL; claim = claim->next) {
            wl_hold_lose(core, claim, "the lock was forced open");
        }
        wl_script_force(core, node, task->lock);
    } else {
        wl_command_begin(&core->command, 2);
        wl_command_add(&core->command, WL_LITERAL("PTTL"));
        wl_command_add(&core->command, wl_lock_name(task->lock));
    }
    struct wl_request request = {
        .handler = answered,
        .subject = task,
        .leg = leg,
        .purpose = {.owner = task->call->owner, .tag = task->call->tag},
    };
    task->busy |= wl_link_send(core, link, request) ? wl_leg(leg) : 0;
}

/* What a majority reaches, if the legs that haven't answered are taken to say `otherwise`. */
static int64_t verdict(const struct wl_core *core, const struct wl_task *task, int64_t otherwise)
{
    int64_t values[WL_MAX_LEGS];
    for (int leg = 0; leg < core->leg_count; leg++) {
        int64_t reply = task->replies[leg] == PTTL_NO_EXPIRY ? INT64_MAX : task->replies[leg];
        values[leg] = (task->answered & wl_leg(leg)) != 0 ? reply : otherwise;
    }
    return wl_majority_value(core, values);
}

static bool awaits_a_leg(const struct wl_core *core, const struct wl_task *task)
{
    for (int leg = 0; leg < core->leg_count; leg++) {
        if (((task->answered | task->abandoned) & wl_leg(leg)) == 0) {
            const struct wl_node *node = wl_route_node(core, task->lock->slot, leg);
            if (node->state == WL_NODE_READY || node->failures == 0) {
                return core->now_us < task->give_up_us;
            }
        }
    }
    return false;
}

/* Once a majority has answered, the others are waited for if they are in reach and either are to be
 * forced or could change the result. If they can't be heard the lock counts as taken. */
static void conclude(struct wl_core *core, struct wl_task *task)
{
    bool forces = task->call->kind == WL_CALL_FORCE_RELEASE;
    int64_t free_value = forces ? 0 : PTTL_NO_KEY;
    int64_t least = verdict(core, task, free_value);
    int64_t most = verdict(core, task, INT64_MAX);
    if ((forces || (least == free_value && most != free_value)) && awaits_a_leg(core, task)) {
        return;
    }
    int64_t value = least != free_value ? least : most;
    task->call->time_left_ms = value == INT64_MAX ? PTTL_NO_EXPIRY : value;
    bool was_free = forces && value == free_value;
    wl_task_finish(core, task, was_free ? WL_NOT_HELD : WL_OK, was_free ? "nobody held it" : NULL);
}

static void ask_legs(struct wl_core *core, struct wl_task *task)
{
    const struct wl_node *obstacle = wl_route_obstacle(core, task->lock->slot, task->began_us);
    if (wl_is_majority(core, task->answered)) {
        conclude(core, task);
    } else if (!wl_is_majority(core, ~task->abandoned)) {
        wl_task_finish(core, task, task->call->code, task->call->cause);
    } else if (obstacle != NULL && obstacle->trouble_code == WL_REFUSED) {
        wl_task_give_up(core, task);
    }
    wl_legs unasked = ~(task->answered | task->abandoned | task->busy);
    for (int leg = 0; task->call != NULL && leg < core->leg_count; leg++) {
        if ((unasked & wl_leg(leg)) != 0 && core->now_us >= task->retry_us) {
            ask(core, task, leg);
        }
    }
}

/* A cluster is usable once its map is known, even if some of its nodes are down. */
static void check_connection(struct wl_core *core, struct wl_task *task)
{
    wl_legs usable = 0;
    for (int leg = 0; leg < core->leg_count; leg++) {
        bool mapped = core->settings.topology == WL_TOPOLOGY_CLUSTER && wl_route_is_known(core);
        usable |= mapped || wl_route_reach(core, 0, leg) != NULL ? wl_leg(leg) : 0;
    }
    if (wl_is_majority(core, usable)) {
        wl_task_finish(core, task, WL_OK, NULL);
    } else if (wl_route_obstacle(core, 0, task->began_us) != NULL) {
        wl_task_give_up(core, task);
    }
}

void wl_errand_step(struct wl_core *core, struct wl_task *task)
{
    enum wl_call_kind kind = task->call->kind;
    if (kind == WL_CALL_CONNECT) {
        check_connection(core, task);
    } else if (kind != WL_CALL_CLOSE) {
        ask_legs(core, task);
    } else if (core->claim_count == 0) {
        wl_task_finish(core, task, WL_OK, NULL);
    }
    if (task->call != NULL && core->now_us >= task->give_up_us) {
        wl_task_give_up(core, task);
    } else if (task->call != NULL) {
        wl_job_park(&core->agenda, &task->job);
        wl_job_at(&core->agenda, &task->job,
                  task->retry_us > core->now_us ? task->retry_us : task->give_up_us);
    }
}
