#include "sim/search/margin.h"

struct finder {
    const struct margin_search *search;
    GHashTable *known; /* each value tried, to whether it passed */
    GError *error;
};

/* After an error everything passes, which ends every loop below. */
static bool passes(struct finder *finder, int64_t value)
{
    void *passed = NULL;
    if (finder->error == NULL &&
        !g_hash_table_lookup_extended(finder->known, &value, NULL, &passed)) {
        passed =
            GINT_TO_POINTER(finder->search->passes(finder->search->context, value, &finder->error));
        g_hash_table_insert(finder->known, g_memdup2(&value, sizeof value), passed);
    }
    return passed != NULL || finder->error != NULL;
}

static int64_t scan_point(const struct finder *finder, int64_t from, int64_t to, int index)
{
    return from + (int64_t)((__int128)(to - from) * index / finder->search->points);
}

static int64_t halve(struct finder *finder, int64_t safe, int64_t unsafe)
{
    while (ABS(unsafe - safe) > 1) {
        int64_t middle = safe + (unsafe - safe) / 2;
        *(passes(finder, middle) ? &safe : &unsafe) = middle;
    }
    return safe;
}

/* Of the failures known between `safe` and `end`, the nearest; or NO_VALUE. */
static int64_t nearest_failure(const struct finder *finder, int64_t safe, int64_t end)
{
    int64_t nearest = NO_VALUE;
    GHashTableIter known;
    void *value = NULL;
    void *passed = NULL;
    g_hash_table_iter_init(&known, finder->known);
    while (g_hash_table_iter_next(&known, &value, &passed)) {
        int64_t tried = *(const int64_t *)value;
        if (passed == NULL && tried >= MIN(safe, end) && tried <= MAX(safe, end)) {
            nearest = end = tried;
        }
    }
    return finder->error == NULL ? nearest : NO_VALUE;
}

/* The last passing value on the way from `safe` to `end`. */
static int64_t farthest(struct finder *finder, int64_t safe, int64_t end)
{
    for (;;) {
        int64_t reached = safe;
        for (int i = 1; i <= finder->search->points; i++) {
            int64_t value = scan_point(finder, safe, end, i);
            if (!passes(finder, value) || nearest_failure(finder, reached, value) != NO_VALUE) {
                break;
            }
            reached = value;
        }
        if (reached == end) {
            return end;
        }
        end = halve(finder, reached, nearest_failure(finder, reached, end));
    }
}

/* The middle of the longest run of passing points, or NO_VALUE. */
static int64_t find_safe_ground(struct finder *finder)
{
    struct range values = finder->search->values;
    int64_t middle = NO_VALUE;
    for (int i = 1, run = 0, longest = 0; i < finder->search->points; i++) {
        run = passes(finder, scan_point(finder, values.low, values.high, i)) ? run + 1 : 0;
        if (run > longest) {
            longest = run;
            middle = scan_point(finder, values.low, values.high, i - run / 2);
        }
    }
    return middle;
}

static struct margin find_edges(struct finder *finder)
{
    struct range values = finder->search->values;
    int64_t below = passes(finder, values.low) ? values.low : NO_VALUE;
    int64_t above = passes(finder, values.high) ? values.high : NO_VALUE;
    if (below == NO_VALUE && above == NO_VALUE) {
        below = above = find_safe_ground(finder);
    }
    struct margin margin = {NO_VALUE, NO_VALUE, below != NO_VALUE || above != NO_VALUE};
    if (below != NO_VALUE) {
        margin.safe_up_to = farthest(finder, below, values.high);
    }
    if (margin.safe_up_to == values.high) {
        margin.safe_up_to = NO_VALUE;
    } else if (above != NO_VALUE) {
        margin.safe_from = farthest(finder, above, values.low);
    }
    /* The way down may have met a failure that the way up had missed. */
    if (margin.safe_up_to != NO_VALUE) {
        margin.safe_up_to = farthest(finder, below, margin.safe_up_to);
    }
    return margin;
}

bool margin_find(const struct margin_search *search, struct margin *margin, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct finder finder = {search, known, NULL};
    *margin = find_edges(&finder);
    if (finder.error != NULL) {
        g_propagate_error(error, finder.error);
    }
    return finder.error == NULL;
}
