/* Edits that leave something out: time, faults, clients, threads, locks or rounds. */
#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"
#include "sim/search/shrink/edits.h"

enum { MOST_DOUBLINGS = 32 };

/* Some violations only count once they have lasted, so this tries ever longer tails. */
enum offer edit_shorten(const struct subject *subject, int number, struct draft *draft)
{
    int64_t unit_us = subject->violation->start_us < SECOND / 10 ? SECOND / 10 : SECOND;
    int64_t duration_us = rounded_up_us(subject->violation->start_us, unit_us) +
                          (unit_us << MIN(number, MOST_DOUBLINGS));
    if (duration_us >= draft->scenario.duration_us) {
        return OFFER_END;
    }
    draft->scenario.duration_us = duration_us;
    return OFFER_MADE;
}

/* Keeps the faults for which `stays` holds, and says whether any went. */
static bool filter_faults(struct draft *draft,
                          bool (*stays)(const struct draft *, const struct fault_spec *))
{
    guint count = draft->faults->len;
    guint kept = 0;
    for (guint i = 0; i < count; i++) {
        if (stays(draft, draft_fault(draft, i))) {
            *draft_fault(draft, kept++) = *draft_fault(draft, i);
        }
    }
    g_array_set_size(draft->faults, kept);
    return kept < count;
}

static bool hits_someone_active(const struct draft *draft, const struct fault_spec *fault)
{
    const struct scenario *scenario = &draft->scenario;
    if (fault->target.kind != TARGET_CLIENTS || fault->target.count > 1) {
        return true;
    }
    guint group = scenario->clients[fault->target.first].group - scenario->groups;
    return draft_group(draft, group)->start_us.low < DURATION_MAX_US;
}

/* Groups that never take the violation's lock stay, but never start. Dropping them would renumber
 * the others, and so change their draws. */
enum offer edit_idle_bystanders(const struct subject *subject, int number, struct draft *draft)
{
    const struct lock_spec *locks = draft->scenario.locks;
    bool changed = false;
    for (guint i = 0; i < draft->groups->len; i++) {
        struct group *group = draft_group(draft, i);
        bool stays = group->start_us.low == DURATION_MAX_US;
        for (int lock = 0; lock < group->lock_count; lock++) {
            stays |= locks[group->locks[lock]].resource == locks[subject->violation->lock].resource;
        }
        group->start_us = stays ? group->start_us : fixed(DURATION_MAX_US);
        changed |= !stays;
    }
    filter_faults(draft, hits_someone_active);
    return changed && number == 0 && subject->scripted ? OFFER_MADE : OFFER_END;
}

static bool hits_a_client(G_GNUC_UNUSED const struct draft *draft, const struct fault_spec *fault)
{
    return !target_is_server(fault->target) && fault_kinds[fault->kind].on_client != NULL;
}

/* No lock survives a server that loses its keys. If such a fault stayed, the search could drift
 * from the lock's own bug to that. */
enum offer edit_spare_servers(G_GNUC_UNUSED const struct subject *subject, int number,
                              struct draft *draft)
{
    return number == 0 && filter_faults(draft, hits_a_client) ? OFFER_MADE : OFFER_END;
}

/* Numbers the whole of `count` things, then its halves, its quarters and so on down to each one.
 * The later pieces come first, since leaving them out disturbs the least. */
static bool choose_piece(int count, int number, int *first, int *size)
{
    for (*size = count; *size > 0; *size = *size == 1 ? 0 : (*size + 1) / 2) {
        int pieces = (count + *size - 1) / *size;
        if (number < pieces) {
            *first = (pieces - 1 - number) * *size;
            *size = MIN(*size, count - *first);
            return true;
        }
        number -= pieces;
    }
    return false;
}

enum offer edit_drop_faults(const struct subject *subject, int number, struct draft *draft)
{
    int first = 0;
    int size = 0;
    if (!choose_piece(subject->witness->scenario->fault_count, number, &first, &size)) {
        return OFFER_END;
    }
    g_array_remove_range(draft->faults, first, size);
    return OFFER_MADE;
}

enum offer edit_drop_clients(const struct subject *subject, int number, struct draft *draft)
{
    int first = 0;
    int size = 0;
    if (!choose_piece(subject->witness->scenario->client_count, number + 1, &first, &size)) {
        return OFFER_END;
    }
    draft_drop_clients(draft, first, size);
    return OFFER_MADE;
}

static bool lower_count(int *count, int to)
{
    bool lowers = to < *count;
    *count = MIN(*count, to);
    return lowers;
}

static bool lower_rounds(struct group *group, int64_t to)
{
    bool lowers = to < group->rounds;
    group->rounds = MIN(group->rounds, to);
    return lowers;
}

enum { THINNINGS = 9 };

static bool thin(struct group *group, int way, int lock)
{
    switch (way) {
    case 0:
        return lower_count(&group->threads, 1);
    case 1:
        return lower_count(&group->threads, MAX(group->threads / 2, 2));
    case 2:
        return group->lock_count > 1 && group_keep_lock(group, lock);
    case 3:
        return lower_count(&group->lock_count, MAX(group->lock_count / 2, 2));
    case 4:
    case 5:
        return lower_count(&group->reenter, way - 4);
    default:
        return lower_rounds(group, way - 5);
    }
}

enum offer edit_thin_groups(const struct subject *subject, int number, struct draft *draft)
{
    if (number / THINNINGS >= (int)draft->groups->len) {
        return OFFER_END;
    }
    return thin(draft_group(draft, number / THINNINGS), number % THINNINGS,
                subject->violation->lock)
               ? OFFER_MADE
               : OFFER_NOTHING;
}

static struct range sooner(struct range us, int64_t by_us)
{
    return us.low >= FOREVER ? us : (struct range){MAX(us.low - by_us, 0), MAX(us.high - by_us, 0)};
}

/* Moves everything forward, so that the first client starts at once. */
enum offer edit_start_sooner(const struct subject *subject, int number, struct draft *draft)
{
    int64_t idle_us = subject->violation->start_us;
    for (guint i = 0; i < draft->groups->len; i++) {
        idle_us = MIN(idle_us, draft_group(draft, i)->start_us.low);
    }
    if (number > 0 || idle_us <= 0) {
        return OFFER_END;
    }
    for (guint i = 0; i < draft->groups->len; i++) {
        draft_group(draft, i)->start_us = sooner(draft_group(draft, i)->start_us, idle_us);
    }
    for (guint i = 0; i < draft->faults->len; i++) {
        struct fault_spec *fault = draft_fault(draft, i);
        fault->at_us = sooner(fault->at_us, idle_us);
        fault->not_before_us = MAX(fault->not_before_us - idle_us, 0);
    }
    return OFFER_MADE;
}
