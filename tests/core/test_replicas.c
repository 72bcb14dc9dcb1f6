/* The core with replicas, and on a quorum: what the scenarios can't show. */
#include "tests/support/puppets.h"

static void a_stalled_wait_holds_up_no_other_lock(void **state)
{
    struct theatre *t = *state;
    t->puppets[1].info = INFO_REPLICATED;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *held = theatre_lock(t, 9, "held", 0);
    theatre_answer(t, 1, "acquire *", ":1\r\n");
    assert_int_equal(theatre_result(t, held), -1);
    theatre_answer(t, 1, "WAIT 1 2000", ":1\r\n");
    assert_int_equal(theatre_result(t, held), WL_OK);

    static const char *const names[] = {"a", "b", "c", "d"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        theatre_lock(t, i + 1, names[i], 0);
        theatre_answer(t, 1, "acquire *", ":2\r\n");
    }
    struct wl_call *unlock = theatre_unlock(t, 9, "held");
    theatre_answer(t, 1, "release 1 held *", ":1\r\n");
    assert_int_equal(theatre_result(t, unlock), WL_OK);
}

static void a_grant_that_replicas_lack_is_undone(void **state)
{
    struct theatre *t = *state;
    t->settings.replica_acks = 2;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_answer(t, 1, "acquire *", ":1\r\n");
    theatre_pass_ms(t, 2000);
    theatre_answer(t, 1, "WAIT 2 *", ":1\r\n");
    theatre_answer(t, 1, "release 2 orders *", ":1\r\n");
    theatre_pass_ms(t, 1000);
    assert_int_equal(theatre_result(t, lock), WL_UNAVAILABLE);
    assert_contains(lock->cause, "1 of 2 replicas acknowledged");
}

static void replicas_are_counted_without_info(void **state)
{
    struct theatre *t = *state;
    t->puppets[1].info = NULL;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_answer(t, 1, "INFO",
                   "-NOPERM this user has no permissions to run the 'info' command\r\n");
    theatre_answer(t, 1, "WAIT 0 1", ":2\r\n");
    theatre_answer(t, 1, "acquire *", ":1\r\n");
    theatre_answer(t, 1, "WAIT 2 *", ":2\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void a_second_connection_to_another_server_counts_for_nothing(void **state)
{
    struct theatre *t = *state;
    t->puppets[1].info = INFO_REPLICATED;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *first = theatre_lock(t, 1, "a", 0);
    theatre_answer(t, 1, "acquire *", ":1\r\n");

    t->puppets[1].info = "run_id:two\r\nuptime_in_seconds:1000\r\n";
    theatre_lock(t, 2, "b", 0);
    theatre_answer(t, 1, "release 2 a *", ":0\r\n");
    theatre_answer(t, 1, "release 2 b *", ":1\r\n");
    assert_int_equal(theatre_result(t, first), -1);
}

static void a_quorum_token_is_the_greatest_and_is_written_back(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_QUORUM, 3);
    theatre_call(t, (struct wl_call){.kind = WL_CALL_CONNECT});
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_answer(t, 1, "acquire *", ":50\r\n");
    theatre_answer(t, 2, "acquire *", ":40\r\n");
    assert_int_equal(theatre_result(t, lock), -1);
    theatre_answer(t, 2, "raise 2 orders watchlock__token * 50", ":1\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
    assert_int_equal(lock->hold.token, 50);

    /* The slow server's token changes nothing, and its key is released with the others. */
    theatre_answer(t, 3, "acquire *", ":60\r\n");
    assert_int_equal(theatre_lock(t, 1, "orders", 0)->hold.token, 50);
    theatre_unlock(t, 1, "orders");
    theatre_unlock(t, 1, "orders");
    theatre_answer(t, 3, "release *", ":1\r\n");
}

static void a_quorum_reports_the_time_that_a_majority_has_left(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_QUORUM, 3);
    struct wl_call *ask = theatre_call(t, (struct wl_call){.kind = WL_CALL_TIME_LEFT, .name = "a"});
    theatre_answer(t, 1, "PTTL a", ":9000\r\n");
    theatre_answer(t, 2, "PTTL a", ":-2\r\n");
    assert_int_equal(theatre_result(t, ask), -1);
    theatre_answer(t, 3, "PTTL a", ":4000\r\n");
    assert_int_equal(theatre_result(t, ask), WL_OK);
    assert_int_equal(ask->time_left_ms, 4000);
}

static void forcing_a_quorum_open_reaches_a_server_that_connects_late(void **state)
{
    struct theatre *t = *state;
    t->puppets[3].silent = true;
    theatre_open(t, WL_TOPOLOGY_QUORUM, 3);
    struct wl_call *force =
        theatre_call(t, (struct wl_call){.kind = WL_CALL_FORCE_RELEASE, .name = "a"});
    theatre_answer(t, 1, "force 1 a *", ":1\r\n");
    theatre_answer(t, 2, "force 1 a *", ":0\r\n");
    t->puppets[3].silent = false;
    theatre_pass_ms(t, 1);
    theatre_answer(t, 3, "force 1 a *", ":1\r\n");
    assert_int_equal(theatre_result(t, force), WL_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        theatre_test(a_stalled_wait_holds_up_no_other_lock),
        theatre_test(a_grant_that_replicas_lack_is_undone),
        theatre_test(replicas_are_counted_without_info),
        theatre_test(a_second_connection_to_another_server_counts_for_nothing),
        theatre_test(a_quorum_token_is_the_greatest_and_is_written_back),
        theatre_test(a_quorum_reports_the_time_that_a_majority_has_left),
        theatre_test(forcing_a_quorum_open_reaches_a_server_that_connects_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
