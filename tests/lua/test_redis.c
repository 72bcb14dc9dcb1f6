/* What a script sees of Redis. Its own assertions count: one that fails is exit status 2. */
#include "tests/lua/trial.h"

static void replies_become_lua_values(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "assert(redis('SET', 'k', 'a\\0\\r\\nb') == 'OK')\n"
                 "assert(redis('GET', 'k') == 'a\\0\\r\\nb' and redis('GET', 'none') == nil)\n"
                 "assert(redis('INCRBY', 'n', math.maxinteger) == math.maxinteger)\n"
                 "assert(redis('EXPIRE', 'n', 30000 / 1000) == 1)\n"
                 "local list = redis('EVAL', 'return {1, {\"x\", false}, -3}', 0)\n"
                 "assert(#list == 3 and list[2][1] == 'x' and list[2][2] == false)\n"
                 "local many = {} for i = 1, 100 do many[i] = i end\n"
                 "assert(redis('RPUSH', 'list', table.unpack(many)) == 100)\n"
                 "redis('MULTI') redis('INCR', 'k')\n"
                 "assert(redis('EXEC')[1].err:find('^ERR'))\n"
                 "print(pcall(redis, 'HGET', 'k', 'field'))",
                 ONE_ROUND);
    assert_contains(box->err, "] false\tWRONGTYPE Operation against a key");
}

static void a_call_times_out_and_the_next_reconnects(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0, "print(pcall(redis, 'ECHO', 'old')) print(redis('ECHO', 'new'))",
                 ONE_ROUND "faults: [{do: delay, target: a, when: after ECHO, by: 4s}]");
    assert_contains(box->err, "[a at 3000 ms] false\ttimeout\n[a at 3002 ms] new\n");
}

static void an_idle_connection_reconnects_unless_it_was_in_a_transaction(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "for _, first in ipairs{'EXISTS', 'WATCH'} do spawn(function()\n"
                 "  redis(first, 'k') sleep(9000) print(first, pcall(redis, 'PING'))\n"
                 "end) end",
                 ONE_ROUND "faults: [{do: reset, target: a, at: 5s}]");
    assert_contains(box->err, "] EXISTS\ttrue\tPONG\n");
    assert_contains(box->err, "] WATCH\tfalse\tclosed\n");
}

static void a_command_may_block_for_longer_than_the_timeout(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "spawn(function() sleep(15000) redis('RPUSH', 'q', 'hello') end)\n"
                 "spawn(function() print(redis('BLPOP', 'q', 10)) print(redis('BLPOP', 'q', 0)[2])"
                 " end)",
                 ONE_ROUND);
    assert_contains(box->err, "[a at 10003 ms] nil\n[a at 15002 ms] hello\n");
}

static void a_subscription_queues_messages_until_they_are_taken(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local news = subscribe('news')\n"
                 "assert(redis('PUBLISH', 'news', 'one') == 1) redis('PUBLISH', 'news', '')\n"
                 "sleep(10) assert(news:next(0) == 'one' and news:next(0) == '')\n"
                 "local before = now_ms()\n"
                 "assert(news:next(50) == nil and now_ms() == before + 50)\n"
                 "news:close() news:close() sleep(10)\n"
                 "print(redis('PUBLISH', 'news', 'two'), pcall(news.next, news, 1))",
                 ONE_ROUND);
    assert_contains(box->err, "] 0\tfalse\tclosed\n");
}

static void each_message_wakes_one_waiter_and_a_reset_wakes_the_rest(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local news = subscribe('news')\n"
                 "for i = 1, 2 do spawn(function() print(i, pcall(news.next, news)) end) end\n"
                 "redis('PUBLISH', 'news', 'one')",
                 ONE_ROUND "faults: [{do: reset, target: a, at: 5s}]");
    assert_contains(box->err, "[a at 4 ms] 1\ttrue\tone\n[a at 5000 ms] 2\tfalse\tclosed\n");
}

static void a_watchdogs_subscription_ends_with_its_hold(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "function watchdog() subscribe('news'):next() end\n"
                 "spawn(function() for _ = 1, 2 do\n"
                 "  sleep(900) print(redis('PUBSUB', 'NUMSUB', 'news')[2])\n"
                 "end end)",
                 ONE_ROUND);
    assert_contains(box->err, "[a at 902 ms] 1\n[a at 1804 ms] 0\n");
}

static void an_uncaught_error_of_redis_fails_only_the_attempt(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local set, tries = acquire, 0\n"
                 "local function fail() redis('EVAL', 'return {err = \"BUSY now\"}', 0) end\n"
                 "function acquire(lock)\n"
                 "  tries = tries + 1\n"
                 "  if tries == 1 then fail() end\n"
                 "  if tries == 2 then error('cannot lock: ' .. select(2, pcall(fail))) end\n"
                 "  return set(lock)\n"
                 "end",
                 ONE_ROUND);
    assert_string_equal(times_of(box, "acquire"), "205");
}

static void an_uncaught_error_leaves_no_transaction_open(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "function acquire(lock)\n"
                 "  redis('MULTI') redis('SET', lock.key, 1, 'NX', 'PX', lock.lease_ms)\n"
                 "  return redis('EXEC')[1]\n"
                 "end",
                 ONE_ROUND "faults: [{do: fill-memory, at: 0s, for: 50ms}]");
    assert_string_equal(times_of(box, "acquire"), "109");
}

static void nodes_are_numbered_from_one(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "redis_at(1, 'SET', 'k', 'first') sleep(10)\n"
                 "print(node_count(), redis('GET', 'k'), redis_at(2, 'ROLE')[1])",
                 ONE_ROUND "redis: {topology: replicated}");
    assert_contains(box->err, "] 2\tfirst\tslave\n");
}

static void only_the_wall_clock_jumps(void **state)
{
    struct sandbox *box = *state;
    assert_trial(box, 0,
                 "local wall, now = wall_ms(), now_ms()\n"
                 "spawn(function() sleep(2000) print(wall_ms() - wall, now_ms() - now) end)",
                 ONE_ROUND "faults: [{do: clock-jump, target: a, at: 1s, by: -1m}]");
    assert_contains(box->err, "] -58000\t2000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(replies_become_lua_values),
        sandbox_test(a_call_times_out_and_the_next_reconnects),
        sandbox_test(an_idle_connection_reconnects_unless_it_was_in_a_transaction),
        sandbox_test(a_command_may_block_for_longer_than_the_timeout),
        sandbox_test(a_subscription_queues_messages_until_they_are_taken),
        sandbox_test(each_message_wakes_one_waiter_and_a_reset_wakes_the_rest),
        sandbox_test(a_watchdogs_subscription_ends_with_its_hold),
        sandbox_test(an_uncaught_error_of_redis_fails_only_the_attempt),
        sandbox_test(an_uncaught_error_leaves_no_transaction_open),
        sandbox_test(nodes_are_numbered_from_one),
        sandbox_test(only_the_wall_clock_jumps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
