/* overlap, silent-loss and stale-write: whether a holder is really alone. */
#include "sim/check/checker.h"

static void *start_spans(const struct facts *facts)
{
    return g_new0(struct suspicion, facts->scenario->lock_count);
}

/* Opens the span if there is a suspect and it isn't open, and closes it if there is none. */
static void follow(const struct inquiry *inquiry, struct suspicion *span,
                   const struct worker_facts *suspect, struct party other)
{
    const struct facts *facts = inquiry->facts;
    bool holds = suspect != NULL && !facts->over;
    if (holds && !span->open) {
        *span = (struct suspicion){true, suspect->lock, -1, facts->now_us, suspect->party, other};
    } else if (!holds && span->open) {
        span->open = false;
        accuse(inquiry, span, facts->now_us - span->start_us);
    }
}

static const GList *next_running(const struct facts *facts, const GList *entry)
{
    while (entry != NULL && !worker_runs(facts, entry->data)) {
        entry = entry->next;
    }
    return entry;
}

static void review_overlap(const struct inquiry *inquiry, int lock)
{
    const struct facts *facts = inquiry->facts;
    struct suspicion *spans = inquiry->state;
    const GList *first = next_running(facts, facts_believers(facts, lock)->head);
    const GList *second = first != NULL ? next_running(facts, first->next) : NULL;
    follow(inquiry, &spans[facts->scenario->locks[lock].resource],
           second != NULL ? second->data : NULL,
           first != NULL ? ((const struct worker_facts *)first->data)->party : NOBODY);
}

const struct checker overlap_checker = {.start = start_spans, .review = review_overlap};

static void review_silent_loss(const struct inquiry *inquiry, int lock)
{
    const struct facts *facts = inquiry->facts;
    const struct worker_facts *deceived = NULL;
    for (const GList *entry = next_running(facts, facts_believers(facts, lock)->head);
         entry != NULL && deceived == NULL; entry = next_running(facts, entry->next)) {
        const struct worker_facts *worker = entry->data;
        if (worker->lock == lock && !is_majority(facts, keys_owned(facts, worker->party, lock))) {
            deceived = worker;
        }
    }
    struct suspicion *spans = inquiry->state;
    follow(inquiry, &spans[lock], deceived,
           facts->keys_per_lock == 1 ? facts->locks[lock].keys->owner : NOBODY);
}

const struct checker silent_loss_checker = {.start = start_spans, .review = review_silent_loss};

/* The last that a resource accepted. Holds count from 1. */
struct access {
    int64_t hold;
    struct party party;
};

static void *start_accesses(const struct facts *facts)
{
    return g_new0(struct access, facts->scenario->lock_count);
}

/* A hold reads once, before it writes, so nothing came between only if its read was the last. */
static void see_access(const struct inquiry *inquiry, const struct event *event)
{
    const struct facts *facts = inquiry->facts;
    struct access *last =
        (struct access *)inquiry->state + facts->scenario->locks[event->lock].resource;
    if (event->kind == EVENT_WRITE && last->hold != 0 && last->hold != event->ref) {
        accuse_event(inquiry, event, last->party);
    }
    *last = (struct access){event->ref, facts_party(facts, event)};
}

const struct checker stale_write_checker = {
    .start = start_accesses, .kinds = KIND(READ) | KIND(WRITE), .see = see_access};
