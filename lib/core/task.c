#include "lib/core/task.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/core/route.h"

static void set_result(struct wl_call *call, enum wl_code code, const char *cause)
{
    call->code = code;
    if (cause == NULL) {
        call->cause[0] = '\0';
    } else if (cause != call->cause) {
        snprintf(call->cause, sizeof call->cause, "%s", cause);
    }
}

void wl_call_finish(struct wl_call *call, enum wl_code code, const char *cause)
{
    set_result(call, code, cause);
    call->task = NULL;
    call->finished = true;
}

void wl_task_note(struct wl_task *task, enum wl_code code, const char *cause)
{
    if (task->call != NULL) {
        set_result(task->call, code, cause);
    }
}

void wl_task_ready(struct wl_core *core, struct wl_task *task)
{
    if (!task->readied && task->call != core->caller) {
        task->readied = true;
        core->effects->ready(core->context, task->call);
    }
}

void wl_task_finish(struct wl_core *core, struct wl_task *task, enum wl_code code,
                    const char *cause)
{
    struct wl_claim *claim = task->claim;
    wl_call_finish(task->call, code, cause);
    if (claim != NULL && !claim->was_held) {
        wl_release_begin(core, claim);
    } else if (claim != NULL) {
        task->call->hold = wl_hold_state_of(claim);
        claim->task = NULL;
        task->claim = NULL;
    }
    wl_wait_leave(core, task);
    wl_task_ready(core, task);
    task->call = NULL;
    wl_job_soon(&core->agenda, &task->job);
}

void wl_task_give_up(struct wl_core *core, struct wl_task *task)
{
    struct wl_call *call = task->call;
    const struct wl_node *obstacle =
        wl_route_obstacle(core, task->lock != NULL ? task->lock->slot : 0, WL_LONG_AGO_US + 1);
    if (obstacle != NULL) {
        wl_task_finish(core, task, obstacle->trouble_code, obstacle->trouble);
    } else if (call->code != WL_OK) {
        wl_task_finish(core, task, call->code, call->cause);
    } else {
        wl_task_finish(core, task, WL_UNAVAILABLE, "Redis did not answer in time");
    }
}

static void step(struct wl_core *core, struct wl_job *job)
{
    struct wl_task *task = WL_CONTAINER(job, struct wl_task, job);
    if (task->call == NULL) {
        if (task->busy == 0) {
            wl_task_free(core, task);
        }
    } else if (task->call->kind == WL_CALL_ACQUIRE) {
        wl_wait_step(core, task);
    } else if (task->claim == NULL) {
        wl_errand_step(core, task);
    } else if (core->now_us >= task->give_up_us) {
        wl_task_give_up(core, task);
    } else {
        wl_job_at(&core->agenda, job, task->give_up_us);
    }
}

struct wl_task *wl_task_new(struct wl_core *core, struct wl_call *call)
{
    bool named = call->kind != WL_CALL_CONNECT && call->kind != WL_CALL_CLOSE;
    struct wl_task *task = malloc(sizeof *task);
    struct wl_lock *lock = task != NULL && named
                               ? wl_lock_get(core, (struct wl_text){call->name, call->name_size})
                               : NULL;
    if (task == NULL || (named && lock == NULL)) {
        free(task);
        wl_call_finish(call, WL_SYSTEM, "out of memory");
        return NULL;
    }
    *task = (struct wl_task){.call = call,
                             .lock = lock,
                             .began_us = core->now_us,
                             .give_up_us = core->now_us + core->settings.timeout_us,
                             .retry_us = WL_LONG_AGO_US};
    call->task = task;
    wl_job_init(&task->job, step);
    wl_list_init(&task->in_queue);
    wl_list_insert_before(&core->tasks, &task->in_core);
    wl_job_soon(&core->agenda, &task->job);
    return task;
}

void wl_task_free(struct wl_core *core, struct wl_task *task)
{
    wl_job_cancel(&core->agenda, &task->job);
    wl_list_remove(&task->in_core);
    if (task->lock != NULL) {
        wl_lock_put(core, task->lock);
    }
    free(task);
}
