/* Adds runs up. judge.c draws the conclusions. */
#include "sim/search/result.h"

#include <inttypes.h>
#include <string.h>

#include "sim/history/digest.h"
#include "sim/scenario/load.h"

const char *const verdict_names[] = {
    [VERDICT_PASS] = "pass", [VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_FAIL] = "fail"};

void result_init(struct result *result, const struct history_entry *entry)
{
    *result = (struct result){.entry = *entry,
                              .faults = g_new0(struct fault_tally, entry->scenario->fault_count),
                              .telling_seed = NO_VALUE};
    if (entry->error[0] != '\0') {
        result->error = error_new(ERROR_RUN, "%s", entry->error);
    }
}

property_set forbidden_properties(const struct scenario *scenario)
{
    return ~(scenario->expect.violates | scenario->expect.tolerates);
}

static void add_violations(struct result *result, const struct run_record *record,
                           property_set violated)
{
    for (size_t i = 0; i < record->violation_count; i++) {
        result->violations[record->violations[i].property].count++;
    }
    for (int property = 0; violated >> property != 0; property++) {
        struct property_tally *tally = &result->violations[property];
        if (violated >> property & 1) {
            tally->first_seed =
                tally->seeds++ == 0 ? record->seed : MIN(tally->first_seed, record->seed);
        }
    }
}

static void consider_telling(struct result *result, int64_t seed, int rank)
{
    if (rank > result->telling_rank ||
        (rank == result->telling_rank && seed < result->telling_seed)) {
        result->telling_rank = rank;
        result->telling_seed = seed;
    }
}

/* An odd factor for each place in the range ties a run's digest to its seed, whenever it is added.
 * The first is 1, so a single seed has its run's digest. */
static uint64_t digest_share(const struct result *result, const struct run_record *record)
{
    return record->digest * (digest_word(0, record->seed - result->entry.plan.range.low) | 1);
}

void result_add(struct result *result, const struct run_record *record)
{
    property_set violated = record_violated(record);
    bool unexpected = (violated & forbidden_properties(result->entry.scenario)) != 0;
    result->seeds++;
    result->failing_seeds += unexpected;
    result->events += record->events;
    result->holds += record->holds;
    result->rounds += record->rounds;
    result->doubtful += record->doubtful;
    result->doubted |= record->doubted;
    result->uncertainty_us = MAX(result->uncertainty_us, record->uncertainty_us);
    result->simulated_us += record->simulated_us;
    result->simulated_s = (double)(result->simulated_us / SECOND);
    result->digest += digest_share(result, record);
    seed_set_add(&result->finished, seed_plan_index(&result->entry.plan, record->seed));
    add_violations(result, record, violated);
    for (size_t i = 0; i < record->fault_count; i++) {
        result->faults[i].count += record->fired[i];
        result->faults[i].seeds += record->fired[i] > 0;
    }
    if (!timings_merge_packed(&result->timings, record->timings, record->timings_size)) {
        error_set(&result->error, ERROR_INPUT, "the timings of seed %" PRId64 " are damaged",
                  record->seed);
    }
    if (record->kept) {
        consider_telling(result, record->seed,
                         1 + (violated != 0) + 2 * record->failed + 4 * unexpected);
    }
}

void result_clear(struct result *result)
{
    for (int i = 0; i < result->reason_count; i++) {
        g_free(result->reasons[i].text);
    }
    g_free(result->reasons);
    g_free(result->limits);
    g_free(result->missing_seeds);
    g_free(result->faults);
    g_clear_error(&result->error);
    seed_set_clear(&result->finished);
    timings_clear(&result->timings);
}

property_set result_violated(const struct result *result)
{
    property_set violated = 0;
    for (int property = 0; property < PROPERTY_COUNT; property++) {
        violated |= (property_set)(result->violations[property].count > 0) << property;
    }
    return violated;
}

property_set result_unexpected(const struct result *result)
{
    return result_violated(result) & forbidden_properties(result->entry.scenario);
}

static void append_word(GString *command, const char *before, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@";
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(command, before);
    g_string_append(command, word[strspn(word, plain)] == '\0' ? word : quoted);
}

char *result_replay_command(const struct result *result, int64_t seed)
{
    const struct history_entry *entry = &result->entry;
    const struct scenario *scenario = entry->scenario;
    GString *command = g_string_new("");
    append_word(command, "", g_get_prgname() != NULL ? g_get_prgname() : "locksim");
    append_word(command, scenario->path[0] == '-' ? " run ./" : " run ", scenario->path);
    g_string_append_printf(command, " --seed %" PRId64, seed);
    for (const char *const *override = scenario_overrides(scenario); *override; override++) {
        append_word(command, " --set ", *override);
    }
    if (strcmp(entry->engine, scenario->live ? "live" : "virtual") != 0) {
        append_word(command, " --engine ", entry->engine);
    }
    if (scenario->speed != 1) {
        g_string_append_printf(command, " --speed %.15g", scenario->speed);
    }
    if (entry->redis_server[0] != '\0') {
        append_word(command, " --redis-server ", entry->redis_server);
    }
    return g_string_free(command, false);
}

struct digest_text digest_text(uint64_t digest)
{
    struct digest_text result;
    g_snprintf(result.text, sizeof result.text, "%016" PRIx64, digest);
    return result;
}

struct results *results_new(int count)
{
    struct results *results = g_new(struct results, 1);
    *results = (struct results){g_new0(struct result, count), count};
    return results;
}

enum verdict results_verdict(const struct results *results)
{
    enum verdict worst = VERDICT_PASS;
    for (int i = 0; i < results->count; i++) {
        worst = MAX(worst, results->of[i].verdict);
    }
    return worst;
}

void results_free(struct results *results)
{
    if (results == NULL) {
        return;
    }
    for (int i = 0; i < results->count; i++) {
        result_clear(&results->of[i]);
    }
    g_free(results->of);
    g_free(results);
}
