/* The library on real replicas, and on a quorum of real servers. */
#include <signal.h>

#include "tests/support/rig.h"

static void a_grant_is_on_the_replica_before_it_is_returned(void **state)
{
    struct rig *rig = *state;
    fleet_replicated(rig->fleet, 1);
    struct node *replica = &rig->fleet->nodes[1];
    struct wl_client *client = rig_client(rig, .timeout_ms = 1000);
    for (int i = 0; i < 20; i++) {
        must_lock(client, "orders");
        assert_int_equal(ask_number(replica, "EXISTS orders"), 1);
        assert_ok(unlock(client, "orders"));
    }

    node_signal(replica, SIGSTOP);
    assert_code(try_lock(client, "orders", 0), WL_UNAVAILABLE);
    assert_contains(last_error.message, "replica");
    await(ask_number(&rig->fleet->nodes[0], "EXISTS orders") == 0);
    assert_ok(try_lock(rig_client(rig, .replica_acks = WL_NO_ACKS), "other", 0));

    node_signal(replica, SIGCONT);
    must_lock(client, "orders");
}

static void a_replica_grants_nothing(void **state)
{
    struct rig *rig = *state;
    fleet_replicated(rig->fleet, 1);
    const char *url = fleet_text(rig->fleet, "redis://127.0.0.1:%d", rig->fleet->nodes[1].port);
    struct wl_client *client =
        rig_client(rig, .url = url, .connect_later = true, .timeout_ms = 500);
    assert_int_not_equal(try_lock(client, "orders", 0), WL_OK);
    assert_contains(last_error.message, "replica");

    ask(&rig->fleet->nodes[1], "REPLICAOF NO ONE");
    must_lock(client, "orders");
}

static void contenders_take_turns_with_replicas(void **state)
{
    struct rig *rig = *state;
    fleet_replicated(rig->fleet, 2);
    contend(rig, "orders", 3, 6, 20);
}

static void contenders_take_turns_on_a_quorum(void **state)
{
    struct rig *rig = *state;
    fleet_quorum(rig->fleet, 3);
    contend(rig, "orders", 3, 6, 20);
}

static void a_quorum_outlives_a_minority_but_not_a_majority(void **state)
{
    struct rig *rig = *state;
    fleet_quorum(rig->fleet, 3);
    struct wl_client *holder = rig_client(rig, .lease_ms = 2000, .renew_every_ms = 20);
    uint64_t token = must_lock(holder, "orders");
    await_renewals(rig, 2);

    node_kill(&rig->fleet->nodes[0]);
    await_renewals(rig, 3);
    struct wl_client *client = rig_client(rig, .lease_ms = 2000);
    assert_true(is_locked(client, "orders"));
    assert_int_not_equal(try_lock(client, "orders", 0), WL_OK);
    assert_ok(unlock(holder, "orders"));
    assert_true(must_lock(client, "orders") > token);

    node_kill(&rig->fleet->nodes[1]);
    await(rig->losses == 1);
    assert_code(try_lock(holder, "other", 0), WL_UNAVAILABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_grant_is_on_the_replica_before_it_is_returned),
        rig_test(a_replica_grants_nothing),
        rig_test(contenders_take_turns_with_replicas),
        rig_test(contenders_take_turns_on_a_quorum),
        rig_test(a_quorum_outlives_a_minority_but_not_a_majority),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
