#include "sim/cli/options.h"

#include <inttypes.h>
#include <string.h>

#include "sim/scenario/duration.h"

enum { MAX_JOBS = 1024, MAX_SHARDS = 1000000 };

static struct {
    char *seed;
    char *seeds;
    char *shard;
    char **overrides;
    char *jobs;
    char *engine;
    char *speed;
    char *redis_server;
    char *max_events;
} typed;

const GOptionEntry shared_options[] = {
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &typed.seed, "Run this one seed", "N"},
    {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &typed.seeds,
     "Run seeds 1 to N, or A to B (default: the scenario's)", "N|A..B"},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &typed.shard,
     "Run every Nth of the seeds, starting with the Ith", "I/N"},
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.overrides,
     "Change a key, such as lock.lease or faults.0.for; repeatable", "KEY=VALUE"},
    {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &typed.jobs,
     "Run N seeds at once (default: all cores; live: 1)", "N"},
    {"engine", 0, 0, G_OPTION_ARG_FILENAME, &typed.engine,
     "Use this engine (default: the one that the scenario needs)", "virtual|live"},
    {"speed", 0, 0, G_OPTION_ARG_FILENAME, &typed.speed, "Live: divide every duration by N", "N"},
    {"redis-server", 0, 0, G_OPTION_ARG_FILENAME, &typed.redis_server,
     "Start this server (default: redis-server on PATH)", "PROGRAM"},
    {"max-events", 0, 0, G_OPTION_ARG_FILENAME, &typed.max_events,
     "Refuse a seed with more events (default: 200000000)", "N"},
    {0},
};

bool option_number(const char *name, const char *text, struct range allowed, int64_t *number,
                   GError **error)
{
    return text == NULL ||
           g_ascii_string_to_signed(text, 10, allowed.low, allowed.high, number, NULL) ||
           error_set(error, ERROR_INPUT,
                     "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name,
                     allowed.low, allowed.high, text);
}

static bool read_seeds(struct run_options *options, GError **error)
{
    options->seeds_given = typed.seed != NULL || typed.seeds != NULL;
    options->seeds.pinned = typed.seed != NULL;
    if (typed.seed != NULL && typed.seeds != NULL) {
        return error_set(error, ERROR_INPUT, "give --seed or --seeds, not both");
    }
    if (typed.seed != NULL && strstr(typed.seed, "..") != NULL) {
        return error_set(error, ERROR_INPUT, "--seed takes one number; did you mean --seeds %s?",
                         typed.seed);
    }
    g_autofree char *text = typed.seed != NULL ? g_strconcat(typed.seed, "..", typed.seed, NULL)
                                               : g_strdup(typed.seeds);
    if (text != NULL && !seeds_parse(text, &options->seeds.range, error)) {
        g_prefix_error(error, "%s: ", typed.seed != NULL ? "--seed" : "--seeds");
        return false;
    }
    return true;
}

static bool read_shard(struct seed_plan *plan, GError **error)
{
    if (typed.shard == NULL) {
        return true;
    }
    g_auto(GStrv) parts = g_strsplit(typed.shard, "/", -1);
    gint64 shard = 0;
    gint64 shards = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[1], 10, 1, MAX_SHARDS, &shards, NULL) ||
        !g_ascii_string_to_signed(parts[0], 10, 1, shards, &shard, NULL)) {
        return error_set(error, ERROR_INPUT,
                         "--shard takes I/N with I from 1 to N, such as 1/4, not '%s'",
                         typed.shard);
    }
    plan->shard = (int)shard;
    plan->shards = (int)shards;
    return true;
}

static bool read_engine(struct run_options *options, GError **error)
{
    const struct engine_type *engines[] = {&virtual_engine, &live_engine};
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        if (g_strcmp0(typed.engine, engines[i]->name) == 0) {
            options->engine = engines[i];
        }
    }
    return typed.engine == NULL || options->engine != NULL ||
           error_set(error, ERROR_INPUT, "--engine is virtual or live, not '%s'", typed.engine);
}

static bool read_speed(double *speed, GError **error)
{
    if (typed.speed == NULL) {
        return true;
    }
    char *end = NULL;
    *speed = g_ascii_strtod(typed.speed, &end);
    return (*end == '\0' && *speed >= 0.001 && *speed <= 1e6) ||
           error_set(error, ERROR_INPUT, "--speed takes a number from 0.001 to 1000000, not '%s'",
                     typed.speed);
}

bool run_options_read(struct run_options *options, GError **error)
{
    *options = (struct run_options){.changes.overrides = (const char *const *)typed.overrides,
                                    .pool.redis_server = typed.redis_server};
    int64_t jobs = 0;
    bool valid = read_seeds(options, error) && read_shard(&options->seeds, error) &&
                 read_engine(options, error) && read_speed(&options->changes.speed, error) &&
                 option_number("jobs", typed.jobs, (struct range){1, MAX_JOBS}, &jobs, error) &&
                 option_number("max-events", typed.max_events, (struct range){1, FOREVER},
                               &options->pool.max_events, error);
    options->pool.jobs = (int)jobs;
    return valid;
}

bool run_options_task(const struct run_options *options, const struct scenario *scenario,
                      struct task *task, GError **error)
{
    *task = (struct task){.scenario = scenario, .engine = options->engine, .seeds = options->seeds};
    if (task->engine == NULL) {
        task->engine = scenario->live ? &live_engine : &virtual_engine;
    }
    if (!options->seeds_given) {
        task->seeds.range = scenario->seeds;
    }
    if (scenario->speed != 1 && task->engine != &live_engine) {
        return error_set(error, ERROR_INPUT,
                         "--speed is for the live engine, and %s runs in virtual time; add "
                         "--engine live, or leave --speed out",
                         scenario->path);
    }
    return task->engine->accepts(scenario, error);
}
