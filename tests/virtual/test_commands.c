/* Commands that need more than the shared connection. Each test is a Lua lock that asserts what
 * Redis answers, since a failed assertion there ends the run as bad input. */
#include "tests/support/simulate.h"

/* Runs `body` once in each of the threads, as lock.thread, before a trivial hold. */
static void run_lua(struct sandbox *box, int threads, const char *settings, const char *body)
{
    g_autofree char *script =
        g_strdup_printf("function acquire(lock)\n%s\n"
                        "  while redis('SET', lock.key, lock.owner, 'NX', 'PX', 9000) ~= 'OK' do\n"
                        "    sleep(100)\n"
                        "  end\n"
                        "  return true\n"
                        "end\n"
                        "function release(lock) return redis('DEL', lock.key) == 1 end\n",
                        body);
    g_autofree char *text =
        g_strdup_printf("duration: 3m\nlock: {use: case.lua}\nnetwork: {latency: 1ms}\n"
                        "expect: {tolerates: [stall]}\n"
                        "clients: [{threads: %d, rounds: 1, wait: 0s, work: 1ms}]\n%s\n",
                        threads, settings);
    sandbox_write(box, "case.lua", script);
    sandbox_write(box, "case.yaml", text);
    sandbox_locksim(box, "run case.yaml --out out --force --no-report");
}

static void assert_lua(struct sandbox *box, int threads, const char *settings, const char *body)
{
    run_lua(box, threads, settings, body);
    assert_status_at(box, 0, __FILE__, __LINE__);
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM holds"), threads);
}

static void redis_tells_the_simulated_time_to_the_microsecond(void **state)
{
    assert_lua(*state, 1, "",
               "sleep(1234)\n"
               "local time = redis('TIME')\n"
               "assert(time[1] == '1893456001' and time[2] == '235000', time[2])");
}

static void replies_are_those_of_resp2(void **state)
{
    assert_lua(
        *state, 1, "",
        "local list = redis('EVAL', 'return {true, false, {double = 1.5}, {map = {a = 2}}}', 0)\n"
        "assert(list[1] == 1 and not list[2] and list[3] == '1.5' and list[4][2] == 2)\n"
        "redis('ZADD', 'queue', 7, 'a')\n"
        "assert(redis('ZRANGE', 'queue', 0, 0, 'WITHSCORES')[2] == '7')\n"
        "assert(redis('INFO', 'server'):find('^# Server') and redis('GET', 'x') == nil)");
}

static void a_blocking_command_times_out_in_simulated_time(void **state)
{
    assert_lua(*state, 1, "",
               "assert(redis('BLPOP', 'queue', '2.5') == nil)\n"
               "assert(now_ms() == 2503, now_ms())");
}

static void a_push_wakes_blocked_clients_in_their_order(void **state)
{
    assert_lua(*state, 3, "",
               "sleep(100 * lock.thread)\n"
               "if lock.thread == 3 then redis('RPUSH', 'queue', 1, 2) else\n"
               "  assert(redis('BLPOP', 'queue', 2)[2] == tostring(lock.thread))\n"
               "  assert(now_ms() == 302, now_ms())\n"
               "end");
}

static void a_transaction_is_its_connections_own(void **state)
{
    assert_lua(*state, 2, "",
               "if lock.thread == 2 then sleep(10) assert(redis('SET', 'x', 2) == 'OK') else\n"
               "  redis('WATCH', 'x') redis('MULTI')\n"
               "  assert(redis('SET', 'x', 1) == 'QUEUED')\n"
               "  sleep(20)\n"
               "  assert(redis('EXEC') == nil and redis('GET', 'x') == '2')\n"
               "end");
}

static void a_key_is_acquired_when_its_transaction_runs(void **state)
{
    struct sandbox *box = *state;
    assert_lua(box, 1, "",
               "redis('MULTI') redis('SET', lock.key, 1) redis('PEXPIRE', lock.key, 50)\n"
               "redis('EXEC')");
    assert_query(box, "SELECT t_us, deadline_us FROM events WHERE kind = 'acquire' LIMIT 1",
                 "7000|57000");
}

static void a_key_is_followed_even_if_no_command_names_it(void **state)
{
    struct sandbox *box = *state;
    assert_lua(box, 1, "",
               "redis('SET', 'draft', 1, 'PX', 50)\n"
               "redis('EVAL', [[redis.call('RENAME', 'draft', 'lo' .. 'ck')]], 0)");
    assert_query(box, "SELECT kind, t_us FROM events WHERE kind IN ('acquire', 'expire') LIMIT 2",
                 "acquire|3000\nexpire|52000");
}

static void redis_counts_subscribers_and_each_hears_a_message(void **state)
{
    assert_lua(*state, 4, "",
               "if lock.thread == 4 then\n"
               "  sleep(10) assert(redis('PUBLISH', 'news', 'hello') == 3)\n"
               "  sleep(10) assert(redis('PUBLISH', 'news', 'again') == 0)\n"
               "else\n"
               "  local news = subscribe('news')\n"
               "  assert(news:next(1000) == 'hello' and now_ms() == 12, now_ms())\n"
               "  news:close()\n"
               "end");
}

static void a_subscriber_hears_thousands_of_messages_after_another_has_left(void **state)
{
    assert_lua(*state, 2, "",
               "local news = subscribe('news')\n"
               "if lock.thread == 2 then news:close() else\n"
               "  for i = 1, 2500 do\n"
               "    redis('PUBLISH', 'news', i) assert(news:next(100) == tostring(i))\n"
               "  end\n"
               "end");
}

#define HEARS_EXPIRY                                                                               \
    "local news = subscribe('__keyspace@0__:' .. lock.key)\n"                                      \
    "redis('SET', lock.key, 1, 'PX', 50)\n"

static void keyspace_notifications_need_the_scenarios_setting(void **state)
{
    assert_lua(*state, 1, "", HEARS_EXPIRY "assert(news:next(100) == nil)");
    assert_lua(*state, 1, "redis: {config: {notify-keyspace-events: KA}}",
               HEARS_EXPIRY "assert(news:next(100) == 'set') news:close() sleep(5)\n"
                            "redis('PEXPIRE', lock.key, 20)");
    /* The observer still hears, now that the client no longer does. */
    assert_query((struct sandbox *)*state, "SELECT count(*) FROM events WHERE kind = 'renew'", "1");
}

#define REPLICATED "redis: {topology: replicated, nodes: 3, replication-lag: 20ms}\n"

static void wait_returns_once_the_replicas_have_acknowledged(void **state)
{
    assert_lua(*state, 1, REPLICATED,
               "sleep(100) redis('SET', 'x', 1)\n"
               "assert(redis_at(2, 'GET', 'x') == nil)\n"
               "assert(redis('WAIT', 2, 1000) == 2 and now_ms() == 146, now_ms())\n"
               "assert(redis_at(2, 'GET', 'x') == '1')\n"
               "assert(select(2, pcall(redis_at, 2, 'SET', 'x', 2)):find('READONLY'))");
}

static void a_replica_that_is_cut_off_is_dropped_after_a_minute(void **state)
{
    assert_lua(*state, 1, REPLICATED "faults: [{do: partition, target: redis-3, at: 0s, for: 90s}]",
               "redis('SET', 'x', 1)\n"
               "assert(redis('WAIT', 2, 1000) == 1 and now_ms() == 1005, now_ms())\n"
               "local function replicas() return redis('INFO'):match('connected_slaves:(%d)') end\n"
               "sleep(58000) assert(replicas() == '2')\n"
               "sleep(2000) assert(replicas() == '1')\n"
               "sleep(32000) assert(replicas() == '2' and redis_at(3, 'GET', 'x') == '1')");
}

static void a_script_on_the_server_cannot_reach_its_administration(void **state)
{
    assert_lua(*state, 1, "",
               "redis('SET', 'x', 1)\n"
               "for _, call in ipairs({\"'FLUSHALL'\", \"'DEBUG', 'SLEEP', '2000000000'\",\n"
               "                       \"'CONFIG', 'SET', 'maxmemory', '1'\"}) do\n"
               "  assert(not pcall(redis, 'EVAL', 'return redis.call(' .. call .. ')', 0), call)\n"
               "end\n"
               "assert(redis('GET', 'x') == '1')");
}

static void an_endless_script_on_the_server_is_bad_input(void **state)
{
    struct sandbox *box = *state;
    run_lua(box, 1, "", "redis('EVAL', 'while true do end', 0)");
    assert_int_equal(box->status, 2);
    assert_contains(box->err, "endless loop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(redis_tells_the_simulated_time_to_the_microsecond),
        sandbox_test(replies_are_those_of_resp2),
        sandbox_test(a_blocking_command_times_out_in_simulated_time),
        sandbox_test(a_push_wakes_blocked_clients_in_their_order),
        sandbox_test(a_transaction_is_its_connections_own),
        sandbox_test(a_key_is_acquired_when_its_transaction_runs),
        sandbox_test(a_key_is_followed_even_if_no_command_names_it),
        sandbox_test(redis_counts_subscribers_and_each_hears_a_message),
        sandbox_test(a_subscriber_hears_thousands_of_messages_after_another_has_left),
        sandbox_test(keyspace_notifications_need_the_scenarios_setting),
        sandbox_test(wait_returns_once_the_replicas_have_acknowledged),
        sandbox_test(a_replica_that_is_cut_off_is_dropped_after_a_minute),
        sandbox_test(a_script_on_the_server_cannot_reach_its_administration),
        sandbox_test(an_endless_script_on_the_server_is_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
