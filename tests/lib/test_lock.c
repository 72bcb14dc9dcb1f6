/* The lock as a user meets it, on a healthy server. This covers the behaviours of Redisson's
 * RedissonLockTest, RedissonLockExpirationRenewalTest and RedissonFencedLockTest; a comment names
 * the test that each one answers. Those about Cluster are in tests/slow/test_lib_cluster.c. */
#include <signal.h>

#include "tests/support/rig.h"

static int64_t time_left_ms(struct wl_client *client, const char *name)
{
    struct wl_lock_state state;
    assert_ok(wl_inspect(client, name, &state, &last_error));
    return state.time_left_ms;
}

static enum wl_code lock_for(struct wl_client *client, const char *name, int64_t lease_ms)
{
    struct wl_lock_options options = {.wait_ms = WL_FOREVER, .fixed_lease_ms = lease_ms};
    return wl_lock(client, name, &options, NULL, &last_error);
}

/* LockUnlock, IsLocked, IsHeldByCurrentThread */
static void a_lock_is_held_from_lock_to_unlock(void **state)
{
    struct wl_client *client = rig_client(*state, 0);
    for (int cycle = 0; cycle < 2; cycle++) {
        assert_false(is_locked(client, "orders"));
        assert_false(wl_is_held(client, "orders", NULL));

        struct wl_hold hold;
        assert_ok(wl_lock(client, "orders", NULL, &hold, NULL));
        assert_true(is_locked(client, "orders"));
        assert_true(wl_is_held(client, "orders", NULL));
        assert_string_equal(hold.name, "orders");
        assert_in_range(hold.valid_until_ms, wl_now_ms(), wl_now_ms() + 29700);
        assert_ok(unlock(client, "orders"));
    }
    assert_false(is_locked(client, "orders"));
}

/* Reentrancy, GetHoldCount */
static void a_lock_entered_twice_needs_two_unlocks(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, 0);
    assert_int_equal(wl_hold_count(client, "orders"), 0);
    uint64_t token = must_lock(client, "orders");
    assert_int_equal(must_lock(client, "orders"), token);
    assert_int_equal(wl_hold_count(client, "orders"), 2);

    assert_ok(unlock(client, "orders"));
    assert_int_equal(wl_hold_count(client, "orders"), 1);
    assert_code(actor_result(actor_lock(rig, client, "orders", 0)), WL_BUSY);

    assert_ok(unlock(client, "orders"));
    assert_int_equal(wl_hold_count(client, "orders"), 0);
    assert_ok(actor_result(actor_lock(rig, client, "orders", 0)));
}

/* IsLockedOtherThread, IsHeldByCurrentThreadOtherThread, UnlockFail */
static void another_threads_lock_is_locked_but_not_ours(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, 0);
    struct actor *holder = actor_lock(rig, client, "orders", 0);
    assert_ok(actor_result(holder));

    assert_true(is_locked(client, "orders"));
    assert_false(wl_is_held(client, "orders", NULL));
    assert_int_equal(wl_hold_count(client, "orders"), 0);
    assert_code(wl_extend(client, "orders", NULL, &last_error), WL_NOT_HELD);
    assert_code(unlock(client, "orders"), WL_NOT_HELD);
    assert_contains(last_error.message, "cannot unlock 'orders': ");

    assert_ok(actor_unlock(holder));
    assert_false(is_locked(client, "orders"));
}

/* ForceUnlock */
static void forcing_a_lock_open_wakes_a_waiter_and_tells_the_holder(void **state)
{
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, .lease_ms = 600000, .renew_every_ms = 20);
    struct wl_client *admin = rig_client(rig, 0);
    uint64_t token = must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, admin, "orders", WL_FOREVER);
    await_waiters(rig->redis, "orders", 1);

    bool was_locked = false;
    assert_ok(wl_force_unlock(admin, "orders", &was_locked, &last_error));
    assert_true(was_locked);
    assert_ok(actor_result(waiter));
    await(rig->losses == 1);
    assert_string_equal(rig->first_loss.name, "orders");
    assert_int_equal(rig->first_loss.token, token);

    assert_code(unlock(holder, "orders"), WL_LOST);
    assert_ok(actor_unlock(waiter));
    assert_ok(wl_force_unlock(admin, "orders", &was_locked, &last_error));
    assert_false(was_locked);
}

/* Expire */
static void a_fixed_lease_runs_out_and_passes_to_a_waiter(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .renew_every_ms = 20);
    int64_t start_ms = wl_now_ms();
    assert_ok(lock_for(client, "orders", 400));

    struct actor *waiter = actor_lock(rig, rig_client(rig, 0), "orders", WL_FOREVER);
    assert_ok(actor_result(waiter));
    assert_true(wl_now_ms() - start_ms >= 400);
    assert_false(wl_is_held(client, "orders", NULL));
    assert_code(unlock(client, "orders"), WL_LOST);
    assert_ok(actor_unlock(waiter));
}

/* RemainTimeToLive, RemainTimeToLive2 */
static void the_time_left_shows_the_lease_in_use(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = 900000);
    assert_ok(lock_for(client, "orders", 100000));
    assert_ok(lock_for(client, "orders", 100000));
    assert_ok(unlock(client, "orders"));
    assert_in_range(time_left_ms(client, "orders"), 40000, 100000);
    assert_ok(unlock(client, "orders"));
    assert_int_equal(time_left_ms(client, "orders"), 0);

    must_lock(client, "orders");
    assert_in_range(time_left_ms(client, "orders"), 840000, 900000);
    ask(rig->redis, "PERSIST orders");
    assert_int_equal(time_left_ms(client, "orders"), WL_FOREVER);
}

/* TryLockWait */
static void a_wait_lasts_until_its_deadline(void **state)
{
    struct rig *rig = *state;
    must_lock(rig_client(rig, 0), "orders");
    struct wl_client *client = rig_client(rig, 0);
    int64_t start_ms = wl_now_ms();
    assert_code(try_lock(client, "orders", 200), WL_BUSY);
    assert_true(wl_now_ms() - start_ms >= 200);
    assert_contains(last_error.message, "cannot lock 'orders': ");
}

static void ignore_signal(int number)
{
    (void)number;
}

/* LockUninterruptibly */
static void neither_signals_nor_pthread_cancel_end_a_wait(void **state)
{
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, 0);
    struct wl_client *client = rig_client(rig, 0);
    must_lock(holder, "orders");
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    struct actor *waiter = actor_lock(rig, client, "orders", WL_FOREVER);
    await_waiters(rig->redis, "orders", 1);

    for (int i = 0; i < 10; i++) {
        pthread_kill(waiter->thread, SIGUSR1);
        g_usleep(2 * MILLISECOND);
    }
    pthread_cancel(waiter->thread);
    assert_false(waiter->answered);
    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_result(waiter));

    /* The cancellation takes effect afterwards, and the thread's end frees the lock. */
    await(!is_locked(holder, "orders"));
}

/* LockIsNotRenewedAfterInterruptedTryLock */
static void a_cancelled_wait_leaves_nothing_behind(void **state)
{
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, 0);
    struct wl_client *client = rig_client(rig, 0);
    must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, client, "orders", WL_FOREVER);
    await_waiters(rig->redis, "orders", 1);

    wl_cancel(client, &waiter->canceller);
    assert_code(actor_result(waiter), WL_CANCELLED);
    assert_ok(unlock(holder, "orders"));
    await_waiters(rig->redis, "orders", 0);
    assert_false(is_locked(client, "orders"));

    /* A cancel that comes before the wait isn't missed. */
    struct wl_lock_options options = {.wait_ms = WL_FOREVER, .canceller = &waiter->canceller};
    assert_code(wl_lock(client, "orders", &options, NULL, &last_error), WL_CANCELLED);
}

/* RedisFailed */
static void locking_on_a_stopped_server_fails_and_says_why(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .timeout_ms = 1000);
    node_kill(rig->redis);
    assert_code(try_lock(client, "orders", 0), WL_UNAVAILABLE);
    assert_contains(last_error.message, fleet_text(rig->fleet, "127.0.0.1:%d", rig->redis->port));
    assert_contains(last_error.message, "Connection refused");
}

/* SinglePubSub, SubscriptionsPerConnection */
static void all_waits_share_one_subscriber_and_leave_no_channel(void **state)
{
    enum { LOCKS = 50 };
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, .lease_ms = 600000);
    struct wl_client *client = rig_client(rig, 0);
    struct actor *waiters[LOCKS];
    for (int i = 0; i < LOCKS; i++) {
        const char *name = fleet_text(rig->fleet, "order-%d", i);
        must_lock(holder, name);
        assert_code(try_lock(client, name, 1), WL_BUSY);
        waiters[i] = actor_lock(rig, client, name, WL_FOREVER);
    }
    await(node_statistic(rig->redis, "pubsub_channels:") == LOCKS);
    const char *subscribers = ask(rig->redis, "CLIENT LIST TYPE pubsub");
    assert_ptr_equal(strchr(subscribers, '\n'), strrchr(subscribers, '\n'));

    for (int i = 0; i < LOCKS; i++) {
        assert_ok(unlock(holder, waiters[i]->name));
        assert_ok(actor_unlock(waiters[i]));
    }
    await(node_statistic(rig->redis, "pubsub_channels:") == 0);
}

/* Concurrency_SingleInstance */
static void threads_of_one_client_take_turns(void **state)
{
    contend(*state, "orders", 1, 15, 20);
}

/* Concurrency_MultiInstance */
static void a_hundred_clients_take_turns(void **state)
{
    contend(*state, "orders", 100, 100, 1);
}

/* ConcurrencyLoop_MultiInstance */
static void sixteen_contenders_finish_a_hundred_rounds_each(void **state)
{
    contend(*state, "orders", 8, 16, 100);
}

/* ConcurrencyTryLockUnLock */
static void the_winner_of_a_race_is_renewed(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .renew_every_ms = 20);
    struct actor *racers[16];
    int winners = 0;
    for (int i = 0; i < 16; i++) {
        racers[i] = actor_lock(rig, client, "orders", 0);
    }
    for (int i = 0; i < 16; i++) {
        if (actor_result(racers[i]) == WL_OK) {
            winners++;
        } else {
            assert_code(actor_unlock(racers[i]), WL_NOT_HELD);
        }
    }
    assert_int_equal(winners, 1);
    await_renewals(rig, 3);
}

/* LockAfterTimeout, LockListener */
static void after_a_restart_the_old_hold_is_lost_and_a_new_one_is_renewed(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = 1500, .renew_every_ms = 20);
    must_lock(client, "orders");
    node_restart(rig->redis);
    await(rig->losses == 1);
    assert_false(wl_is_held(client, "orders", NULL));
    assert_int_equal(wl_hold_count(client, "orders"), 1);
    assert_code(try_lock(client, "orders", 0), WL_LOST);
    assert_code(unlock(client, "orders"), WL_LOST);

    must_lock(client, "orders");
    await_renewals(rig, 3);
    assert_ok(unlock(client, "orders"));
    assert_int_equal(rig->losses, 1);
}

/* LockReentrantRenew */
static void a_hold_that_follows_a_nested_one_outlives_its_lease(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = 2000, .renew_every_ms = 100);
    must_lock(client, "orders");
    must_lock(client, "orders");
    assert_ok(unlock(client, "orders"));
    assert_ok(unlock(client, "orders"));

    struct actor *next = actor_lock(rig, client, "orders", WL_FOREVER);
    assert_ok(actor_result(next));
    g_usleep(2200 * MILLISECOND);
    assert_ok(actor_unlock(next));
}

/* TokenIncrease */
static void tokens_grow_however_the_lock_is_taken(void **state)
{
    struct rig *rig = *state;
    struct wl_client *clients[] = {rig_client(rig, 0), rig_client(rig, .renew_every_ms = WL_NEVER)};
    const struct wl_lock_options ways[] = {
        {.wait_ms = 0}, {.wait_ms = 1000}, {.wait_ms = WL_FOREVER}, {.fixed_lease_ms = 60000}};
    uint64_t last_token = 0;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(ways); i++) {
        struct wl_hold hold;
        assert_ok(wl_lock(clients[i % 2], "orders", &ways[i / 2], &hold, &last_error));
        assert_true(hold.token > last_token);
        last_token = hold.token;
        assert_ok(unlock(clients[i % 2], "orders"));
    }
}

static void extending_by_hand_resets_a_fixed_lease(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, 0);
    struct wl_hold before;
    struct wl_hold after;
    assert_ok(lock_for(client, "orders", 600000));
    assert_true(wl_is_held(client, "orders", &before));
    ask(rig->redis, "PEXPIRE orders 100000");
    g_usleep(2 * MILLISECOND);

    assert_ok(wl_extend(client, "orders", &after, &last_error));
    assert_in_range(time_left_ms(client, "orders"), 540000, 600000);
    assert_true(after.valid_until_ms > before.valid_until_ms);
    assert_int_equal(after.token, before.token);

    ask(rig->redis, "DEL orders");
    assert_code(wl_extend(client, "orders", NULL, &last_error), WL_LOST);
    assert_false(is_locked(client, "orders"));
}

static void a_hold_is_lost_at_its_cap_and_renewed_no_more(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = 900, .max_hold_ms = 100);
    must_lock(client, "orders");
    await(rig->losses == 1);
    assert_contains(rig->first_loss.reason, "cap");
    assert_false(wl_is_held(client, "orders", NULL));
    await(!is_locked(client, "orders"));
    assert_code(unlock(client, "orders"), WL_LOST);
}

static void any_text_is_a_name(void **state)
{
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, .lease_ms = 600000);
    struct wl_client *client = rig_client(rig, 0);
    g_autofree char *long_name = g_strnfill(300000, 'n');
    const char *names[] = {"订单 42", "a\r\n*1\r\n", "%s%n", "{tag}x", "}{", "{}", long_name};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        must_lock(holder, names[i]);
        assert_string_equal(ask(rig->redis, "TYPE %s", names[i]), "hash");
        assert_code(try_lock(client, names[i], 0), WL_BUSY);
        assert_true(g_utf8_validate(last_error.message, -1, NULL));

        struct actor *waiter = actor_lock(rig, client, names[i], WL_FOREVER);
        await_waiters(rig->redis, names[i], 1);
        assert_ok(unlock(holder, names[i]));
        assert_ok(actor_unlock(waiter));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(a_lock_is_held_from_lock_to_unlock),
        server_test(a_lock_entered_twice_needs_two_unlocks),
        server_test(another_threads_lock_is_locked_but_not_ours),
        server_test(forcing_a_lock_open_wakes_a_waiter_and_tells_the_holder),
        server_test(a_fixed_lease_runs_out_and_passes_to_a_waiter),
        server_test(the_time_left_shows_the_lease_in_use),
        server_test(a_wait_lasts_until_its_deadline),
        server_test(neither_signals_nor_pthread_cancel_end_a_wait),
        server_test(a_cancelled_wait_leaves_nothing_behind),
        server_test(locking_on_a_stopped_server_fails_and_says_why),
        server_test(all_waits_share_one_subscriber_and_leave_no_channel),
        server_test(threads_of_one_client_take_turns),
        server_test(a_hundred_clients_take_turns),
        server_test(sixteen_contenders_finish_a_hundred_rounds_each),
        server_test(the_winner_of_a_race_is_renewed),
        server_test(after_a_restart_the_old_hold_is_lost_and_a_new_one_is_renewed),
        server_test(a_hold_that_follows_a_nested_one_outlives_its_lease),
        server_test(tokens_grow_however_the_lock_is_taken),
        server_test(extending_by_hand_resets_a_fixed_lease),
        server_test(a_hold_is_lost_at_its_cap_and_renewed_no_more),
        server_test(any_text_is_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
