/* locksim shrink: the scenario goes to standard output, and the summary to standard error. */
#include "sim/search/shrink/shrink.h"

#include <stdio.h>

#include "reports/files.h"
#include "reports/text.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/names.h"

static struct {
    char *property;
    char *out;
    gboolean force;
} typed;

static const GOptionEntry own_options[] = {
    {"property", 0, 0, G_OPTION_ARG_FILENAME, &typed.property,
     "Keep this violation (default: the gravest unexpected one)", "NAME"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &typed.out,
     "Write the scenario to this file, with paths relative to it", "FILE"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &typed.force, "Overwrite that file", NULL},
    {0},
};

static bool read_own_options(struct shrink_request *request, GError **error)
{
    if (typed.out != NULL && (typed.out[0] == '\0' || g_file_test(typed.out, G_FILE_TEST_IS_DIR))) {
        return error_set(error, ERROR_INPUT, "--out takes a file, and '%s' is not one", typed.out);
    }
    if (typed.out != NULL && !typed.force && g_file_test(typed.out, G_FILE_TEST_EXISTS)) {
        return error_set(error, ERROR_INPUT, "%s exists; give --force to overwrite it", typed.out);
    }
    g_autofree const char **names = key_words(property_word);
    request->property =
        typed.property != NULL ? name_choose("property", typed.property, names, error) : -1;
    return typed.property == NULL || request->property >= 0;
}

static bool check_engine(const struct scenario *scenario, GError **error)
{
    return !scenario->live ||
           error_set(error, ERROR_INPUT,
                     "cannot shrink %s: a seed only replays in the virtual engine; try the lock's "
                     "Lua port there, with --set lock.use=FILE",
                     scenario->path);
}

/* Of several seeds, the first that shows what is wanted. */
static bool choose_seed(struct pool *pool, struct task task, struct shrink_request *request,
                        GError **error)
{
    const struct expectation *expect = &task.scenario->expect;
    request->seed = task.seeds.range.low;
    if (task.seeds.range.low == task.seeds.range.high) {
        return true;
    }
    task.stop_at =
        request->property >= 0 ? 1U << request->property : ~expect->tolerates | expect->violates;
    g_autoptr(OwnedResults) results = pool_run(pool, &task, 1, error);
    if (results == NULL) {
        return false;
    }
    const struct result *result = &results->of[0];
    if (result->error != NULL) {
        return error_set(error, result->error->code, "%s", result->error->message);
    }
    request->seed = INT64_MAX;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if ((task.stop_at & result_violated(result) & 1U << i) != 0) {
            request->seed = MIN(request->seed, result->violations[i].first_seed);
        }
    }
    return request->seed < INT64_MAX ||
           error_set(error, ERROR_INPUT, "cannot shrink %s: its %s show no %s", task.scenario->path,
                     count_of(result->seeds, "seed").text,
                     request->property >= 0 ? properties[request->property].name
                                            : "violation that it doesn't tolerate");
}

static void print_size(const char *lead, struct shrink_size size)
{
    (void)fprintf(stderr, "%s %s, %s and %s", lead, count_of(size.clients, "client").text,
                  count_of(size.faults, "fault").text, duration_exact(size.duration_us).text);
}

static void deliver(const struct shrunk *shrunk, const char *folder, GError **error)
{
    if (typed.out == NULL) {
        (void)fputs(shrunk->yaml, stdout);
        (void)fflush(stdout);
    } else {
        g_autofree char *name = g_path_get_basename(typed.out);
        g_autoptr(GString) text = g_string_new(shrunk->yaml);
        if (!file_write(folder, name, text, error)) {
            return;
        }
    }
    (void)fprintf(stderr, "Shrank %s", properties[shrunk->property].name);
    print_size(" from", shrunk->before);
    print_size(" to", shrunk->after);
    (void)fprintf(stderr, ", in %s.%s\n", count_of(shrunk->runs, "run").text,
                  shrunk->gave_up ? " Shrinking the result again may go further." : "");
}

static enum exit_status run(G_GNUC_UNUSED int argc, char **argv, GError **error)
{
    struct run_options options;
    struct shrink_request request = {0};
    struct task task;
    if (!read_own_options(&request, error) || !run_options_read(&options, error)) {
        return EXIT_INCONCLUSIVE;
    }
    g_autoptr(OwnedScenario) scenario = scenario_load(argv[1], &options.changes, error);
    if (scenario == NULL || !check_engine(scenario, error) ||
        !run_options_task(&options, scenario, &task, error)) {
        return EXIT_INCONCLUSIVE;
    }
    g_autofree char *folder = typed.out != NULL ? g_path_get_dirname(typed.out) : NULL;
    g_autoptr(OwnedPool) pool = pool_new(&options.pool);
    struct shrunk shrunk = {0};
    request.scenario = scenario;
    request.folder = folder;
    if (choose_seed(pool, task, &request, error) && shrink(pool, &request, &shrunk, error)) {
        deliver(&shrunk, folder, error);
    }
    g_free(shrunk.yaml);
    return EXIT_AS_EXPECTED;
}

const struct command shrink_command = {
    .name = "shrink",
    .rank = 30,
    .arguments = "FILE",
    .summary = "Reduce a failing seed to the smallest scenario that shows the same violation",
    .example = "locksim shrink chaos.yaml --seed 17\n"
               "locksim shrink chaos.yaml --seed 17 --out regressions/overlap.yaml",
    .options = own_options,
    .shared_options =
        OPTION_SEED | OPTION_SEEDS | (OPTIONS_OF_ANY_SEARCH & ~(OPTION_SPEED | OPTION_ENGINE)),
    .run = run,
};
