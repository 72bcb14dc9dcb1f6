/* locksim explain: tells a violation as a short story. */
#include <inttypes.h>
#include <string.h>

#include "reports/story/story.h"
#include "reports/text.h"
#include "sim/cli/command.h"
#include "sim/cli/terminal.h"

static char *scenario_name;
static char *property_name;
static gint64 seed = NO_VALUE;
static gint64 nth = 1;

static const GOptionEntry options[] = {
    {"scenario", 0, 0, G_OPTION_ARG_FILENAME, &scenario_name, "Only in this scenario", "NAME"},
    {"property", 0, 0, G_OPTION_ARG_FILENAME, &property_name, "Only of this property", "NAME"},
    {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Only in this seed", "N"},
    {"nth", 0, 0, G_OPTION_ARG_INT64, &nth, "The scenario's Nth such violation (default: 1)", "N"},
    {0},
};

static bool read_property(property_set *wanted, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        *wanted |= g_strcmp0(property_name, properties[i].name) == 0 ? 1U << i : 0;
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", properties[i].name);
    }
    return property_name == NULL || *wanted != 0 ||
           error_set(error, ERROR_INPUT, "--property: unknown property '%s'; there are %s",
                     property_name, names->str);
}

static bool is_chosen(const struct result *result)
{
    return scenario_name == NULL || strcmp(scenario_name, result->entry.scenario->name) == 0;
}

static bool take_record(void *found, const struct run_record *record, GError **error)
{
    (void)error;
    *(bool *)found |= record->kept;
    return false;
}

/* Asking for what the history doesn't hold must not read as "no violation". */
static bool check_choice(struct history *history, const struct results *results, GError **error)
{
    bool has_scenario = false;
    bool has_seed = seed == NO_VALUE;
    for (int i = 0; i < results->count; i++) {
        has_scenario |= is_chosen(&results->of[i]);
        if (is_chosen(&results->of[i]) && !has_seed &&
            !history_runs(history, i, (struct range){seed, seed}, take_record, &has_seed, error)) {
            return false;
        }
    }
    if (!has_scenario) {
        return error_set(error, ERROR_INPUT, "--scenario: %s has no scenario named '%s'",
                         history_path(history), scenario_name);
    }
    if (!has_seed) {
        return error_set(error, ERROR_INPUT, "--seed: %s has no events of seed %" PRId64,
                         history_path(history), (int64_t)seed);
    }
    return nth >= 1 || error_set(error, ERROR_INPUT, "--nth counts from 1");
}

static void append_others(GString *out, const struct result *result, enum property told)
{
    property_set others = result_violated(result) & ~(1U << told);
    const char *lead = "\nAlso violated (see --property): ";
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (others & (1U << i)) {
            g_string_append_printf(out, "%s%s", lead, properties[i].name);
            lead = ", ";
        }
    }
    g_string_append(out, others != 0 ? "\n" : "");
}

/* Appends nothing if the scenario has no such violation. */
static bool explain_one(GString *out, struct history *history, const struct results *results,
                        int index, property_set wanted, GError **error)
{
    const struct result *result = &results->of[index];
    struct story_choice choice = {.seeds =
                                      seed == NO_VALUE ? ALL_SEEDS : (struct range){seed, seed},
                                  .properties = wanted & result_violated(result),
                                  .skip = nth - 1,
                                  .total = 1};
    g_autoptr(GPtrArray) stories = stories_find(history, index, choice, error);
    if (stories != NULL && stories->len > 0) {
        const struct story *story = stories->pdata[0];
        append_story(out, story, terminal_has_colour(stdout));
        g_autofree char *replay = result_replay_command(result, story->seed);
        g_string_append(out, "Replay: ");
        append_printable(out, replay, TRUE);
        g_string_append_c(out, '\n');
        append_others(out, result, story->violation.property);
    }
    return stories != NULL;
}

enum urgency { URGENCY_UNEXPECTED, URGENCY_EXPECTED, URGENCY_ANY, URGENCY_COUNT };

static bool explain_first(GString *out, struct history *history, const struct results *results,
                          property_set wanted, GError **error)
{
    for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++) {
        for (int i = 0; i < results->count && out->len == 0; i++) {
            const struct result *result = &results->of[i];
            const property_set sets[] = {result_unexpected(result),
                                         result->entry.scenario->expect.violates, ~0U};
            property_set set = sets[urgency] & (wanted != 0 ? wanted : ~0U);
            if (is_chosen(result) && !explain_one(out, history, results, i, set, error)) {
                return false;
            }
        }
    }
    return true;
}

static void append_no_story(GString *out, const struct results *results)
{
    bool violated = false;
    for (int i = 0; i < results->count; i++) {
        violated |= result_violated(&results->of[i]) != 0;
    }
    if (violated) {
        g_string_append(out, "No such violation among the runs whose events the history keeps.\n");
        return;
    }
    g_string_append(out, "No violation to explain.\n");
    for (const struct result *result = results->of; result < results->of + results->count;
         result++) {
        if (is_chosen(result) && result->verdict != VERDICT_PASS && result->reason_count > 0) {
            g_autofree char *line =
                g_strdup_printf("%s: %s: %s\n", result->entry.scenario->name,
                                verdict_names[result->verdict], result->reasons[0].text);
            append_printable(out, line, TRUE);
        }
    }
}

static enum exit_status explain(int argc, char **argv, GError **error)
{
    (void)argc;
    property_set wanted = 0;
    g_autoptr(OwnedHistory) history =
        read_property(&wanted, error) ? history_open(argv[1], error) : NULL;
    g_autoptr(OwnedResults) results = history != NULL ? results_recorded(history, error) : NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (results == NULL || !check_choice(history, results, error) ||
        !explain_first(out, history, results, wanted, error)) {
        return EXIT_INCONCLUSIVE;
    }
    if (out->len == 0) {
        append_no_story(out, results);
    }
    fputs(out->str, stdout);
    return EXIT_AS_EXPECTED;
}

const struct command explain_command = {
    .name = "explain",
    .rank = 20,
    .arguments = "HISTORY",
    .summary = "Tell a violation as a short story, with its usual remedy",
    .example = "locksim explain locksim-out/latest\n"
               "locksim explain locksim-out/latest --property overlap --seed 7",
    .options = options,
    .run = explain,
};
