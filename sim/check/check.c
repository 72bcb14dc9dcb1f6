#include "sim/check/check.h"

#include "sim/check/checker.h"

static const struct checker *const checkers[PROPERTY_COUNT] = {
    [PROPERTY_OVERLAP] = &overlap_checker,
    [PROPERTY_STALE_WRITE] = &stale_write_checker,
    [PROPERTY_SILENT_LOSS] = &silent_loss_checker,
    [PROPERTY_FOREIGN_RELEASE] = &foreign_release_checker,
    [PROPERTY_FOREIGN_RENEWAL] = &foreign_renewal_checker,
    [PROPERTY_TOKEN_ORDER] = &token_order_checker,
    [PROPERTY_OVERLONG_LEASE] = &overlong_lease_checker,
    [PROPERTY_MISSED_RENEWAL] = &missed_renewal_checker,
    [PROPERTY_ORPHAN] = &orphan_checker,
    [PROPERTY_LEAK] = &leak_checker,
    [PROPERTY_STALL] = &stall_checker,
};

G_STATIC_ASSERT(EVENT_KIND_COUNT <= 32);

struct check {
    struct facts facts;
    struct inquiry inquiries[PROPERTY_COUNT];
    property_set seers[EVENT_KIND_COUNT];
    property_set reviewers;
    GArray *accusations;
    GArray *violations;
    struct findings findings;
};

void accuse(const struct inquiry *inquiry, const struct suspicion *suspicion, int64_t margin_us)
{
    if (margin_us > 0) {
        struct accusation accusation = {{inquiry->property, suspicion->lock, suspicion->node,
                                         suspicion->start_us, inquiry->facts->now_us,
                                         suspicion->party.client, suspicion->party.thread,
                                         suspicion->other.client, suspicion->other.thread},
                                        margin_us};
        g_array_append_val(inquiry->accusations, accusation);
    }
}

void accuse_event(const struct inquiry *inquiry, const struct event *event, struct party other)
{
    accuse(inquiry,
           &(struct suspicion){.lock = event->lock,
                               .node = event->node,
                               .start_us = event->t_us,
                               .party = facts_party(inquiry->facts, event),
                               .other = other},
           FOREVER);
}

struct check *check_new(const struct scenario *scenario)
{
    struct check *check = g_new0(struct check, 1);
    facts_init(&check->facts, scenario);
    check->accusations = g_array_new(FALSE, FALSE, sizeof(struct accusation));
    check->violations = g_array_new(FALSE, FALSE, sizeof(struct violation));
    for (enum property property = 0; property < PROPERTY_COUNT; property++) {
        const struct checker *checker = checkers[property];
        void *state = checker->start != NULL ? checker->start(&check->facts) : NULL;
        check->inquiries[property] =
            (struct inquiry){&check->facts, property, state, check->accusations};
        check->reviewers |= (property_set)(checker->review != NULL) << property;
        for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
            check->seers[kind] |= (checker->kinds >> kind & 1) << property;
        }
    }
    return check;
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_start(gconstpointer left, gconstpointer right)
{
    const struct violation *a = left;
    const struct violation *b = right;
    return order(a->start_us, b->start_us);
}

static int by_subject(const struct violation *a, const struct violation *b)
{
    return a->property != b->property ? order(a->property, b->property) : order(a->lock, b->lock);
}

static int by_subject_and_start(gconstpointer left, gconstpointer right)
{
    int subject = by_subject(left, right);
    return subject != 0 ? subject : by_start(left, right);
}

int64_t harmless_stall_us(const struct scenario *scenario)
{
    enum topology topology = scenario->redis.topology;
    bool fails_over = topology == TOPOLOGY_SENTINEL || topology == TOPOLOGY_CLUSTER;
    int64_t limit_us = fails_over ? scenario->redis.failover_after_us / 2 : FOREVER;
    for (int i = 0; i < scenario->group_count; i++) {
        const struct group *group = &scenario->groups[i];
        const struct lock_settings *lock = &group->lock;
        int64_t slack_us =
            lock->lease_us - (lock->renew_every_us < lock->lease_us ? lock->renew_every_us : 0);
        limit_us = MIN(MIN(limit_us, lock->timeout_us), MIN(group->grace_us, slack_us) / 2);
    }
    return limit_us;
}

/* Joins the spans that touch, and sets aside those that the run's uncertainty could explain. */
static void conclude(struct check *check, int64_t uncertainty_us)
{
    bool unreliable = uncertainty_us > harmless_stall_us(check->facts.scenario);
    g_array_sort(check->accusations, by_subject_and_start);
    const struct accusation *all = (void *)check->accusations->data;
    for (guint i = 0; i < check->accusations->len;) {
        struct accusation joined = all[i++];
        struct violation *violation = &joined.violation;
        for (; i < check->accusations->len && by_subject(violation, &all[i].violation) == 0 &&
               all[i].violation.start_us <= violation->end_us;
             i++) {
            violation->end_us = MAX(violation->end_us, all[i].violation.end_us);
            joined.margin_us = MAX(joined.margin_us, all[i].margin_us);
        }
        if (unreliable || joined.margin_us <= uncertainty_us) {
            check->findings.doubtful++;
            check->findings.doubtful_properties |= 1U << violation->property;
        } else {
            g_array_append_val(check->violations, *violation);
        }
    }
    g_array_sort(check->violations, by_start);
    check->findings.violations = (void *)check->violations->data;
    check->findings.count = check->violations->len;
}

void check_event(struct check *check, const struct event *event)
{
    struct facts *facts = &check->facts;
    facts->now_us = event->t_us;
    for (property_set rest = check->seers[event->kind]; rest != 0; rest &= rest - 1) {
        int property = __builtin_ctz(rest);
        checkers[property]->see(&check->inquiries[property], event);
    }
    facts_apply(facts, event);
    for (int i = 0; i < facts->changed_count; i++) {
        for (property_set rest = check->reviewers; rest != 0; rest &= rest - 1) {
            int property = __builtin_ctz(rest);
            checkers[property]->review(&check->inquiries[property], facts->changed[i]);
        }
    }
    if (event->kind == EVENT_END) {
        conclude(check, MAX(event->value, 0));
    }
}

struct findings check_findings(const struct check *check)
{
    return check->findings;
}

void check_free(struct check *check)
{
    for (enum property property = 0; property < PROPERTY_COUNT; property++) {
        g_free(check->inquiries[property].state);
    }
    facts_clear(&check->facts);
    g_array_unref(check->accusations);
    g_array_unref(check->violations);
    g_free(check);
}
