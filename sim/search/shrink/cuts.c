/* Edits that leave something out: time, faults, clients, threads, locks or rounds. */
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
