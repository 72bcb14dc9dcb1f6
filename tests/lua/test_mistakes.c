/* A script's mistake is bad input, with its file and line. It never hangs a run or passes for a
 * verdict, and a script reaches nothing outside the simulation. */
#include "tests/lua/trial.h"

struct mistake {
    const char *code; /* one line of acquire */
    const char *message;
};

static void assert_reported(struct sandbox *box, const struct mistake *mistakes)
{
    for (; mistakes->code != NULL; mistakes++) {
        g_autofree char *script =
            g_strdup_printf("function acquire(lock)\n%s\nend\n", mistakes->code);
        assert_trial(box, 2, script, ONE_ROUND);
        assert_contains(box->err, "lock.lua:3: ");
        assert_contains(box->err, mistakes->message);
    }
}

static void slips_are_reported_with_their_line(void **state)
{
    assert_reported(*state, (const struct mistake[]){
                                {"if then", "unexpected symbol"},
                                {"return lock.timeout.ms", "attempt to index a nil value"},
                                {"error({})", "table"},
                                {"error('mine', 0)", "mine"},
                                {"pcall(redis, 'GET', lock.kye)", "argument 2"},
                                {"redis('EVAL', 'retrun 1', 0)", "Error compiling script"},
                                {"return redis()", "argument 1"},
                                {"redis_at(0, 'PING')", "numbered 1 to 1"},
                                {"lost({})", "lock expected"},
                                {"sleep(0 / 0)", "not a number"},
                                {"spawn(function() local _ = 1 + {} end)", "arithmetic"},
                                {"subscribe('a').next(1)", "subscription expected"},
                                {"string.gsub('a', 'a', function() sleep(1) end)", "cannot wait"},
                                {NULL, NULL},
                            });
}

static void what_never_ends_is_stopped_even_inside_pcall(void **state)
{
    assert_reported(
        *state,
        (const struct mistake[]){
            {"while true do end", "endless loop"},
            {"while true do pcall(function() while true do end end) end", "endless loop"},
            {"local function spin() while true do end end xpcall(spin, spin)", "endless loop"},
            {"while true do sleep(0) end", "endless loop"},
            {"while true do for _ = 1, 1e6 do end sleep(1) end", "endless loop"},
            {"local function again() spawn(again) end again()", "endless loop"},
            {"local function deep() return 1 + deep() end deep()", ""},
            {"while true do spawn(function() sleep(1e9) end) end", "out of memory"},
            {"string.find(('a'):rep(5000), '.-.-.-.-b')", "endless loop"},
            {NULL, NULL},
        });
}

static void runaway_memory_is_stopped_even_inside_pcall(void **state)
{
    assert_reported(
        *state,
        (const struct mistake[]){
            {"local s = 'x' while true do s = s .. s end", "out of memory"},
            {"pcall(string.rep, 'x', 1 << 30)", "out of memory"},
            {"local t = {} while true do t[#t + 1] = ('x'):rep(1e5) sleep(1) end", "memory"},
            {NULL, NULL},
        });
}

static void garbage_and_long_runs_are_no_mistake(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "spawn(function() for _ = 1, 200 do\n"
                 "  local _ = ('x'):rep(1000):rep(1000) for _ = 1, 150000 do end sleep(10)\n"
                 "end print('done') end)",
                 ONE_ROUND);
    assert_contains(box->err, "] done\n");
}

static void files_processes_and_administration_are_out_of_reach(void **state)
{
    assert_reported(*state, (const struct mistake[]){
                                {"io.open('file', 'w')", "global 'io'"},
                                {"os.execute('true')", "global 'os'"},
                                {"debug.sethook()", "global 'debug'"},
                                {"require('os')", "global 'require'"},
                                {"dofile('lock.lua')", "global 'dofile'"},
                                {"load('return 1')", "global 'load'"},
                                {"redis('debug', 'sleep', 5)", "may not send debug"},
                                {"redis('FLUSHALL')", "may not send FLUSHALL"},
                                {"redis('SCRIPT', 'FLUSH')", "may not send SCRIPT FLUSH"},
                                {"redis('SUBSCRIBE', 'a')", "use subscribe"},
                                {"setmetatable({}, {__gc = print})", "__gc"},
                                {"string.format('%p', lock)", "%p"},
                                {NULL, NULL},
                            });
}

static void a_script_inside_redis_cannot_administer_it_either(void **state)
{
    struct sandbox *box = *state;
    assert_trial(
        box, 0,
        "redis('SET', 'kept', 1)\n"
        "print((pcall(redis, 'EVAL', 'redis.call(\"FLUSHALL\")', 0)), redis('GET', 'kept'))",
        ONE_ROUND);
    assert_contains(box->err, "] false\t1\n");
}

static void a_missing_function_or_a_misleading_result_is_named(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 2, "release = nil", ONE_ROUND);
    assert_contains(box->err, "needs a global function release(lock)");
    assert_trial(box, 2, "", "clients: [{name: a, extend-after: work}]");
    assert_contains(box->err, "needs a global function renew(lock)");
    assert_trial(box, 2, "function acquire() return 0 end", ONE_ROUND);
    assert_contains(box->err, "lock.lua:2: acquire returned 0");
    assert_trial(box, 2, "function acquire() return true, 'x' end", ONE_ROUND);
    assert_contains(box->err, "lock.lua:2: acquire returned a token that is not an integer");
}

static void a_command_that_redis_rejects_is_pointed_out(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, "function renew(lock) redis('PEXPIRE', lock.key) end",
                 "clients: [{name: a, work: 25s, rounds: 1}]");
    assert_contains(box->err, "error from Redis at lock.lua:2: ERR wrong number of arguments");
}

static void a_file_from_another_editor_runs_the_same(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, "", ONE_ROUND);
    const char *digest = sandbox_summary(box, "out", "scenarios.0.digest");
    sandbox_write(box, "lock.lua", "\xEF\xBB\xBF#!/usr/bin/lua\r\n" PLAIN_LOCK "\r\n");
    assert_locksim(box, 0, "run trial.yaml --out again --no-report");
    assert_string_equal(sandbox_summary(box, "again", "scenarios.0.digest"), digest);
}

static void what_lua_leaves_to_chance_is_repeatable(void **state)
{
    struct sandbox *box = *state;
    const char *script =
        "local keys, text = {[2] = 1, b = 1, a = 1, [1.5] = 1, [true] = 1}, {}\n"
        "for i = 1, 3 do keys[{i}] = 1 end\n"
        "for key in pairs(keys) do text[#text + 1] = tostring(type(key) == 'table' and key[1] or "
        "key) end\n"
        "assert(next(keys) == true and next(keys, 2) == 'a' and next({}) == nil)\n"
        "print(table.concat(text, ' '))\n"
        "table.sort(text, function(a, b) return a > b end)\n"
        "print(table.concat(text, ' '))\n"
        "math.randomseed()\n"
        "print(math.random(1 << 40), random_id(), keys, ('%s'):format(acquire))";
    assert_trial(box, 0, script, ONE_ROUND);
    assert_contains(box->err, "] true 1.5 2 a b 1 2 3\n[a at 0 ms] true b a 3 2 2 1.5 1\n");
    const char *first = box->err;
    assert_trial(box, 0, script, ONE_ROUND);
    assert_string_equal(box->err, first);
    assert_trial(box, 0, script, ONE_ROUND "seeds: 2..2");
    assert_string_not_equal(box->err, first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(slips_are_reported_with_their_line),
        sandbox_test(what_never_ends_is_stopped_even_inside_pcall),
        sandbox_test(runaway_memory_is_stopped_even_inside_pcall),
        sandbox_test(garbage_and_long_runs_are_no_mistake),
        sandbox_test(files_processes_and_administration_are_out_of_reach),
        sandbox_test(a_script_inside_redis_cannot_administer_it_either),
        sandbox_test(a_missing_function_or_a_misleading_result_is_named),
        sandbox_test(a_command_that_redis_rejects_is_pointed_out),
        sandbox_test(a_file_from_another_editor_runs_the_same),
        sandbox_test(what_lua_leaves_to_chance_is_repeatable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
