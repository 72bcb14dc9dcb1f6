#include "sim/search/summary.h"

#include <stdlib.h>

#include "reports/files.h"
#include "sim/history/json.h"

static json_t *milliseconds(int64_t us)
{
    return us == NO_VALUE ? json_null() : json_real((double)us / MILLISECOND);
}

static json_t *violations_json(const struct result *result)
{
    json_t *violations = json_object();
    for (int property = 0; property < PROPERTY_COUNT; property++) {
        const struct property_tally *tally = &result->violations[property];
        if (tally->count > 0) {
            json_object_set_new(violations, properties[property].name,
                                json_pack("{sI sI}", "count", (json_int_t)tally->count,
                                          "first_seed", (json_int_t)tally->first_seed));
        }
    }
    return violations;
}

static json_t *limit_json(const struct limit_result *limit)
{
    const char *names[][2] = {
        {"limit", "limit_ms"}, {"measured", "measured_ms"}, {"baseline", "baseline_ms"}};
    const int64_t figures[] = {limit->bound, limit->measured, limit->baseline};
    bool is_time = limit->kind->source == FIGURE_PERCENTILE;
    json_t *object = json_pack("{sb}", "met", limit->met);
    for (int i = 0; i < (limit->baseline == NO_VALUE ? 2 : 3); i++) {
        json_object_set_new(object, names[i][is_time],
                            is_time || figures[i] == NO_VALUE ? milliseconds(figures[i])
                                                              : json_integer(figures[i]));
    }
    return object;
}

static json_t *limits_json(const struct result *result, bool of_baseline)
{
    json_t *limits = json_object();
    for (int i = 0; i < result->limit_count; i++) {
        const struct limit_result *limit = &result->limits[i];
        if ((limit->baseline != NO_VALUE) == of_baseline) {
            json_object_set_new(limits, limit->kind->name, limit_json(limit));
        }
    }
    return limits;
}

static json_t *timings_json(const struct timings *timings)
{
    json_t *all = json_object();
    for (int timing = 0; timing < TIMING_COUNT; timing++) {
        const struct distribution *samples = &timings->of[timing];
        json_object_set_new(all, timing_kinds[timing].name,
                            json_pack("{sI so so so so}", "count", (json_int_t)samples->count,
                                      "min_ms", milliseconds(distribution_percentile(samples, 0)),
                                      "p50_ms", milliseconds(distribution_percentile(samples, 50)),
                                      "p99_ms", milliseconds(distribution_percentile(samples, 99)),
                                      "max_ms",
                                      milliseconds(distribution_percentile(samples, 100))));
    }
    return all;
}

static json_t *faults_json(const struct result *result)
{
    const struct scenario *scenario = result->entry.scenario;
    json_t *faults = json_array();
    for (int i = 0; i < scenario->fault_count; i++) {
        json_array_append_new(faults, json_pack("{ss sI sI}", "do",
                                                fault_kinds[scenario->faults[i].kind].name, "fired",
                                                (json_int_t)result->faults[i].count, "seeds",
                                                (json_int_t)result->faults[i].seeds));
    }
    return faults;
}

static json_t *reasons_json(const struct result *result)
{
    json_t *reasons = json_array();
    for (int i = 0; i < result->reason_count; i++) {
        json_array_append_new(reasons, json_lenient_string(result->reasons[i].text));
    }
    return reasons;
}

static json_t *result_json(const struct result *result)
{
    const struct history_entry *entry = &result->entry;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"name", json_lenient_string(entry->scenario->name)},
        {"verdict", json_string(verdict_names[result->verdict])},
        {"reasons", reasons_json(result)},
        {"file", json_lenient_string(entry->scenario->path)},
        {"engine", json_string(entry->engine)},
        {"server", json_lenient_string(entry->server_version)},
        {"seeds", json_integer(result->seeds)},
        {"failing_seeds", json_integer(result->failing_seeds)},
        {"simulated_s", json_real(result->simulated_s)},
        {"wall_s", json_real((double)entry->wall_us / SECOND)},
        {"events", json_integer(result->events)},
        {"holds", json_integer(result->holds)},
        {"lost_holds", json_integer(result->timings.lost_holds)},
        {"failed_releases", json_integer(result->timings.failed_releases)},
        {"uncertainty_ms", milliseconds(result->uncertainty_us)},
        {"digest", json_string(digest_text(result->digest).text)},
        {"violations", violations_json(result)},
        {"limits", limits_json(result, false)},
        {"baseline", limits_json(result, true)},
        {"timings", timings_json(&result->timings)},
        {"faults", faults_json(result)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        json_object_set_new(object, members[i].key, members[i].value);
    }
    return object;
}

char *summary_text(const struct results *results)
{
    json_t *scenarios = json_array();
    for (int i = 0; i < results->count; i++) {
        json_array_append_new(scenarios, result_json(&results->of[i]));
    }
    json_t *summary = json_pack("{ss ss so}", "verdict", verdict_names[results_verdict(results)],
                                "locksim", LOCKSIM_VERSION, "scenarios", scenarios);
    char *dump = json_dumps(summary, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = g_strconcat(dump, "\n", NULL);
    free(dump);
    json_decref(summary);
    return text;
}

bool summary_write(const struct results *results, const char *folder, GError **error)
{
    g_autofree char *text = summary_text(results);
    g_autoptr(GString) contents = g_string_new(text);
    return file_write(folder, SUMMARY_FILE, contents, error);
}
