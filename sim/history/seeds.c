#include "sim/history/seeds.h"

#include <inttypes.h>

enum { NAMED_RANGES = 10 };

static struct range *range_at(const struct seed_set *set, guint index)
{
    return &g_array_index(set->ranges, struct range, index);
}

static guint range_count(const struct seed_set *set)
{
    return set->ranges != NULL ? set->ranges->len : 0;
}

/* How many ranges start at or before the number. */
static guint ranges_through(const struct seed_set *set, int64_t number)
{
    guint low = 0;
    for (guint high = range_count(set); low < high;) {
        guint middle = low + (high - low) / 2;
        if (range_at(set, middle)->low <= number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void seed_set_add(struct seed_set *set, int64_t index)
{
    if (set->ranges == NULL) {
        set->ranges = g_array_new(false, false, sizeof(struct range));
    }
    guint next = ranges_through(set, index);
    if (next > 0 && range_at(set, next - 1)->high >= index - 1) {
        range_at(set, next - 1)->high = MAX(range_at(set, next - 1)->high, index);
    } else {
        struct range alone = {index, index};
        g_array_insert_val(set->ranges, next, alone);
        next++;
    }
    if (next < set->ranges->len && range_at(set, next)->low == index + 1) {
        range_at(set, next - 1)->high = range_at(set, next)->high;
        g_array_remove_index(set->ranges, next);
    }
}

void seed_set_clear(struct seed_set *set)
{
    g_clear_pointer(&set->ranges, g_array_unref);
}

int64_t seed_set_leading(const struct seed_set *set)
{
    return range_count(set) > 0 && range_at(set, 0)->low == 0 ? range_at(set, 0)->high + 1 : 0;
}

struct seed_set seed_set_complement(const struct seed_set *set, int64_t count)
{
    struct seed_set gaps = {g_array_new(false, false, sizeof(struct range))};
    for (guint i = 0; i <= range_count(set); i++) {
        struct range gap = {i > 0 ? range_at(set, i - 1)->high + 1 : 0,
                            (i < range_count(set) ? MIN(range_at(set, i)->low, count) : count) - 1};
        if (gap.low <= gap.high) {
            g_array_append_val(gaps.ranges, gap);
        }
    }
    return gaps;
}

char *seed_set_text(const struct seed_set *set, const struct seed_plan *plan)
{
    if (range_count(set) == 0) {
        return NULL;
    }
    GString *text = g_string_new("");
    int64_t unnamed = 0;
    for (guint i = 0; i < range_count(set); i++) {
        struct range range = *range_at(set, i);
        if (i >= NAMED_RANGES) {
            unnamed += range.high - range.low + 1;
            continue;
        }
        g_string_append_printf(text, "%s%" PRId64, i > 0 ? ", " : "",
                               seed_plan_at(plan, range.low));
        if (range.high > range.low) {
            g_string_append_printf(text, "..%" PRId64, seed_plan_at(plan, range.high));
        }
    }
    if (unnamed > 0) {
        g_string_append_printf(text, " and %" PRId64 " more", unnamed);
    }
    return g_string_free(text, false);
}
