/* Edits that make a value plainer: the default, or fixed instead of drawn, or rounder. */
#include "sim/scenario/keys.h"
#include "sim/search/shrink/edits.h"

enum { MOST_COUNTED_MOMENTS = 6 };

/* "The second renewal" tells more than "the first one from 19.98s on". */
enum offer edit_count_moments(const struct subject *subject, int number, struct draft *draft)
{
    if (number / MOST_COUNTED_MOMENTS >= subject->witness->scenario->fault_count) {
        return OFFER_END;
    }
    struct fault_spec *fault = draft_fault(draft, number / MOST_COUNTED_MOMENTS);
    int nth = number % MOST_COUNTED_MOMENTS + 1;
    if (fault->not_before_us == 0 && fault->chance == 0 && nth >= fault->nth) {
        return OFFER_NOTHING;
    }
    fault->not_before_us = 0;
    fault->chance = 0;
    fault->nth = nth;
    return OFFER_MADE;
}

static const int64_t units_us[] = {10 * SECOND, SECOND, 100 * MILLISECOND, 10 * MILLISECOND,
                                   MILLISECOND};

/* The default, one second, and then the nearer and the farther multiple of each unit. */
enum { TIDYINGS = 2 + 2 * G_N_ELEMENTS(units_us) };

/* One of a draft's durations. */
struct slot {
    int64_t *low;
    int64_t *high;
    int64_t plainest_us; /* or NO_VALUE */
};

static struct slot slot_of(struct range *us, int64_t plainest_us)
{
    return (struct slot){&us->low, &us->high, plainest_us};
}

enum { SLOTS_EACH = 5 };

static struct slot find_slot(struct draft *draft, guint owner, int index)
{
    if (owner < draft->groups->len) {
        struct group *group = draft_group(draft, owner);
        return (struct slot[SLOTS_EACH]){
            slot_of(&group->start_us, 0), slot_of(&group->wait_us, FOREVER),
            slot_of(&group->work_us, SECOND), slot_of(&group->think_us, 0),
            slot_of(&group->extend_after_us, FOREVER)}[index];
    }
    struct fault_spec *fault = draft_fault(draft, owner - draft->groups->len);
    return (struct slot[SLOTS_EACH]){slot_of(&fault->at_us, 0),
                                     slot_of(&fault->every_us, NO_VALUE),
                                     slot_of(&fault->for_us, NO_VALUE),
                                     slot_of(&fault->by_us, NO_VALUE),
                                     {&fault->not_before_us, &fault->not_before_us, 0}}[index];
}

/* NO_VALUE if this way gives nothing plainer. */
static int64_t tidy_value(struct range us, int64_t plainest_us, int way)
{
    if (us.low >= EXTEND_AFTER_WORK || (us.high == us.low && us.low == plainest_us)) {
        return us.low == EXTEND_AFTER_WORK && way == 0 ? plainest_us : NO_VALUE;
    }
    if (way == 0) {
        return plainest_us;
    }
    if (way == 1) {
        /* For what only has to come after something else. */
        return plainest_us == 0 && us.high > SECOND ? SECOND : NO_VALUE;
    }
    if (us.low != us.high) {
        /* From the top down, in even steps. */
        return us.high - (us.high - us.low) / (TIDYINGS - 3) * (way - 2);
    }
    int64_t unit_us = units_us[way / 2 - 1];
    int64_t size_us = ABS(us.low);
    int64_t nearer_us = (size_us + unit_us / 2) / unit_us * unit_us;
    int64_t rounded_us =
        way % 2 == 0 ? nearer_us : nearer_us + (nearer_us > size_us ? -unit_us : unit_us);
    /* Far from what happened, it might show the property for another reason. */
    bool close = rounded_us > 0 && ABS(rounded_us - size_us) <= size_us / 2;
    return size_us % unit_us != 0 && close ? (us.low < 0 ? -rounded_us : rounded_us) : NO_VALUE;
}

static enum offer tidy(struct slot slot, int way)
{
    int64_t us = tidy_value((struct range){*slot.low, *slot.high}, slot.plainest_us, way);
    if (us == NO_VALUE) {
        return OFFER_NOTHING;
    }
    *slot.low = *slot.high = us;
    return OFFER_MADE;
}

enum offer edit_tidy_durations(const struct subject *subject, int number, struct draft *draft)
{
    const struct scenario *scenario = subject->witness->scenario;
    int owner = number / TIDYINGS / SLOTS_EACH;
    if (owner >= scenario->group_count + scenario->fault_count) {
        return OFFER_END;
    }
    return tidy(find_slot(draft, owner, number / TIDYINGS % SLOTS_EACH), number % TIDYINGS);
}

/* The default latency stays a range, since it needs no line. */
enum offer edit_tidy_latency(const struct subject *subject, int number, struct draft *draft)
{
    struct range usual_us = default_latency_us();
    struct range latency_us = subject->witness->scenario->latency_us;
    if (number >= 2 * TIDYINGS) {
        return OFFER_END;
    }
    if (number >= TIDYINGS) {
        return tidy(slot_of(&draft->scenario.redis.replication_lag_us, MILLISECOND),
                    number - TIDYINGS);
    }
    if (latency_us.low == usual_us.low && latency_us.high == usual_us.high) {
        return OFFER_NOTHING;
    }
    if (number == 0) {
        draft->scenario.latency_us = usual_us;
        return OFFER_MADE;
    }
    return tidy(slot_of(&draft->scenario.latency_us, NO_VALUE), number);
}
