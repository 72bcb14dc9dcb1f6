/* locksim margin: the edge between passing and failing, for one duration or count. */
#include "sim/search/margin.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "reports/figures.h"
#include "reports/text.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/cli/terminal.h"

enum { DEFAULT_POINTS = 12, MOST_POINTS = 10000 };

static struct {
    char **vary;
    char *points;
    gboolean json;
} typed;

static const GOptionEntry own_options[] = {
    {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.vary,
     "The duration or count to search, and between what", "KEY=LOW..HIGH"},
    {"points", 0, 0, G_OPTION_ARG_FILENAME, &typed.points,
     "Check N evenly spaced values for failures short of the edge (default: 12)", "N"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &typed.json, "Print the answer as JSON", NULL},
    {0},
};

struct probe {
    int64_t value; /* milliseconds, or a count */
    enum verdict verdict;
    bool refused; /* such as a lease below `renew-every`, which is not safe either */
    char *reason;
};

struct study {
    struct run_options options;
    const struct scenario *scenario;
    struct pool *pool;
    const char *key;
    bool is_count;
    struct range values;
    GArray *probes;
};

static struct duration_text value_text(const struct study *study, int64_t value)
{
    struct duration_text text = duration_exact(value * MILLISECOND);
    if (study->is_count) {
        g_snprintf(text.text, sizeof text.text, "%" PRId64, value);
    }
    return text;
}

static bool read_range(struct study *study, const char *text, GError **error)
{
    study->is_count = text[strspn(text, "0123456789._ ")] == '\0';
    if (study->is_count) {
        return seeds_parse(text, &study->values, error) &&
               (study->values.high <= INT32_MAX ||
                error_set(error, ERROR_INPUT, "'%s' goes too high for a count", text));
    }
    struct range us;
    if (!duration_parse_range(text, &us, error)) {
        return false;
    }
    study->values = (struct range){us.low / MILLISECOND, us.high / MILLISECOND};
    return (us.low % MILLISECOND == 0 && us.high % MILLISECOND == 0) ||
           error_set(error, ERROR_INPUT, "'%s' is finer than the search's step of 1ms", text);
}

static bool read_vary(struct study *study, GError **error)
{
    char *equals = typed.vary != NULL ? strchr(typed.vary[0], '=') : NULL;
    if (equals == NULL || typed.vary[1] != NULL || strstr(equals, "..") == NULL) {
        return error_set(error, ERROR_INPUT,
                         "margin takes one --vary KEY=LOW..HIGH, such as lock.lease=1s..60s");
    }
    *equals = '\0';
    study->key = typed.vary[0];
    if (!read_range(study, equals + 1, error)) {
        g_prefix_error(error, "--vary %s: ", study->key);
        return false;
    }
    return study->values.low < study->values.high ||
           error_set(error, ERROR_INPUT, "--vary %s: both ends are the same", study->key);
}

/* A run stops at its first unexpected violation, so only that one is the same every time. */
static char *reason_of(const struct result *result)
{
    int first = -1;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if ((result_unexpected(result) & 1U << i) != 0 &&
            (first < 0 ||
             result->violations[i].first_seed < result->violations[first].first_seed)) {
            first = i;
        }
    }
    if (first >= 0) {
        return g_strdup_printf("%s in seed %" PRId64, properties[first].name,
                               result->violations[first].first_seed);
    }
    return g_strdup(result->verdict == VERDICT_PASS ? "" : result->reasons[0].text);
}

static bool judge(struct study *study, const struct scenario *scenario, struct probe *probe,
                  GError **error)
{
    struct task task;
    if (!run_options_task(&study->options, scenario, &task, error)) {
        return false;
    }
    task.stop_at = ~(scenario->expect.violates | scenario->expect.tolerates);
    g_autoptr(OwnedResults) results = pool_run(study->pool, &task, 1, error);
    if (results == NULL) {
        return false;
    }
    const struct result *result = &results->of[0];
    if (result->error != NULL) {
        return error_set(error, result->error->code, "with %s=%s: %s", study->key,
                         value_text(study, probe->value).text, result->error->message);
    }
    probe->verdict = result->verdict;
    probe->reason = reason_of(result);
    return true;
}

static bool passes(void *context, int64_t value, GError **error)
{
    struct study *study = context;
    g_autofree char *override = g_strdup_printf("%s=%s", study->key, value_text(study, value).text);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(OwnedScenario) scenario =
        scenario_vary(study->scenario, (const char *const[]){override, NULL}, &refusal);
    struct probe probe = {value, VERDICT_FAIL, scenario == NULL, NULL};
    if (probe.refused) {
        probe.reason = g_strdup(refusal->message);
    } else if (!judge(study, scenario, &probe, error)) {
        return false;
    }
    g_array_append_val(study->probes, probe);
    return probe.verdict == VERDICT_PASS;
}

static const struct probe *probe_at(const struct study *study, guint index)
{
    return &g_array_index(study->probes, struct probe, index);
}

static const struct probe *probe_of(const struct study *study, int64_t value)
{
    guint index = 0;
    while (probe_at(study, index)->value != value) {
        index++;
    }
    return probe_at(study, index);
}

static const char *outcome_of(const struct probe *probe)
{
    return probe->refused ? "refused" : verdict_names[probe->verdict];
}

static void append_probe(GString *out, const struct study *study, const struct probe *probe)
{
    const char *verb = probe->verdict == VERDICT_FAIL ? "fails" : "is inconclusive";
    g_string_append_printf(out, "  %s %s: ", value_text(study, probe->value).text,
                           probe->refused ? "is refused" : verb);
    append_printable(out, probe->reason, FALSE);
    g_string_append_c(out, '\n');
}

static void append_edge(GString *out, const struct study *study, int64_t edge, int step)
{
    if (edge != NO_VALUE) {
        g_autofree char *line =
            g_strdup_printf("%s is safe %s %s", study->key, step > 0 ? "up to" : "from",
                            value_text(study, edge).text);
        append_toned(out, line, TONE_STRONG, terminal_has_colour(stdout));
        g_string_append_c(out, '\n');
        append_probe(out, study, probe_of(study, edge + step));
    }
}

static void print_text(const struct study *study, const struct margin *margin)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_edge(out, study, margin->safe_from, -1);
    append_edge(out, study, margin->safe_up_to, 1);
    if (margin->safe_from == NO_VALUE && margin->safe_up_to == NO_VALUE) {
        g_string_append(out, margin->any_passed
                                 ? "No edge: every value tried passes; widen the range\n"
                                 : "No edge: no value tried passes\n");
    }
    if (!margin->any_passed) {
        append_probe(out, study, probe_of(study, study->values.low));
        append_probe(out, study, probe_of(study, study->values.high));
    }
    struct range seeds =
        study->options.seeds_given ? study->options.seeds.range : study->scenario->seeds;
    printf("%sTried %s from %s to %s, with %s each.\n", out->str,
           count_of(study->probes->len, "value").text, value_text(study, study->values.low).text,
           value_text(study, study->values.high).text,
           count_of(seeds.high - seeds.low + 1, "seed").text);
}

static int compare_probes(gconstpointer left, gconstpointer right)
{
    int64_t gap = ((const struct probe *)left)->value - ((const struct probe *)right)->value;
    return (gap > 0) - (gap < 0);
}

static void print_json(const struct study *study, const struct margin *margin)
{
    json_auto_t *answer = json_pack("{ss}", "key", study->key);
    if (margin->safe_from != NO_VALUE) {
        json_object_set_new(answer, study->is_count ? "safe_from" : "safe_from_ms",
                            json_integer(margin->safe_from));
    }
    if (margin->safe_up_to != NO_VALUE) {
        json_object_set_new(answer, study->is_count ? "safe_up_to" : "safe_up_to_ms",
                            json_integer(margin->safe_up_to));
    }
    json_t *tried = json_array();
    g_array_sort(study->probes, compare_probes);
    for (guint i = 0; i < study->probes->len; i++) {
        const struct probe *probe = probe_at(study, i);
        g_autofree char *reason = g_utf8_make_valid(probe->reason, -1);
        json_array_append_new(tried,
                              json_pack("{sI ss ss*}", study->is_count ? "value" : "value_ms",
                                        (json_int_t)probe->value, "verdict", outcome_of(probe),
                                        "reason", reason[0] != '\0' ? reason : NULL));
    }
    json_object_set_new(answer, "tried", tried);
    json_dumpf(answer, stdout, JSON_INDENT(2));
    putchar('\n');
}

static bool is_doubtful_edge(const struct study *study, int64_t edge, int step)
{
    return edge != NO_VALUE && probe_of(study, edge + step)->verdict == VERDICT_INCONCLUSIVE;
}

static enum exit_status conclude(const struct study *study, const struct margin *margin,
                                 GError **error)
{
    bool any_ran = false;
    bool any_failed = false;
    for (guint i = 0; i < study->probes->len; i++) {
        any_ran |= !probe_at(study, i)->refused;
        any_failed |= !probe_at(study, i)->refused && probe_at(study, i)->verdict == VERDICT_FAIL;
    }
    if (!any_ran) {
        error_set(error, ERROR_INPUT, "%s", probe_of(study, study->values.high)->reason);
        return EXIT_INCONCLUSIVE;
    }
    (typed.json ? print_json : print_text)(study, margin);
    if (margin->safe_from == NO_VALUE && margin->safe_up_to == NO_VALUE) {
        return any_failed ? EXIT_NOT_AS_EXPECTED : EXIT_INCONCLUSIVE;
    }
    return is_doubtful_edge(study, margin->safe_from, -1) ||
                   is_doubtful_edge(study, margin->safe_up_to, 1)
               ? EXIT_INCONCLUSIVE
               : EXIT_AS_EXPECTED;
}

static void clear_probe(void *probe)
{
    g_free(((struct probe *)probe)->reason);
}

static enum exit_status run(G_GNUC_UNUSED int argc, char **argv, GError **error)
{
    g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(struct probe));
    g_array_set_clear_func(probes, clear_probe);
    struct study study = {.probes = probes};
    int64_t points = DEFAULT_POINTS;
    bool valid =
        read_vary(&study, error) && run_options_read(&study.options, error) &&
        option_number("points", typed.points, (struct range){2, MOST_POINTS}, &points, error);
    g_autoptr(OwnedScenario) scenario =
        valid ? scenario_load(argv[1], &study.options.changes, error) : NULL;
    if (scenario == NULL) {
        return EXIT_INCONCLUSIVE;
    }
    g_autoptr(OwnedPool) pool = pool_new(&study.options.pool);
    study.scenario = scenario;
    study.pool = pool;
    struct margin margin;
    return margin_find(&(struct margin_search){study.values, (int)points, passes, &study}, &margin,
                       error)
               ? conclude(&study, &margin, error)
               : EXIT_INCONCLUSIVE;
}

const struct command margin_command = {
    .name = "margin",
    .rank = 50,
    .arguments = "FILE",
    .summary = "Find the edge between passing and failing, to 1 ms",
    .example = "locksim margin pause.yaml --vary faults.0.for=1s..60s\n"
               "locksim margin pause.yaml --vary lock.lease=1s..60s --json",
    .options = own_options,
    .shared_options = OPTION_SEED | OPTION_SEEDS | OPTIONS_OF_ANY_SEARCH,
    .run = run,
};
