/* What the core does next. A job's step looks at its subject's state, does whatever that calls for
 * and says when to look again, so running it once too often is harmless. Replies only change state
 * and ask for a step; steps never run inside one another, and only a step frees its subject. */
#pragma once

#include <stdint.h>

#include "lib/core/list.h"

struct wl_core;

struct wl_job {
    void (*step)(struct wl_core *core, struct wl_job *job);
    struct wl_list in_line; /* among the runnable or the parked */
    int64_t at_us;          /* WL_NEVER_US while it has no timer */
    struct wl_job *child;   /* timers form a pairing heap, which needs no allocation */
    struct wl_job *sibling;
    struct wl_job *before; /* its parent, or its elder sibling */
};

struct wl_agenda {
    struct wl_list runnable;
    struct wl_list parked;
    struct wl_job *earliest;
};

void wl_agenda_init(struct wl_agenda *agenda);
/* Takes the next runnable job, or NULL. */
struct wl_job *wl_agenda_next(struct wl_agenda *agenda);
/* Makes the jobs whose time has come runnable. */
void wl_agenda_ring(struct wl_agenda *agenda, int64_t now_us);
/* A server has come or gone, or a route has changed: the parked jobs look again. */
void wl_agenda_unpark(struct wl_agenda *agenda);

void wl_job_init(struct wl_job *job, void (*step)(struct wl_core *core, struct wl_job *job));
/* A step before the present input returns. */
void wl_job_soon(struct wl_agenda *agenda, struct wl_job *job);
/* A step at the first tick from that time on. Replaces the job's timer. */
void wl_job_at(struct wl_agenda *agenda, struct wl_job *job, int64_t at_us);
/* A step after the next wl_agenda_unpark(). */
void wl_job_park(struct wl_agenda *agenda, struct wl_job *job);
void wl_job_cancel(struct wl_agenda *agenda, struct wl_job *job);
