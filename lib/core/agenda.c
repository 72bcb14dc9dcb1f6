#include "lib/core/agenda.h"

#include "lib/core/core.h"

void wl_agenda_init(struct wl_agenda *agenda)
{
    wl_list_init(&agenda->runnable);
    wl_list_init(&agenda->parked);
    agenda->earliest = NULL;
}

void wl_job_init(struct wl_job *job, void (*step)(struct wl_core *core, struct wl_job *job))
{
    *job = (struct wl_job){.step = step, .at_us = WL_NEVER_US};
    wl_list_init(&job->in_line);
}

/* Joins two heaps, either of which may be empty. */
static struct wl_job *meld(struct wl_job *first, struct wl_job *second)
{
    if (first == NULL || second == NULL) {
        return first != NULL ? first : second;
    }
    struct wl_job *root = second->at_us < first->at_us ? second : first;
    struct wl_job *child = root == first ? second : first;
    child->before = root;
    child->sibling = root->child;
    if (root->child != NULL) {
        root->child->before = child;
    }
    root->child = child;
    return root;
}

static struct wl_job *take_first(struct wl_job **siblings)
{
    struct wl_job *first = *siblings;
    if (first != NULL) {
        *siblings = first->sibling;
        first->sibling = first->before = NULL;
    }
    return first;
}

/* In pairs from the left and then from the right, which keeps the heap shallow. */
static struct wl_job *meld_siblings(struct wl_job *siblings)
{
    struct wl_job *pairs = NULL;
    while (siblings != NULL) {
        struct wl_job *first = take_first(&siblings);
        struct wl_job *pair = meld(first, take_first(&siblings));
        pair->sibling = pairs;
        pairs = pair;
    }
    struct wl_job *root = NULL;
    while (pairs != NULL) {
        root = meld(take_first(&pairs), root);
    }
    return root;
}

static void stop_timer(struct wl_agenda *agenda, struct wl_job *job)
{
    if (job == agenda->earliest) {
        agenda->earliest = NULL;
    } else {
        *(job->before->child == job ? &job->before->child : &job->before->sibling) = job->sibling;
        if (job->sibling != NULL) {
            job->sibling->before = job->before;
        }
    }
    agenda->earliest = meld(agenda->earliest, meld_siblings(job->child));
    job->child = job->sibling = job->before = NULL;
}

void wl_job_at(struct wl_agenda *agenda, struct wl_job *job, int64_t at_us)
{
    at_us = at_us < WL_NEVER_US ? at_us : WL_NEVER_US;
    if (at_us == job->at_us) {
        return;
    }
    if (job->at_us != WL_NEVER_US) {
        stop_timer(agenda, job);
    }
    job->at_us = at_us;
    if (at_us != WL_NEVER_US) {
        agenda->earliest = meld(agenda->earliest, job);
    }
}

void wl_job_soon(struct wl_agenda *agenda, struct wl_job *job)
{
    wl_list_remove(&job->in_line);
    wl_list_insert_before(&agenda->runnable, &job->in_line);
}

void wl_job_park(struct wl_agenda *agenda, struct wl_job *job)
{
    if (wl_list_is_empty(&job->in_line)) {
        wl_list_insert_before(&agenda->parked, &job->in_line);
    }
}

void wl_job_cancel(struct wl_agenda *agenda, struct wl_job *job)
{
    wl_list_remove(&job->in_line);
    wl_job_at(agenda, job, WL_NEVER_US);
}

struct wl_job *wl_agenda_next(struct wl_agenda *agenda)
{
    if (wl_list_is_empty(&agenda->runnable)) {
        return NULL;
    }
    struct wl_job *job = WL_CONTAINER(agenda->runnable.next, struct wl_job, in_line);
    wl_list_remove(&job->in_line);
    return job;
}

void wl_agenda_ring(struct wl_agenda *agenda, int64_t now_us)
{
    while (agenda->earliest != NULL && agenda->earliest->at_us <= now_us) {
        struct wl_job *job = agenda->earliest;
        wl_job_at(agenda, job, WL_NEVER_US);
        wl_job_soon(agenda, job);
    }
}

void wl_agenda_unpark(struct wl_agenda *agenda)
{
    while (!wl_list_is_empty(&agenda->parked)) {
        wl_job_soon(agenda, WL_CONTAINER(agenda->parked.next, struct wl_job, in_line));
    }
}
