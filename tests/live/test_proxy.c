/* Real clients get from the proxy what they would get from Redis, and their keys are observed. */
#include "tests/live/live.h"

#define ONE_ROUND TEST_DRIVER "clients: [{name: app, work: 1ms, rounds: 1}]\n"
#define KEY_EVENTS "'acquire', 'renew', 'release', 'expire'"

/* Has a driver run these commands in its one acquire, and returns what they print. */
static const char *output_of(struct sandbox *box, const char *scenario, const char *commands)
{
    g_autofree char *functions =
        g_strdup_printf("on_acquire() { { %s\n} >said 2>&1; answer false; }", commands);
    use_driver(box, functions);
    run_until(box, scenario, "kind = 'give-up' AND t_us < (SELECT max(t_us) FROM events)");
    return sandbox_read(box, "said");
}

static void nothing_is_served_without_the_password(void **state)
{
    const char *said = output_of(*state, ONE_ROUND,
                                 "exec 3<>/dev/tcp/${address/:/\\/}\n"
                                 "printf 'SET lock 1\\r\\nAUTH %s\\r\\nPING\\r\\n' $password >&3\n"
                                 "head -n 3 <&3; echo $address");
    assert_contains(said, "-NOAUTH Authentication required.\r\n+OK\r\n+PONG\r\n127.0.0.1:");
    assert_string_equal(story(*state, KEY_EVENTS), "");
}

static void clients_cannot_administer_the_server(void **state)
{
    const char *said = output_of(*state, ONE_ROUND,
                                 "for words in 'config set dir .' flushall shutdown; do\n"
                                 "cli $words | grep -c NOPERM; done");
    assert_string_equal(said, "1\n1\n1\n");
}

static void no_key_can_hide_in_another_database(void **state)
{
    assert_contains(output_of(*state, ONE_ROUND, "cli select 1"), "out of range");
}

static void bytes_that_are_not_resp_close_only_their_connection(void **state)
{
    const char *said = output_of(*state, ONE_ROUND,
                                 "exec 3<>/dev/tcp/${address/:/\\/}\n"
                                 "printf '*1\\r\\n$x\\r\\n' >&3; cat <&3; cli ping");
    assert_string_equal(said, "PONG\n");
}

static void resp3_and_large_values_pass_unchanged(void **state)
{
    const char *said = output_of(*state, ONE_ROUND,
                                 "cli -3 hset lock me 1; cli -3 --no-raw hgetall lock\n"
                                 "seq 300000 | cli -x set big\n"
                                 "cli -3 get big | head -n -1 | cmp - <(seq 300000)");
    assert_string_equal(said, "1\n1# \"me\" => \"1\"\nOK\n");
    assert_string_equal(story(*state, KEY_EVENTS), "acquire app");
}

static void a_transaction_counts_when_it_commits(void **state)
{
    output_of(
        *state, ONE_ROUND,
        "printf '%s\\n' multi 'set lock 1' discard multi 'set lock 2' 'pexpire lock 9000' exec "
        "'pexpire lock 20000' 'del lock' | cli");
    assert_string_equal(story(*state, KEY_EVENTS), "acquire app, renew app, release app");
}

static void each_pipelined_command_is_observed_by_itself(void **state)
{
    const char *said = output_of(
        *state, ONE_ROUND,
        "for i in {1..50}; do printf 'SET lock 1\\r\\nDEL lock\\r\\n'; done | cli --pipe");
    assert_contains(said, "errors: 0, replies: 100");
    assert_string_equal(sandbox_query(*state, "out",
                                      "SELECT kind, count(*) FROM events WHERE kind IN "
                                      "(" KEY_EVENTS ", 'command') GROUP BY 1"),
                        "acquire|50\nrelease|50");
}

static void a_blocked_connection_keeps_no_other_from_the_key(void **state)
{
    const char *said =
        output_of(*state, ONE_ROUND,
                  "exec 3<>/dev/tcp/${address/:/\\/}\n"
                  "printf 'AUTH %s\\r\\nBLPOP queue 0\\r\\nDEL lock\\r\\n' $password >&3\n"
                  "cli set lock 1; cli rpush queue go; head -n 7 <&3 | tail -n 2");
    assert_string_equal(said, "OK\n1\ngo\r\n:1\r\n");
    assert_string_equal(story(*state, KEY_EVENTS), "acquire app, release app");
}

static void subscribers_get_every_message_in_both_protocols(void **state)
{
    const char *said = output_of(
        *state, ONE_ROUND,
        "for version in 2 3; do exec 3<>/dev/tcp/${address/:/\\/}\n"
        "printf 'HELLO %s AUTH default %s\\r\\nSUBSCRIBE a b\\r\\n' $version $password >&3\n"
        "until [[ $(cli publish b news) == 1 ]]; do :; done\n"
        "printf 'UNSUBSCRIBE\\r\\nSET lock 1 PX 9000\\r\\nQUIT\\r\\n' >&3\n"
        "grep -E '^(.*subscribe|news|.OK)' <&3 | tr -d '\\r' | xargs; done");
    assert_string_equal(said, "subscribe subscribe news unsubscribe unsubscribe +OK +OK\n"
                              "subscribe subscribe news unsubscribe unsubscribe +OK +OK\n");
    assert_string_equal(story(*state, KEY_EVENTS), "acquire app, acquire app");
}

static void a_reset_after_a_command_loses_its_reply_but_not_its_effect(void **state)
{
    const char *said =
        output_of(*state, ONE_ROUND "faults: [{do: reset, target: app, when: after acquire}]\n",
                  "cli set lock mine | grep -c OK; cli get lock");
    assert_contains(said, "0\nmine\n");
}

static void a_reset_before_a_command_loses_the_command(void **state)
{
    const char *said = output_of(
        *state, ONE_ROUND "faults: [{do: reset, target: app, when: before DEL, nth: 2}]\n",
        "cli set lock 1; cli del other; cli del lock &>/dev/null; cli exists lock");
    assert_string_equal(said, "OK\n0\n1\n");
}

static void a_server_announces_only_addresses_of_the_proxy(void **state)
{
    const char *said =
        output_of(*state,
                  ONE_ROUND "redis: {topology: replicated}\n"
                            "faults: [{do: reset, target: app, when: before DBSIZE}]\n",
                  "address=$(cli role | sed -n '3p;4p' | paste -sd :)\n"
                  "cli role | head -n 1; cli dbsize");
    assert_contains(said, "slave\n");
    assert_string_equal(story(*state, "'fault'"), "fault app");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(nothing_is_served_without_the_password),
        sandbox_test(clients_cannot_administer_the_server),
        sandbox_test(no_key_can_hide_in_another_database),
        sandbox_test(bytes_that_are_not_resp_close_only_their_connection),
        sandbox_test(resp3_and_large_values_pass_unchanged),
        sandbox_test(a_transaction_counts_when_it_commits),
        sandbox_test(each_pipelined_command_is_observed_by_itself),
        sandbox_test(a_blocked_connection_keeps_no_other_from_the_key),
        sandbox_test(subscribers_get_every_message_in_both_protocols),
        sandbox_test(a_reset_after_a_command_loses_its_reply_but_not_its_effect),
        sandbox_test(a_reset_before_a_command_loses_the_command),
        sandbox_test(a_server_announces_only_addresses_of_the_proxy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
