/* Sentinels are at ports 1 to 3, and the data servers at 5 and 6. */
#include "tests/support/puppets.h"

#define NAMES(port) "*2\r\n$1\r\nh\r\n$1\r\n" #port "\r\n"
#define INFO_PROMOTED "run_id:two\r\nuptime_in_seconds:1000\r\nrole:master\r\n"

static void all_name(struct theatre *t, const char *answer)
{
    for (int port = 1; port <= 3; port++) {
        t->puppets[port].guide = answer;
    }
}

static void hold_with_a_replica(struct theatre *t)
{
    all_name(t, NAMES(5));
    t->puppets[5].info = INFO_REPLICATED;
    t->puppets[6].info = INFO_PROMOTED;
    theatre_open(t, WL_TOPOLOGY_SENTINEL, 3);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_answer(t, 5, "acquire *", ":1\r\n");
    theatre_answer(t, 5, "WAIT 1 *", ":1\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void the_majority_outvotes_a_stale_sentinel(void **state)
{
    struct theatre *t = *state;
    all_name(t, NAMES(6));
    t->puppets[1].guide = NAMES(5);
    theatre_open(t, WL_TOPOLOGY_SENTINEL, 3);
    theatre_hold(t, 6, 1, "orders");
    assert_int_equal(theatre_pending(t, 5), 0);
}

static void a_hold_moves_to_the_successor_of_a_dead_primary(void **state)
{
    struct theatre *t = *state;
    hold_with_a_replica(t);
    t->puppets[5].down = true;
    theatre_pass_ms(t, 5000);
    all_name(t, NAMES(6));
    theatre_pass_ms(t, 250);
    theatre_answer(t, 6, "renew 1 orders *", "*0\r\n");
    theatre_pass_ms(t, 26000);
    assert_int_equal(theatre_inspect(t, 1, "orders"), WL_OK);
}

static void a_hold_leaves_a_paused_primary_as_soon_as_the_sentinels_do(void **state)
{
    struct theatre *t = *state;
    hold_with_a_replica(t);
    t->puppets[5].silent = true;
    theatre_pass_ms(t, 29000);
    all_name(t, NAMES(6));
    theatre_pass_ms(t, 250);
    theatre_answer(t, 6, "renew 1 orders *", "*0\r\n");
    theatre_pass_ms(t, 1000);
    assert_int_equal(t->losses, 0);
}

static void a_primary_that_only_a_minority_names_never_renews_alone(void **state)
{
    struct theatre *t = *state;
    hold_with_a_replica(t);
    t->puppets[2].silent = t->puppets[3].silent = true;
    t->puppets[5].info = INFO_ALONE;
    theatre_pass_ms(t, 10000);
    for (int second = 10; second < 29; second += 2) {
        theatre_pass_ms(t, 250);
        theatre_answer(t, 5, "renew *", "*0\r\n");
        theatre_pass_ms(t, 1750);
        theatre_answer(t, 5, "WAIT 1 *", ":0\r\n");
    }
    assert_int_equal(t->losses, 1);
}

static void a_dead_replica_is_given_up_once_the_majority_confirms_the_primary(void **state)
{
    struct theatre *t = *state;
    hold_with_a_replica(t);
    t->puppets[5].info = INFO_ALONE;
    theatre_pass_ms(t, 10000);
    for (int tries = 0; tries < 2; tries++) {
        theatre_answer(t, 5, "renew *", "*0\r\n");
        theatre_pass_ms(t, 2000);
        theatre_answer(t, 5, "WAIT 1 *", ":0\r\n");
        theatre_pass_ms(t, 10);
    }
    theatre_answer(t, 5, "renew *", "*0\r\n");
    assert_int_equal(theatre_pending(t, 5), 0);
    theatre_pass_ms(t, 20000);
    assert_int_equal(theatre_inspect(t, 1, "orders"), WL_OK);
}

static void a_new_client_in_the_minority_needs_a_replica(void **state)
{
    struct theatre *t = *state;
    all_name(t, NAMES(5));
    t->puppets[2].down = t->puppets[3].down = true;
    theatre_open(t, WL_TOPOLOGY_SENTINEL, 3);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_pass_ms(t, 250);
    theatre_answer(t, 5, "acquire *", ":1\r\n");
    theatre_answer(t, 5, "WAIT 1 *", ":0\r\n");
    theatre_pass_ms(t, 3000);
    assert_int_equal(theatre_result(t, lock), WL_UNAVAILABLE);
}

static void a_demoted_primary_sends_the_client_back_to_the_sentinels(void **state)
{
    struct theatre *t = *state;
    all_name(t, NAMES(5));
    theatre_open(t, WL_TOPOLOGY_SENTINEL, 3);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    all_name(t, NAMES(6));
    t->puppets[5].info = "run_id:one\r\nrole:slave\r\n";
    t->puppets[6].info = INFO_PROMOTED;
    theatre_answer(t, 5, "acquire *", "-READONLY You can't write against a read only replica.\r\n");
    theatre_pass_ms(t, 250);
    theatre_answer(t, 6, "acquire *", ":1\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void an_unknown_master_is_a_clear_error(void **state)
{
    struct theatre *t = *state;
    all_name(t, "*-1\r\n");
    theatre_open(t, WL_TOPOLOGY_SENTINEL, 3);
    struct wl_call *connect = theatre_call(t, (struct wl_call){.kind = WL_CALL_CONNECT});
    assert_int_equal(theatre_result(t, connect), WL_REFUSED);
    assert_contains(connect->cause, "knows no master of that name");
}

static void sentinels_and_servers_each_get_their_own_login(void **state)
{
    struct theatre *t = *state;
    all_name(t, NAMES(5));
    t->settings.sentinel_password = "guide";
    t->servers[0] = (struct wl_server_settings){{"h", 1}, "app", "data", 4};
    theatre_open(t, WL_TOPOLOGY_SENTINEL, 1);
    struct wl_call *connect = theatre_call(t, (struct wl_call){.kind = WL_CALL_CONNECT});
    theatre_answer(t, 1, "AUTH guide", "+OK\r\n");
    theatre_answer(t, 5, "AUTH app data", "+OK\r\n");
    theatre_answer(t, 5, "SELECT 4", "+OK\r\n");
    assert_int_equal(theatre_result(t, connect), WL_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        theatre_test(the_majority_outvotes_a_stale_sentinel),
        theatre_test(a_hold_moves_to_the_successor_of_a_dead_primary),
        theatre_test(a_hold_leaves_a_paused_primary_as_soon_as_the_sentinels_do),
        theatre_test(a_primary_that_only_a_minority_names_never_renews_alone),
        theatre_test(a_dead_replica_is_given_up_once_the_majority_confirms_the_primary),
        theatre_test(a_new_client_in_the_minority_needs_a_replica),
        theatre_test(a_demoted_primary_sends_the_client_back_to_the_sentinels),
        theatre_test(an_unknown_master_is_a_clear_error),
        theatre_test(sentinels_and_servers_each_get_their_own_login),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
