#include "sim/search/runner.h"

#include <inttypes.h>
#include <unistd.h>

#include "reports/text.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/load.h"
#include "sim/search/cores.h"
#include "sim/search/meter.h"
#include "sim/search/wire.h"

enum {
    SEND_BYTES = 96 << 10,
    /* Events that are only wanted if their seed fails wait here. Beyond this they are sent after
     * all, and the history drops them again. */
    WITHHOLD_BYTES = 32 << 20,
    /* After this many, a run's pace says enough about where it will end. */
    EVENTS_TO_FORECAST = 2000000,
    FORECAST_MARGIN = 10,
};

struct runner {
    const struct engine_type *type;
    void *engine;
    int64_t max_events;
    struct wire wire;
    struct scenario *scenario;
    enum keep keep;
    struct meter *meter;
    struct packer packer;
    int64_t events;
};

static void send_chunk(void *context, const struct chunk *chunk)
{
    struct runner *runner = context;
    wire_put_chunk(&runner->wire, chunk);
    if (runner->wire.out->len > (runner->keep == KEEP_ALL ? SEND_BYTES : WITHHOLD_BYTES)) {
        wire_flush(&runner->wire);
    }
}

static void send_error(struct runner *runner, const GError *error)
{
    g_byte_array_set_size(runner->wire.out, 0);
    wire_put_error(&runner->wire, error);
    wire_flush(&runner->wire);
}

static bool keeps_its_pace(const struct scenario *scenario)
{
    for (int i = 0; i < scenario->group_count; i++) {
        if (scenario->groups[i].rounds != FOREVER) {
            return false;
        }
    }
    return true;
}

/* A sink cannot stop an engine, so this ends the process; its keeper clears up. */
static void enforce_event_limit(struct runner *runner, int64_t now_us)
{
    const struct scenario *scenario = runner->scenario;
    double forecast = (double)runner->events * (double)scenario->duration_us / (double)(now_us + 1);
    bool over = runner->events > runner->max_events;
    if (over ||
        (keeps_its_pace(scenario) && forecast > FORECAST_MARGIN * (double)runner->max_events)) {
        send_error(runner,
                   error_new(ERROR_INPUT,
                             "%s in the first %s of %s: the run %s the limit of %s for one seed; "
                             "shorten `duration` and run more seeds, or raise --max-events",
                             count_of(runner->events, "event").text, duration_rounded(now_us).text,
                             duration_exact(scenario->duration_us).text,
                             over ? "is past" : "would end far past",
                             count_of(runner->max_events, "event").text));
        _exit(ERROR_INPUT);
    }
}

static void take_event(void *context, const struct event *event)
{
    struct runner *runner = context;
    if (++runner->events > runner->max_events || runner->events == EVENTS_TO_FORECAST) {
        enforce_event_limit(runner, event->t_us);
    }
    meter_event(runner->meter, event);
    packer_add(&runner->packer, event);
}

static void send_record(struct runner *runner, int64_t seed, int64_t began_us)
{
    struct run_record record = {.seed = seed};
    meter_read(runner->meter, &record);
    packer_flush(&runner->packer);
    record.digest = runner->packer.digest;
    record.kept = runner->keep == KEEP_ALL || (runner->keep == KEEP_FAILING && record.failed);
    record.wall_us = g_get_monotonic_time() - began_us;
    if (!record.kept) {
        g_byte_array_set_size(runner->wire.out, 0);
    }
    wire_put_record(&runner->wire, &record);
    wire_flush(&runner->wire);
}

static bool run_seed(struct runner *runner, int64_t seed, GError **error)
{
    int64_t began_us = g_get_monotonic_time();
    runner->events = 0;
    runner->meter = meter_new(runner->scenario);
    packer_start(&runner->packer, 0);
    bool ran = runner->type->run(runner->engine, runner->scenario, seed,
                                 (struct sink){take_event, runner}, error);
    if (ran) {
        send_record(runner, seed, began_us);
    }
    meter_free(runner->meter);
    return ran;
}

static bool obey(struct runner *runner, const struct message *message, GError **error)
{
    if (message->kind == MESSAGE_SCENARIO) {
        g_clear_pointer(&runner->scenario, scenario_free);
        runner->scenario = scenario_restore((const char *)message->body, error);
        return runner->scenario != NULL;
    }
    const struct batch *batch = (const void *)message->body;
    runner->keep = batch->keep;
    runner->packer.emit = runner->keep != KEEP_NONE ? send_chunk : NULL;
    runner->packer.context = runner;
    bool ran = true;
    for (int64_t i = 0; ran && i < batch->count; i++) {
        ran = run_seed(runner, batch->first_seed + i * batch->step, error);
    }
    return ran;
}

static void serve(struct runner *runner, GError **error)
{
    wire_put_text(&runner->wire, MESSAGE_VERSION, runner->type->server_version(runner->engine));
    wire_flush(&runner->wire);
    struct message message;
    while (wire_fill(&runner->wire)) {
        while (wire_take(&runner->wire, &message)) {
            if (!obey(runner, &message, error)) {
                return;
            }
        }
    }
}

void runner_serve(int fd, void *context)
{
    const struct runner_setup *setup = context;
    struct runner runner = {.type = setup->engine, .max_events = setup->options->max_events};
    wire_open(&runner.wire, fd);
    if (runner.type != &live_engine) {
        cores_claim_one();
    }
    g_autoptr(GError) error = NULL;
    struct engine_options options = {setup->options->redis_server, setup->options->log_folder};
    runner.engine = runner.type->open(&options, &error);
    if (runner.engine != NULL) {
        serve(&runner, &error);
    }
    if (error != NULL) {
        send_error(&runner, error);
    }
    g_clear_pointer(&runner.engine, runner.type->close);
    g_clear_pointer(&runner.scenario, scenario_free);
    wire_close(&runner.wire);
}
