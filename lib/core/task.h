/* A call in progress. task.c has what all kinds share, wait.c the acquires, and errand.c the calls
 * that need no hold. */
#pragma once

#include "lib/core/claim.h"

struct wl_task {
    struct wl_job job;
    struct wl_list in_core;
    struct wl_call *call; /* NULL once it is over; its next step then frees it */
    struct wl_lock *lock;
    struct wl_claim *claim;
    int64_t began_us;
    int64_t give_up_us;
    int64_t retry_us;
    uint8_t failures;
    bool readied; /* its thread has been told to wake */

    /* An acquire. */
    struct wl_list in_queue;
    int64_t wait_until_us;
    int64_t attempt_began_us;
    int64_t expiry_us; /* the first expiry among the keys that refused this attempt */
    wl_legs refused;
    wl_legs refused_for_good;
    wl_legs woken; /* released since this attempt began */
    uint8_t splits;

    /* An errand. */
    wl_legs busy;
    wl_legs answered;
    wl_legs abandoned;
    struct wl_node *importer;
    int64_t replies[WL_MAX_LEGS];
};

/* The threads that wait for one lock. Only the first asks Redis. */
struct wl_queue {
    struct wl_job job;
    struct wl_lock *lock;
    struct wl_list waiters;
    struct wl_channel *channel;
    struct wl_list in_channel;
    wl_legs blocked;   /* taken, and not released since */
    int64_t expiry_us; /* when to ask again even so */
    int64_t ends_us;   /* with no waiters, when it is freed */
    int64_t lease_us;  /* the longest that a holder has been seen to have */
    bool taken;        /* the latest news of the lock is that someone has it */
};

/* task.c */

/* Ends a call that has no task. */
void wl_call_finish(struct wl_call *call, enum wl_code code, const char *cause);
/* Returns NULL after ending the call, without memory. A call that has a name gets its lock. */
struct wl_task *wl_task_new(struct wl_core *core, struct wl_call *call);
void wl_task_free(struct wl_core *core, struct wl_task *task);
/* Remembers a failure, as the call's result if it gets no better one. */
void wl_task_note(struct wl_task *task, enum wl_code code, const char *cause);
/* Ends the call. An acquire's claim is released unless it has become a hold. */
void wl_task_finish(struct wl_core *core, struct wl_task *task, enum wl_code code,
                    const char *cause);
/* Ends it with the failure that explains best why its time ran out. */
void wl_task_give_up(struct wl_core *core, struct wl_task *task);
/* Wakes its thread. */
void wl_task_ready(struct wl_core *core, struct wl_task *task);

/* wait.c */

/* Returns false without memory. */
bool wl_wait_begin(struct wl_core *core, struct wl_task *task);
void wl_wait_step(struct wl_core *core, struct wl_task *task);
void wl_wait_leave(struct wl_core *core, struct wl_task *task);
/* Its thread has woken for a grant. */
void wl_wait_collect(struct wl_core *core, struct wl_task *task);

/* News of its attempt: another has a leg until then; it is over, perhaps with some legs; it won. */
void wl_wait_refused(struct wl_core *core, struct wl_task *task, int leg, int64_t expiry_us);
void wl_wait_failed(struct wl_core *core, struct wl_task *task, bool split);
void wl_wait_granted(struct wl_core *core, struct wl_task *task);

/* These legs may be free. */
void wl_queue_wake(struct wl_core *core, struct wl_queue *queue, wl_legs legs);
void wl_queue_free(struct wl_core *core, struct wl_queue *queue);

/* errand.c */

void wl_errand_step(struct wl_core *core, struct wl_task *task);
