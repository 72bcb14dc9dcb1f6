/* The core on one server: what its callers see, and what it sends. */
#include "tests/support/puppets.h"

#define REFUSED_FOR_10_S ":-10002\r\n"
#define CHANNEL "$31\r\nredisson_lock__channel:{orders}\r\n"
#define SUBSCRIBED "*3\r\n$9\r\nsubscribe\r\n" CHANNEL ":1\r\n"
#define RELEASED "*3\r\n$7\r\nmessage\r\n" CHANNEL "$1\r\n0\r\n"

static void a_hold_is_valid_from_its_request_less_the_drift(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_pass_ms(t, 500);
    theatre_answer(
        t, 1, "acquire 3 orders watchlock__token watchlock__void:*:1 *:1 30000 1900000003000000",
        ":42\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
    assert_int_equal(lock->hold.token, 42);
    assert_int_equal(lock->hold.valid_until_us, 29700000);
}

static void re_entry_costs_no_round_trip(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    theatre_hold(t, 1, 1, "orders");
    assert_int_equal(theatre_lock(t, 1, "orders", 0)->hold.count, 2);
    assert_int_equal(theatre_unlock(t, 1, "orders")->hold.count, 1);
    assert_int_equal(theatre_unlock(t, 2, "orders")->code, WL_NOT_HELD);
    assert_int_equal(theatre_pending(t, 1), 0);

    struct wl_call *unlock = theatre_unlock(t, 1, "orders");
    theatre_answer(t, 1, "release 1 orders *:1 publish redisson_lock__channel:{orders}", ":1\r\n");
    assert_int_equal(theatre_result(t, unlock), WL_OK);
    assert_int_equal(theatre_inspect(t, 1, "orders"), WL_NOT_HELD);
}

static void a_late_renewal_does_not_revive_a_lost_hold(void **state)
{
    struct theatre *t = *state;
    t->settings.timeout_us = 60000000;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    theatre_hold(t, 1, 1, "orders");
    theatre_pass_ms(t, 29699);
    assert_int_equal(t->losses, 0);
    theatre_pass_ms(t, 1);
    assert_int_equal(t->losses, 1);

    theatre_answer(t, 1, "renew 1 orders 30000 *", "*0\r\n");
    assert_int_equal(theatre_inspect(t, 1, "orders"), WL_LOST);
    assert_int_equal(theatre_lock(t, 1, "orders", 0)->code, WL_LOST);
    assert_int_equal(theatre_unlock(t, 1, "orders")->code, WL_LOST);
    theatre_answer(t, 1, "release 1 orders *", ":1\r\n");
    assert_int_equal(t->losses, 1);
}

static void a_fixed_lease_that_ran_out_can_be_locked_again(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_call(
        t, (struct wl_call){
               .kind = WL_CALL_ACQUIRE, .owner = 1, .name = "orders", .lease_us = 20000000});
    theatre_answer(t, 1, "acquire * 20000 *", ":1\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
    theatre_pass_ms(t, 20000);
    assert_int_equal(theatre_pending(t, 1), 0);
    assert_contains(t->loss, "fixed lease");

    lock = theatre_lock(t, 1, "orders", 0);
    theatre_answer(t, 1, "release *", ":0\r\n");
    theatre_answer(t, 1, "acquire * 30000 *", ":2\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void one_failing_key_does_not_hold_up_its_batch(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    theatre_hold(t, 1, 1, "a");
    theatre_pass_ms(t, 100);
    theatre_hold(t, 1, 1, "b");
    theatre_hold(t, 1, 2, "c");
    theatre_pass_ms(t, 9900);
    theatre_answer(t, 1, "renew 3 a b c 30000 *", "*1\r\n:3\r\n");
    assert_int_equal(theatre_inspect(t, 2, "c"), WL_LOST);

    theatre_pass_ms(t, 10000);
    theatre_answer(t, 1, "renew 2 a b *", "-NOPERM no access to a key\r\n");
    theatre_answer(t, 1, "renew 1 a *", "-NOPERM no access to a key\r\n");
    theatre_answer(t, 1, "renew 1 b *", "*0\r\n");
    theatre_pass_ms(t, 20000);
    assert_int_equal(theatre_inspect(t, 1, "a"), WL_LOST);
    assert_int_equal(theatre_inspect(t, 1, "b"), WL_OK);
}

static void a_thousand_holds_are_renewed_in_ten_commands(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    for (int i = 0; i < 1000; i++) {
        char name[16];
        g_snprintf(name, sizeof name, "lock-%d", i);
        theatre_hold(t, 1, 1, name);
    }
    theatre_pass_ms(t, 10000);
    for (int i = 0; i < 10; i++) {
        theatre_answer(t, 1, "renew 100 *", "*0\r\n");
    }
    assert_int_equal(theatre_pending(t, 1), 0);
}

static void wait_behind_another(struct theatre *t)
{
    theatre_answer(t, 1, "acquire *", REFUSED_FOR_10_S);
    theatre_answer(t, 1, "SUBSCRIBE redisson_lock__channel:{orders}", SUBSCRIBED);
    theatre_answer(t, 1, "acquire *", REFUSED_FOR_10_S);
}

static void only_the_first_waiter_asks_and_only_when_woken(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *first = theatre_lock(t, 1, "orders", 60000);
    struct wl_call *second = theatre_lock(t, 2, "orders", 5000);
    wait_behind_another(t);
    theatre_pass_ms(t, 4999);
    assert_int_equal(theatre_pending(t, 1), 0);
    assert_int_equal(theatre_result(t, second), -1);
    theatre_pass_ms(t, 1);
    assert_int_equal(theatre_result(t, second), WL_BUSY);

    theatre_push(t, 1, RELEASED);
    theatre_answer(t, 1, "acquire *", ":9\r\n");
    assert_int_equal(theatre_result(t, first), WL_OK);
    theatre_pass_ms(t, 100);
    theatre_answer(t, 1, "UNSUBSCRIBE redisson_lock__channel:{orders}",
                   "*3\r\n$11\r\nunsubscribe\r\n" CHANNEL ":0\r\n");
}

static void a_waiter_that_may_not_subscribe_polls(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 60000);
    theatre_answer(t, 1, "acquire *", REFUSED_FOR_10_S);
    theatre_answer(t, 1, "SUBSCRIBE *", "-NOPERM no access to the channel\r\n");
    assert_int_equal(theatre_pending(t, 1), 0);
    theatre_pass_ms(t, 250);
    theatre_answer(t, 1, "acquire *", ":9\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void an_acquire_with_an_unknown_outcome_is_voided(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 0);
    theatre_pass_ms(t, 3000);
    assert_int_equal(theatre_result(t, lock), WL_UNAVAILABLE);
    theatre_answer(t, 1, "release 2 orders watchlock__void:*:1 *:1 publish * 1900000006001",
                   ":0\r\n");
    theatre_pass_ms(t, 60000);
    assert_int_equal(theatre_pending(t, 1), 0);
}

static void a_forced_release_is_never_sent_twice(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    theatre_hold(t, 1, 1, "orders");
    struct wl_call *force = theatre_call(
        t, (struct wl_call){.kind = WL_CALL_FORCE_RELEASE, .owner = 2, .name = "orders"});
    assert_int_equal(theatre_inspect(t, 1, "orders"), WL_LOST);
    theatre_hang_up(t, 1);
    assert_int_equal(theatre_result(t, force), WL_UNAVAILABLE);
    assert_string_equal(force->cause, "h:1: Connection reset");
    assert_int_equal(theatre_pending(t, 1), 0);
}

static void closing_ends_waits_and_releases_holds(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    theatre_hold(t, 1, 1, "invoices");
    struct wl_call *lock = theatre_lock(t, 2, "orders", 60000);
    struct wl_call *close = theatre_call(t, (struct wl_call){.kind = WL_CALL_CLOSE});
    assert_int_equal(theatre_result(t, lock), WL_CLOSED);

    theatre_answer(t, 1, "acquire 3 orders *", ":9\r\n");
    theatre_answer(t, 1, "release 1 invoices *", ":1\r\n");
    assert_int_equal(theatre_result(t, close), -1);
    theatre_answer(t, 1, "release 1 orders *", ":1\r\n");
    assert_int_equal(theatre_result(t, close), WL_OK);
}

static void a_refused_login_sends_nothing_more_and_hides_the_password(void **state)
{
    struct theatre *t = *state;
    t->servers[0].password = "hunter2";
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *lock = theatre_lock(t, 1, "orders", 60000);
    theatre_answer(t, 1, "AUTH hunter2",
                   "-ERR unknown command 'AUTH', with args beginning with: 'hunter2'\r\n");
    assert_int_equal(theatre_result(t, lock), WL_REFUSED);
    assert_string_equal(lock->cause, "h:1: the server refused AUTH");
}

static void a_server_that_is_down_is_retried_for_the_whole_wait(void **state)
{
    struct theatre *t = *state;
    t->puppets[1].down = true;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *connect = theatre_call(t, (struct wl_call){.kind = WL_CALL_CONNECT});
    assert_int_equal(theatre_result(t, connect), WL_UNAVAILABLE);
    struct wl_call *brief = theatre_lock(t, 1, "a", 5000);
    struct wl_call *patient = theatre_lock(t, 2, "b", 60000);
    theatre_pass_ms(t, 10000);
    assert_int_equal(theatre_result(t, brief), WL_UNAVAILABLE);
    assert_string_equal(brief->cause, "h:1: Connection refused");
    assert_in_range(t->wires->len, 40, 100);

    t->puppets[1].down = false;
    theatre_pass_ms(t, 250);
    theatre_answer(t, 1, "acquire 3 b *", ":9\r\n");
    assert_int_equal(theatre_result(t, patient), WL_OK);
}

static void a_restart_from_a_snapshot_counts_as_lost_data(void **state)
{
    struct theatre *t = *state;
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    theatre_call(t, (struct wl_call){.kind = WL_CALL_CONNECT});
    theatre_hang_up(t, 1);
    t->puppets[1].info = "run_id:two\r\nuptime_in_seconds:11\r\nrdb_last_load_keys_loaded:5\r\n"
                         "aof_enabled:0\r\nsecond_repl_offset:100\r\ndb0:keys=5\r\n";
    theatre_pass_ms(t, 15000);
    struct wl_call *brief = theatre_lock(t, 1, "orders", 0);
    assert_int_equal(theatre_result(t, brief), WL_BUSY);
    assert_contains(brief->cause, "lost its data");

    /* It has been up for ten seconds at least, so twenty remain. */
    theatre_lock(t, 1, "orders", 60000);
    theatre_pass_ms(t, 19999);
    assert_int_equal(theatre_pending(t, 1), 0);
    theatre_pass_ms(t, 1);
    assert_int_equal(theatre_pending(t, 1), 1);
}

static void settings_that_cannot_work_are_refused(void **state)
{
    struct theatre *t = *state;
    const struct {
        struct wl_core_settings settings;
        const char *cause;
    } cases[] = {
        {{.lease_us = 999}, "from 1 ms"},
        {{.lease_us = 30000000, .renew_every_us = 29800000, .drift = 0.01}, "more often"},
        {{.lease_us = 30000000, .drift = 1}, "drift"},
        {{.lease_us = 30000000, .timeout_us = -1}, "timeout"},
        {{.lease_us = 30000000}, "cap"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct wl_core_settings settings = cases[i].settings;
        settings.servers = t->servers;
        settings.server_count = 1;
        char cause[WL_CAUSE_SIZE];
        assert_int_equal(wl_core_new(&settings, NULL, NULL, &t->core, cause), WL_INVALID);
        assert_contains(cause, cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        theatre_test(a_hold_is_valid_from_its_request_less_the_drift),
        theatre_test(re_entry_costs_no_round_trip),
        theatre_test(a_late_renewal_does_not_revive_a_lost_hold),
        theatre_test(a_fixed_lease_that_ran_out_can_be_locked_again),
        theatre_test(one_failing_key_does_not_hold_up_its_batch),
        theatre_test(a_thousand_holds_are_renewed_in_ten_commands),
        theatre_test(only_the_first_waiter_asks_and_only_when_woken),
        theatre_test(a_waiter_that_may_not_subscribe_polls),
        theatre_test(an_acquire_with_an_unknown_outcome_is_voided),
        theatre_test(a_forced_release_is_never_sent_twice),
        theatre_test(closing_ends_waits_and_releases_holds),
        theatre_test(a_refused_login_sends_nothing_more_and_hides_the_password),
        theatre_test(a_server_that_is_down_is_retried_for_the_whole_wait),
        theatre_test(a_restart_from_a_snapshot_counts_as_lost_data),
        theatre_test(settings_that_cannot_work_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
