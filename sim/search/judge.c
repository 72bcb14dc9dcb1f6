/* Judges a result against its scenario's `expect`. Evidence of a failure always counts. The lack of
 * something counts only if the search was whole and tested what it set out to. */
#include <inttypes.h>

#include "reports/text.h"
#include "sim/check/check.h"
#include "sim/scenario/duration.h"
#include "sim/search/result.h"

/* Keeps the worst first, and otherwise the order of arrival. */
G_GNUC_PRINTF(4, 5)
static void add_reason(struct result *result, enum reason_kind kind, enum verdict verdict,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    result->reasons = g_renew(struct reason, result->reasons, result->reason_count + 1);
    int place = result->reason_count++;
    for (; place > 0 && result->reasons[place - 1].verdict < verdict; place--) {
        result->reasons[place] = result->reasons[place - 1];
    }
    result->reasons[place] = (struct reason){kind, verdict, text};
    result->verdict = MAX(result->verdict, verdict);
}

static int64_t seeds_due(const struct history_entry *entry)
{
    struct seed_plan due = entry->plan;
    if (entry->cut_at_seed != NO_VALUE) {
        due.range.high = entry->cut_at_seed;
    }
    return seed_plan_count(&due);
}

static void judge_coverage(struct result *result)
{
    const struct history_entry *entry = &result->entry;
    struct seed_set missing = seed_set_complement(&result->finished, seeds_due(entry));
    result->missing_seeds = seed_set_text(&missing, &entry->plan);
    seed_set_clear(&missing);
    if (result->error != NULL) {
        add_reason(result, REASON_ERROR, VERDICT_INCONCLUSIVE, "%s", result->error->message);
    }
    if (result->missing_seeds != NULL && entry->plan.shards > 1) {
        add_reason(result, REASON_MISSING_SEEDS, VERDICT_INCONCLUSIVE,
                   "missing seeds: those of shard %d/%d in %s", entry->plan.shard,
                   entry->plan.shards, result->missing_seeds);
    } else if (result->missing_seeds != NULL) {
        add_reason(result, REASON_MISSING_SEEDS, VERDICT_INCONCLUSIVE, "missing seeds: %s",
                   result->missing_seeds);
    } else if (seed_plan_count(&entry->plan) == 0) {
        add_reason(result, REASON_NO_ROUND, VERDICT_INCONCLUSIVE,
                   "none of its seeds falls to shard %d/%d", entry->plan.shard, entry->plan.shards);
    } else if (result->seeds == 0) {
        add_reason(result, REASON_NO_ROUND, VERDICT_INCONCLUSIVE,
                   "no seed finished within the time limit");
    } else if (result->seeds < seed_plan_count(&entry->plan)) {
        add_reason(result, REASON_REMARK, VERDICT_PASS, "the search stopped after %s of %s",
                   count_grouped(result->seeds).text,
                   count_of(seed_plan_count(&entry->plan), "seed").text);
    }
}

static void judge_violations(struct result *result)
{
    property_set unexpected = result_unexpected(result);
    for (int property = 0; property < PROPERTY_COUNT; property++) {
        const struct property_tally *tally = &result->violations[property];
        if (unexpected >> property & 1) {
            add_reason(result, REASON_VIOLATION, VERDICT_FAIL,
                       "%s: %s in %s of %s, first in seed %" PRId64, properties[property].name,
                       count_of(tally->count, "violation").text, count_grouped(tally->seeds).text,
                       count_of(result->seeds, "seed").text, tally->first_seed);
        }
    }
}

static void judge_exercise(struct result *result)
{
    const struct scenario *scenario = result->entry.scenario;
    if (result->rounds == 0) {
        add_reason(result, REASON_NO_ROUND, VERDICT_INCONCLUSIVE, "no round ever finished: %s",
                   result->holds == 0 ? "nobody got a lock" : "every hold outlasted the run");
    }
    for (int i = 0; i < scenario->fault_count; i++) {
        const struct fault_spec *fault = &scenario->faults[i];
        if (result->faults[i].count == 0 && !fault->optional) {
            add_reason(result, REASON_NEVER_FIRED, VERDICT_INCONCLUSIVE,
                       "faults.%d (%s) never fired; mark it `optional: true` if it need not", i,
                       fault_kinds[fault->kind].name);
        }
    }
}

/* Such a run may not have gone as its scenario says, so finding nothing in it proves nothing. */
static bool was_disturbed(const struct result *result)
{
    return result->uncertainty_us > harmless_stall_us(result->entry.scenario);
}

/* Doubt doesn't matter where the answer is known, or where either answer would do. */
static void judge_doubt(struct result *result)
{
    if (was_disturbed(result)) {
        add_reason(result, REASON_DOUBT, VERDICT_INCONCLUSIVE,
                   "the machine stalled for %s, and this scenario can absorb %s; use a lower "
                   "--speed or a quieter machine",
                   duration_rounded(result->uncertainty_us).text,
                   duration_rounded(harmless_stall_us(result->entry.scenario)).text);
        return;
    }
    property_set open =
        result->doubted & ~result->entry.scenario->expect.tolerates & ~result_violated(result);
    for (int property = 0; property < PROPERTY_COUNT; property++) {
        if (open >> property & 1) {
            add_reason(result, REASON_DOUBT, VERDICT_INCONCLUSIVE,
                       "a possible %s lies within the timing uncertainty of %s; use a lower "
                       "--speed or a quieter machine",
                       properties[property].name, duration_rounded(result->uncertainty_us).text);
        }
    }
}

static struct duration_text figure_text(const struct limit_kind *kind, int64_t figure)
{
    struct duration_text text = duration_exact(figure);
    if (kind->source != FIGURE_PERCENTILE) {
        g_snprintf(text.text, sizeof text.text, "%" PRId64, figure);
    }
    return text;
}

/* The seeds that are missing could bring a percentile back, but not an extreme or a count. */
static enum verdict verdict_of_excess(const struct result *result, const struct limit_kind *kind,
                                      int64_t excess)
{
    bool is_time = kind->source == FIGURE_PERCENTILE;
    if (was_disturbed(result) || (is_time && ABS(excess) <= result->uncertainty_us)) {
        return VERDICT_INCONCLUSIVE;
    }
    bool could_recover = is_time && kind->percent % 100 != 0;
    return could_recover && result->missing_seeds != NULL ? VERDICT_INCONCLUSIVE : VERDICT_FAIL;
}

static void judge_limit(struct result *result, const struct limit_kind *kind, int64_t bound,
                        int64_t baseline)
{
    int64_t measured = result->seeds > 0 ? limit_measure(kind, &result->timings) : NO_VALUE;
    bool met = measured != NO_VALUE && limit_allows(kind, bound, measured);
    result->limits[result->limit_count++] =
        (struct limit_result){kind, bound, measured, baseline, met};
    const char *side = kind->at_least ? "below" : "above";
    if (met || result->seeds == 0) {
        return;
    }
    if (measured == NO_VALUE && baseline == NO_VALUE) {
        add_reason(result, REASON_NO_SAMPLES, VERDICT_INCONCLUSIVE, "the limit %s has no samples",
                   kind->name);
    } else if (measured == NO_VALUE) {
        add_reason(result, REASON_REMARK, VERDICT_PASS,
                   "%s has no samples to compare with the baseline's", kind->name);
    } else if (baseline == NO_VALUE) {
        add_reason(result, REASON_LIMIT, verdict_of_excess(result, kind, measured - bound),
                   "%s is %s, %s its limit of %s", kind->name, figure_text(kind, measured).text,
                   side, figure_text(kind, bound).text);
    } else {
        add_reason(result, REASON_REGRESSION, verdict_of_excess(result, kind, measured - bound),
                   "%s regressed from the baseline's %s to %s, %s the tolerated %s", kind->name,
                   figure_text(kind, baseline).text, figure_text(kind, measured).text, side,
                   figure_text(kind, bound).text);
    }
}

static void judge_limits(struct result *result)
{
    const struct history_entry *entry = &result->entry;
    const struct expectation *expect = &entry->scenario->expect;
    result->limits = g_new(struct limit_result, expect->limit_count + entry->baseline_count);
    for (int i = 0; i < expect->limit_count; i++) {
        judge_limit(result, limit_kind_find(expect->limits[i].name), expect->limits[i].bound,
                    NO_VALUE);
    }
    for (int i = 0; i < entry->baseline_count; i++) {
        const struct baseline_figure *figure = &entry->baseline[i];
        /* A count is stored for each million seeds, since their number isn't known beforehand. */
        double scale = figure->kind->source == FIGURE_PERCENTILE
                           ? 1
                           : (double)result->seeds / BASELINE_COUNT_SEEDS;
        judge_limit(result, figure->kind, (int64_t)((double)figure->bound * scale + 1e-6),
                    (int64_t)((double)figure->earlier * scale + 0.5));
    }
}

static bool is_in_doubt(const struct result *result)
{
    for (int i = 0; i < result->reason_count; i++) {
        if (result->reasons[i].verdict == VERDICT_INCONCLUSIVE) {
            return true;
        }
    }
    return false;
}

static void judge_expected_violations(struct result *result)
{
    const struct seed_plan *plan = &result->entry.plan;
    bool partial = plan->pinned || plan->shards > 0;
    enum verdict verdict = is_in_doubt(result) ? VERDICT_INCONCLUSIVE : VERDICT_FAIL;
    property_set unmet = result->entry.scenario->expect.violates & ~result_violated(result);
    for (int property = 0; property < PROPERTY_COUNT; property++) {
        if (unmet >> property & 1) {
            add_reason(result, REASON_NOT_SHOWN, partial ? VERDICT_PASS : verdict,
                       "%s was expected, but did not show in %s%s", properties[property].name,
                       count_of(result->seeds, "seed").text,
                       partial ? "; other seeds may show it" : "");
        }
    }
}

void result_judge(struct result *result)
{
    judge_violations(result);
    judge_coverage(result);
    judge_limits(result);
    if (result->seeds > 0) {
        judge_exercise(result);
        judge_doubt(result);
        judge_expected_violations(result);
    }
}

void result_disown(struct result *result, const char *cause)
{
    if (result->error == NULL) {
        add_reason(result, REASON_ERROR, VERDICT_INCONCLUSIVE, "%s", cause);
    }
}
