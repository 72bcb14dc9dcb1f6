#include "reports/figures.h"

#include <inttypes.h>

#include "reports/text.h"
#include "sim/scenario/names.h"

enum tone verdict_tone(enum verdict verdict)
{
    static const enum tone tones[] = {[VERDICT_PASS] = TONE_GOOD,
                                      [VERDICT_INCONCLUSIVE] = TONE_DOUBTFUL,
                                      [VERDICT_FAIL] = TONE_BAD};
    return tones[verdict];
}

const char *verdict_word(enum verdict verdict)
{
    static const char *const words[] = {
        [VERDICT_PASS] = "pass", [VERDICT_INCONCLUSIVE] = "INCONCLUSIVE", [VERDICT_FAIL] = "FAIL"};
    return words[verdict];
}

char *results_headline(const struct results *results)
{
    int counts[VERDICT_FAIL + 1] = {0};
    for (int i = 0; i < results->count; i++) {
        counts[results->of[i].verdict]++;
    }
    struct count_text all = count_of(results->count, "scenario");
    int failed = counts[VERDICT_FAIL];
    int undecided = counts[VERDICT_INCONCLUSIVE];
    if (failed > 0 && undecided > 0) {
        return g_strdup_printf("%d of %s failed, and %d could not be judged", failed, all.text,
                               undecided);
    }
    if (failed > 0 || undecided > 0) {
        return g_strdup_printf("%d of %s %s", failed + undecided, all.text,
                               failed > 0 ? "failed" : "could not be judged");
    }
    return g_strdup_printf("%s went as expected", all.text);
}

char *failure_replay_command(const struct result *result)
{
    return result_unexpected(result) != 0 && result->telling_seed != NO_VALUE
               ? result_replay_command(result, result->telling_seed)
               : NULL;
}

int64_t faults_fired(const struct result *result)
{
    int64_t fired = 0;
    for (int i = 0; i < result->entry.scenario->fault_count; i++) {
        fired += result->faults[i].count;
    }
    return fired;
}

struct duration_text simulated_text(double simulated_s)
{
    return duration_rounded((int64_t)MIN(simulated_s * SECOND, (double)FOREVER / 2));
}

static void append_counts(GString *out, const struct result *result, property_set set,
                          const char *lead)
{
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (set & (1U << i)) {
            g_string_append_printf(out, "%s%s %s", lead,
                                   count_grouped(result->violations[i].count).text,
                                   properties[i].name);
            lead = ", ";
        }
    }
}

static char *violation_counts(const struct result *result)
{
    property_set unexpected = result_unexpected(result);
    property_set allowed = result_violated(result) & ~unexpected;
    GString *out = g_string_new(unexpected == 0 && allowed == 0 ? "none" : "");
    append_counts(out, result, unexpected, "");
    append_counts(out, result, allowed, unexpected != 0 ? "; allowed: " : "allowed: ");
    return g_string_free(out, FALSE);
}

struct table *overview_table(const struct results *results)
{
    static const struct column columns[] = {
        {"Verdict", COLUMN_STATUS}, {"Scenario", COLUMN_NAME},   {"Seeds", COLUMN_NUMBER},
        {"Holds", COLUMN_NUMBER},   {"Faults", COLUMN_NUMBER},   {"Simulated", COLUMN_NUMBER},
        {"Took", COLUMN_NUMBER},    {"Violations", COLUMN_TEXT}, {0}};
    struct table *table = table_new(columns);
    for (const struct result *result = results->of; result < results->of + results->count;
         result++) {
        g_autofree char *violations = violation_counts(result);
        table_row(table, verdict_tone(result->verdict), verdict_word(result->verdict),
                  result->entry.scenario->name, count_grouped(result->seeds).text,
                  count_grouped(result->holds).text, count_grouped(faults_fired(result)).text,
                  simulated_text(result->simulated_s).text,
                  duration_rounded(result->entry.wall_us).text, violations);
    }
    return table;
}

static void add_violation_row(struct table *table, const struct result *result,
                              enum property property)
{
    const struct property_tally *tally = &result->violations[property];
    const struct property_info *info = &properties[property];
    if (tally->count == 0) {
        table_row(table, TONE_DOUBTFUL, "not shown", info->name, "0", "0", "", info->violated_when);
        return;
    }
    bool unexpected = result_unexpected(result) & (1U << property);
    bool expected = result->entry.scenario->expect.violates & (1U << property);
    g_autofree char *first_seed = g_strdup_printf("%" PRId64, tally->first_seed);
    struct row *row = table_row(table, unexpected ? TONE_BAD : TONE_GOOD,
                                unexpected ? "unexpected"
                                : expected ? "expected"
                                           : "tolerated",
                                info->name, count_grouped(tally->count).text,
                                count_grouped(tally->seeds).text, first_seed, info->violated_when);
    row->link = g_strconcat("#", info->name, NULL);
}

struct table *violations_table(const struct result *result)
{
    static const struct column columns[] = {{"Status", COLUMN_STATUS},
                                            {"Property", COLUMN_NAME},
                                            {"Count", COLUMN_NUMBER},
                                            {"Seeds", COLUMN_NUMBER},
                                            {"First seed", COLUMN_NUMBER},
                                            {"Meaning", COLUMN_NOTE},
                                            {0}};
    struct table *table = table_new(columns);
    property_set listed = result_violated(result) | result->entry.scenario->expect.violates;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (listed & (1U << i)) {
            add_violation_row(table, result, i);
        }
    }
    return table;
}

/* A figure close to its bound is exact, since rounding could hide that it breaks it. */
static struct duration_text figure_text(const struct limit_result *limit, int64_t value)
{
    if (limit->kind->source == FIGURE_PERCENTILE) {
        return ABS(value - limit->bound) <= limit->bound / 50 ? duration_exact(value)
                                                              : duration_rounded(value);
    }
    struct duration_text text;
    g_strlcpy(text.text, count_grouped(value).text, sizeof text.text);
    return text;
}

struct table *limits_table(const struct result *result)
{
    static const struct column columns[] = {{"Status", COLUMN_STATUS},   {"Limit", COLUMN_NAME},
                                            {"Measured", COLUMN_NUMBER}, {"Allowed", COLUMN_NUMBER},
                                            {"Set by", COLUMN_NOTE},     {0}};
    struct table *table = table_new(columns);
    for (int i = 0; i < result->limit_count; i++) {
        const struct limit_result *limit = &result->limits[i];
        const struct limit_kind *kind = limit->kind;
        g_autofree char *bound = g_strconcat(kind->at_least ? "at least " : "at most ",
                                             figure_text(limit, limit->bound).text, NULL);
        g_autofree char *source =
            limit->baseline == NO_VALUE
                ? g_strdup("expect.limits")
                : g_strconcat("the baseline's ", figure_text(limit, limit->baseline).text, NULL);
        if (limit->measured == NO_VALUE) {
            table_row(table, TONE_DOUBTFUL, "no samples", kind->name, "", bound, source);
        } else {
            table_row(table, limit->met ? TONE_GOOD : TONE_BAD, limit->met ? "met" : "broken",
                      kind->name, figure_text(limit, limit->measured).text, bound, source);
        }
    }
    return table;
}

static struct duration_text percentile_text(const struct distribution *distribution, int percent)
{
    return duration_rounded(distribution_percentile(distribution, percent));
}

struct table *timings_table(const struct result *result)
{
    static const struct column columns[] = {
        {"Timing", COLUMN_NAME}, {"Samples", COLUMN_NUMBER}, {"Cut short", COLUMN_NUMBER},
        {"Min", COLUMN_NUMBER},  {"p50", COLUMN_NUMBER},     {"p90", COLUMN_NUMBER},
        {"p99", COLUMN_NUMBER},  {"Max", COLUMN_NUMBER},     {0}};
    struct table *table = table_new(columns);
    for (int i = 0; i < TIMING_COUNT; i++) {
        const struct distribution *of = &result->timings.of[i];
        if (of->count > 0) {
            table_row(table, TONE_PLAIN, timing_kinds[i].title, count_grouped(of->count).text,
                      count_grouped(of->unfinished).text, percentile_text(of, 0).text,
                      percentile_text(of, 50).text, percentile_text(of, 90).text,
                      percentile_text(of, 99).text, percentile_text(of, 100).text);
        }
    }
    return table;
}

static void append_range(GString *out, const char *word, struct range range_us)
{
    if (range_us.low < FOREVER) {
        g_string_append_printf(out, "%s%s %s", out->len > 0 ? ", " : "", word,
                               duration_range(range_us).text);
    }
}

static char *fault_timing(const struct fault_spec *spec)
{
    GString *out = g_string_new(NULL);
    if (spec->when.side != MOMENT_NONE) {
        g_autofree char *moment = moment_name(&spec->when);
        g_string_append(out, moment);
        if (spec->chance > 0) {
            g_string_append_printf(out, ", chance %g", spec->chance);
        } else if (spec->nth > 1) {
            g_string_append_printf(out, ", nth %" PRId64, spec->nth);
        }
    }
    append_range(out, "at", spec->at_us);
    append_range(out, "every", spec->every_us);
    append_range(out, "for", spec->for_us);
    if (spec->kind == FAULT_DELAY || spec->kind == FAULT_CLOCK_JUMP) {
        append_range(out, "by", spec->by_us);
    } else if (spec->kind == FAULT_CLOCK_DRIFT) {
        g_string_append_printf(out, ", rate %g", spec->rate);
    }
    return g_string_free(out, FALSE);
}

static char *fault_title(const struct fault_spec *spec)
{
    const char *name = fault_kinds[spec->kind].name;
    if (spec->part != PART_PROCESS) {
        return g_strdup_printf("%s (%s)", name, part_names[spec->part]);
    }
    if (spec->direction != DIRECTION_BOTH) {
        return g_strdup_printf("%s (%s)", name, direction_names[spec->direction]);
    }
    return g_strdup(name);
}

struct table *faults_table(const struct result *result)
{
    static const struct column columns[] = {{"Fault", COLUMN_NAME},      {"Target", COLUMN_TEXT},
                                            {"When", COLUMN_TEXT},       {"Fired", COLUMN_STATUS},
                                            {"In seeds", COLUMN_NUMBER}, {0}};
    const struct scenario *scenario = result->entry.scenario;
    struct table *table = table_new(columns);
    for (int i = 0; i < scenario->fault_count; i++) {
        const struct fault_spec *spec = &scenario->faults[i];
        const struct fault_tally *tally = &result->faults[i];
        g_autofree char *title = fault_title(spec);
        g_autofree char *target = target_name(scenario, spec->target);
        g_autofree char *timing = fault_timing(spec);
        g_autofree char *seeds = g_strdup_printf("%s of %s", count_grouped(tally->seeds).text,
                                                 count_grouped(result->seeds).text);
        if (tally->count > 0) {
            table_row(table, TONE_PLAIN, title, target, timing, count_of(tally->count, "time").text,
                      seeds);
        } else {
            table_row(table, spec->optional ? TONE_PLAIN : TONE_DOUBTFUL, title, target, timing,
                      spec->optional ? "never (optional)" : "never", seeds);
        }
    }
    return table;
}
