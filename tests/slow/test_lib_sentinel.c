/* The library on real sentinels, which decide their own failover. */
#include <signal.h>

#include "tests/support/rig.h"

#define DOWN_AFTER_MS 1000

static struct node *promoted_replica(struct fleet *fleet)
{
    for (int i = 1; i <= 2; i++) {
        if (g_str_has_prefix(ask(&fleet->nodes[i], "ROLE"), "master")) {
            return &fleet->nodes[i];
        }
    }
    return NULL;
}

static void a_hold_and_a_wait_outlive_the_primary(void **state)
{
    struct rig *rig = *state;
    fleet_sentinel(rig->fleet, DOWN_AFTER_MS);
    contend(rig, "warm", 2, 4, 10);

    /* The first sentinel in the URL is gone too. */
    node_kill(&rig->fleet->nodes[3]);
    struct wl_client *holder = rig_client(rig, .lease_ms = 600000, .renew_every_ms = 100);
    uint64_t token = must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, rig_client(rig, 0), "orders", WL_FOREVER);
    await_waiters(&rig->fleet->nodes[0], "orders", 1);

    node_kill(&rig->fleet->nodes[0]);
    await(promoted_replica(rig->fleet) != NULL);
    await_renewals(rig, 3);
    assert_false(waiter->answered);
    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_result(waiter));
    assert_true(waiter->hold.token > token);
    assert_int_equal(rig->losses, 0);
}

static void a_paused_primary_is_left_behind(void **state)
{
    struct rig *rig = *state;
    fleet_sentinel(rig->fleet, DOWN_AFTER_MS);
    struct wl_client *patient = rig_client(rig, .lease_ms = 600000, .renew_every_ms = 100);
    struct wl_client *hasty = rig_client(rig, .lease_ms = DOWN_AFTER_MS / 2);
    must_lock(patient, "long");
    must_lock(hasty, "short");

    /* The failover takes longer than one lease, and less than the other. */
    node_signal(&rig->fleet->nodes[0], SIGSTOP);
    await(promoted_replica(rig->fleet) != NULL);
    assert_false(wl_is_held(hasty, "short", NULL));
    await_renewals(rig, 3);

    node_signal(&rig->fleet->nodes[0], SIGCONT);
    assert_ok(unlock(patient, "long"));
    assert_int_equal(ask_number(promoted_replica(rig->fleet), "EXISTS long"), 0);
    assert_int_equal(rig->losses, 1);
    assert_string_equal(rig->first_loss.name, "short");

    struct wl_options mistyped = {.url = fleet_text(rig->fleet, "%s-typo", rig->fleet->url)};
    assert_int_not_equal(wl_open(&mistyped, &(struct wl_client *){0}, &last_error), WL_OK);
    assert_contains(last_error.message, "no master of that name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_hold_and_a_wait_outlive_the_primary),
        rig_test(a_paused_primary_is_left_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
