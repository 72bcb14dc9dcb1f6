/* The library on a real Cluster. The first test answers Redisson's InCluster, and the last its
 * LockFailoverInCluster. */
#include "tests/support/rig.h"

#define LONG_MS 600000

static void any_name_is_locked_renewed_and_handed_over(void **state)
{
    struct rig *rig = *state;
    fleet_cluster(rig->fleet, false, 15000);
    struct wl_client *holder = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 50);
    const char *one_seed =
        fleet_text(rig->fleet, "redis+cluster://127.0.0.1:%d", rig->fleet->nodes[1].port);
    struct wl_client *client = rig_client(rig, .url = one_seed);
    const char *names[] = {"a", "b", "c", "{tag}x", "x{tag}", "{}x", "a{b", "a}b", "}{", "订单"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        must_lock(holder, names[i]);
        ask(fleet_owner(rig->fleet, names[i]), "PEXPIRE %s %d", names[i], LONG_MS / 2);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct node *owner = fleet_owner(rig->fleet, names[i]);
        await(ask_number(owner, "PTTL %s", names[i]) > LONG_MS / 2);
        assert_true(is_locked(client, names[i]));
        struct actor *waiter = actor_lock(rig, client, names[i], WL_FOREVER);
        g_usleep(50 * MILLISECOND);
        assert_ok(unlock(holder, names[i]));
        assert_ok(actor_unlock(waiter));
    }
    assert_int_equal(rig->losses, 0);
    contend(rig, "orders", 3, 6, 30);
}

static void move_key(struct node *from, const struct node *to, const char *key)
{
    assert_string_equal(ask(from, "MIGRATE 127.0.0.1 %d %s 0 60000", to->port, key), "OK");
}

static void a_hold_and_a_wait_follow_a_slot_as_it_moves(void **state)
{
    struct rig *rig = *state;
    struct fleet *fleet = rig->fleet;
    fleet_cluster(fleet, false, 15000);
    struct wl_client *holder = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 50);
    uint64_t token = must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, rig_client(rig, 0), "orders", WL_FOREVER);
    struct node *from = fleet_owner(fleet, "orders");
    struct node *to = &fleet->nodes[from == fleet->nodes ? 1 : 0];
    await_waiters(from, "orders", 1);

    int slot = (int)ask_number(from, "CLUSTER KEYSLOT orders");
    ask(to, "CLUSTER SETSLOT %d IMPORTING %s", slot, ask(from, "CLUSTER MYID"));
    ask(from, "CLUSTER SETSLOT %d MIGRATING %s", slot, ask(to, "CLUSTER MYID"));
    await_renewals(rig, 3);
    move_key(from, to, "orders");
    await_renewals(rig, 3);
    for (const char *key; *(key = ask(from, "CLUSTER GETKEYSINSLOT %d 1", slot)) != '\0';) {
        move_key(from, to, key);
    }
    ask(to, "CLUSTER SETSLOT %d NODE %s", slot, ask(to, "CLUSTER MYID"));
    ask(from, "CLUSTER SETSLOT %d NODE %s", slot, ask(to, "CLUSTER MYID"));
    await_renewals(rig, 3);

    assert_false(waiter->answered);
    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_result(waiter));
    assert_true(waiter->hold.token > token);
    assert_int_equal(rig->losses, 0);
}

static void a_hold_and_a_wait_outlive_their_primary(void **state)
{
    struct rig *rig = *state;
    fleet_cluster(rig->fleet, true, 1500);
    struct wl_client *holder = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 100);
    uint64_t token = must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, rig_client(rig, 0), "orders", WL_FOREVER);
    struct node *primary = fleet_owner(rig->fleet, "orders");
    await_waiters(primary, "orders", 1);

    node_kill(primary);
    await(fleet_owner(rig->fleet, "orders") != NULL);
    await_renewals(rig, 3);
    assert_false(waiter->answered);
    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_unlock(waiter));
    assert_true(waiter->hold.token > token);
    assert_int_equal(rig->losses, 0);
    contend(rig, "orders", 1, 1, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(any_name_is_locked_renewed_and_handed_over),
        rig_test(a_hold_and_a_wait_follow_a_slot_as_it_moves),
        rig_test(a_hold_and_a_wait_outlive_their_primary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
