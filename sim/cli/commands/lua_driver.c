/* A Lua lock as a driver for the live engine, so that it too is a real process with real sockets.
 * Only locksim talks to it, and adds to the protocol what the lock's host has to know. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/command.h"
#include "sim/live/lua_host.h"
#include "sim/locks/driver_message.h"
#include "sim/scenario/load.h"

struct lua_driver {
    struct lua_host host; /* first, so that a host is its driver */
    struct duct *input;
    bool ended;
    json_t *init;
    struct scenario *scenario;
    void *lock;
    json_int_t *calls; /* for each thread, the id of its call in progress, or 0 */
};

static json_int_t integer_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(object, key)), text) == 0;
}

/* Takes the message. */
static void say(json_t *message)
{
    json_object_set_new(message, "at_ms", json_real((double)g_get_monotonic_time() / MILLISECOND));
    json_dumpf(message, stdout, JSON_COMPACT);
    putchar('\n');
    fflush(stdout);
    json_decref(message);
}

static void add_time(json_t *message, const char *key, const struct clock *clock,
                     int64_t reading_us)
{
    int64_t real_us = reading_us != NO_VALUE ? clock_reaches_us(clock, reading_us) : FOREVER;
    if (real_us < FOREVER) {
        json_object_set_new(message, key, json_real((double)real_us / MILLISECOND));
    }
}

static json_t *answer_for(const struct lua_driver *driver, const struct report *report)
{
    bool acquired = report->kind == REPORT_ACQUIRED && report->outcome == OUTCOME_OK;
    return json_pack("{sIsbsbsbss*so*}", "id", driver->calls[report->thread], "ok",
                     report->outcome == OUTCOME_OK, "unknown", report->outcome == OUTCOME_FAILED,
                     "renews", report->renews, "error",
                     report->outcome == OUTCOME_CANCELLED ? "cancelled" : NULL, "token",
                     acquired && report->token != NO_VALUE ? json_integer(report->token) : NULL);
}

static void take_report(struct host *host, const struct report *report)
{
    static const char *const events[] = {
        [REPORT_RENEWED] = "renewed", [REPORT_VALID] = "valid", [REPORT_LOST] = "lost"};
    struct lua_driver *driver = (struct lua_driver *)host;
    json_t *message =
        events[report->kind] == NULL
            ? answer_for(driver, report)
            : json_pack("{sssiss}", "event", events[report->kind], "thread", report->thread, "lock",
                        host->scenario->locks[report->lock].name);
    if (events[report->kind] == NULL) {
        driver->calls[report->thread] = 0;
    }
    add_time(message, "valid_until_ms", &driver->host.clock, report->valid_until_us);
    if (report->kind == REPORT_RENEWED) {
        add_time(message, "started_ms", &driver->host.clock, report->started_us);
    }
    say(message);
}

static void init(struct lua_driver *driver, json_t *request)
{
    struct lua_host *own = &driver->host;
    const json_t *lua = json_object_get(request, "lua");
    const char *stored = json_string_value(json_object_get(lua, "scenario"));
    driver->init = json_incref(request);
    driver->scenario = scenario_restore(stored != NULL ? stored : "", &own->error);
    if (driver->scenario == NULL) {
        return;
    }
    own->host.scenario = driver->scenario;
    own->host.client = (int)integer_in(lua, "client");
    own->host.group = driver->scenario->clients[own->host.client].group;
    own->host.rng.state = (uint64_t)integer_in(lua, "seed");
    own->password = json_string_value(json_object_get(request, "password"));
    own->primary = json_string_value(json_object_get(lua, "primary"));
    own->nodes = json_object_get(request, "nodes");
    own->paused = g_new0(bool, own->host.group->threads + 1);
    driver->calls = g_new0(json_int_t, own->host.group->threads + 1);
    driver->lock = lua_lock.start(&own->host);
}

static void make_call(struct lua_driver *driver, json_t *request)
{
    struct call call = {.thread = (int)integer_in(request, "thread"),
                        .depth = (int)integer_in(request, "depth")};
    json_int_t wait_us = 0;
    json_unpack(request, "{s[iiI]}", "call", &call.actor, &call.lock, &wait_us);
    call.wait_us = wait_us;
    driver->calls[call.thread] = integer_in(request, "id");
    (has_text(request, "op", "acquire")  ? lua_lock.acquire
     : has_text(request, "op", "extend") ? lua_lock.extend
                                         : lua_lock.release)(driver->lock, &call);
}

static void take_fault(struct lua_driver *driver, const json_t *request)
{
    int thread = (int)integer_in(request, "thread");
    if (has_text(request, "op", "cancel")) {
        /* Its answer may have crossed this request on the way. */
        if (driver->calls[thread] != 0) {
            lua_lock.cancel(driver->lock, thread);
        }
    } else if (has_text(request, "op", "crash")) {
        driver->calls[thread] = 0;
        lua_lock.worker_died(driver->lock, thread);
    } else if (has_text(request, "op", "clock-jump")) {
        driver->host.clock.wall_offset_us += (int64_t)(number_in(request, "by_ms") * MILLISECOND);
    } else if (has_text(request, "op", "clock-drift")) {
        lua_host_set_rate(&driver->host, (int64_t)(number_in(request, "since_ms") * MILLISECOND),
                          number_in(request, "rate"));
    } else {
        struct part part = {has_text(request, "part", "worker") ? PART_WORKER : PART_WATCHDOG,
                            thread};
        lua_host_pause(&driver->host, part, has_text(request, "op", "pause"));
    }
}

static void take_request(struct lua_driver *driver, json_t *request)
{
    json_auto_t *answer = json_pack("{sIsb}", "id", integer_in(request, "id"), "ok", true);
    if (driver->lock == NULL) {
        init(driver, request);
        json_t *supports = json_array();
        for (int ability = 0; ability < ABILITY_COUNT; ability++) {
            json_array_append_new(supports, json_string(ability_names[ability]));
        }
        json_object_set_new(answer, "supports", supports);
    } else if (json_object_get(request, "call") != NULL) {
        make_call(driver, request);
        return;
    } else {
        take_fault(driver, request);
    }
    if (driver->host.error == NULL) {
        say(json_incref(answer));
    }
}

static void on_input(void *context)
{
    struct lua_driver *driver = context;
    for (struct slice line; driver->host.error == NULL && duct_take_line(driver->input, &line);) {
        json_auto_t *request = json_loadb(line.bytes, line.size, 0, NULL);
        take_request(driver, request);
    }
}

static void on_ended(void *context)
{
    ((struct lua_driver *)context)->ended = true;
}

static enum exit_status run(int argc, char **argv, GError **error)
{
    static const struct duct_handler handler = {on_input, on_ended};
    (void)argc, (void)argv;
    if (lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0 || isatty(STDIN_FILENO)) {
        error_set(error, ERROR_INPUT, "lua-driver is for the live engine's own use");
        return EXIT_INCONCLUSIVE;
    }
    signal(SIGPIPE, SIG_IGN);
    struct lua_driver driver = {0};
    lua_host_init(&driver.host);
    driver.host.ops.report = take_report;
    driver.input = duct_open(&driver.host.loop, dup(STDIN_FILENO), &handler, &driver);
    while (!driver.ended && driver.host.error == NULL) {
        lua_host_turn(&driver.host);
    }
    *error = driver.host.error;
    g_clear_pointer(&driver.lock, lua_lock.stop);
    duct_close(driver.input);
    lua_host_clear(&driver.host);
    g_clear_pointer(&driver.scenario, scenario_free);
    json_decref(driver.init);
    g_free(driver.calls);
    return EXIT_AS_EXPECTED;
}

const struct command lua_driver_command = {
    .name = "lua-driver",
    .summary = "Runs a Lua lock for the live engine, on standard input and output",
    .example = "locksim lua-driver",
    .run = run,
};
