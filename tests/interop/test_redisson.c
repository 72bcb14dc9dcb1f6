/* Real Redisson and watchlock contend for one name, on one server and on a Cluster. Leases are far
 * longer than any wait here, so a waiter that gets the lock was woken by the other library. */
#include <jansson.h>

#include "tests/support/peer.h"
#include "tests/support/rig.h"

#define LEASE_MS 3600000
#define WAIT_MS 60000

static struct peer redisson;

static void send_request(json_t *request)
{
    json_object_set_new(request, "id", json_integer(1));
    json_dumpf(request, redisson.input, JSON_COMPACT);
    fputc('\n', redisson.input);
    fflush(redisson.input);
    json_decref(request);
}

static bool read_answer(void)
{
    json_auto_t *answer = json_loadf(redisson.output, JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(answer);
    assert_null(json_object_get(answer, "unknown"));
    return json_is_true(json_object_get(answer, "ok"));
}

static void start_redisson(struct fleet *fleet, const char *topology)
{
    redisson = peer_start(BUILD_FOLDER "/drivers/redisson");
    send_request(json_pack("{ss s[s] ss si si si s{}}", "op", "init", "redis",
                           fleet_text(fleet, "127.0.0.1:%d", fleet->nodes[0].port), "topology",
                           topology, "lease_ms", LEASE_MS, "renew_every_ms", LEASE_MS / 3,
                           "timeout_ms", 10000, "options"));
    assert_true(read_answer());
}

static int stop_all(void **state)
{
    peer_finish(&redisson);
    return rig_teardown(state);
}

static void tell_redisson(const char *op, const char *name, int wait_ms)
{
    send_request(json_pack("{ss si ss ss si}", "op", op, "thread", 1, "lock", name, "key", name,
                           "wait_ms", wait_ms));
}

static bool redisson_does(const char *op, const char *name)
{
    tell_redisson(op, name, 0);
    return read_answer();
}

static void redisson_hands_over_to_watchlock(struct rig *rig, struct wl_client *client,
                                             const char *name)
{
    assert_true(redisson_does("acquire", name));
    assert_code(try_lock(client, name, 0), WL_BUSY);
    assert_true(is_locked(client, name));

    struct actor *waiter = actor_lock(rig, client, name, WL_FOREVER);
    await_waiters(fleet_owner(rig->fleet, name), name, 1);
    g_usleep(200 * MILLISECOND); /* for its second attempt, after which only a message wakes it */
    assert_false(waiter->answered);
    assert_true(redisson_does("release", name));
    assert_ok(actor_unlock(waiter));
    await_waiters(fleet_owner(rig->fleet, name), name, 0);
}

static void watchlock_hands_over_to_redisson(struct rig *rig, struct wl_client *client,
                                             const char *name)
{
    must_lock(client, name);
    assert_false(redisson_does("acquire", name));
    assert_false(redisson_does("release", name));

    tell_redisson("acquire", name, WAIT_MS);
    await_waiters(fleet_owner(rig->fleet, name), name, 1);
    g_usleep(200 * MILLISECOND);
    assert_ok(unlock(client, name));
    /* At the end of its wait Redisson gives up without trying again. */
    assert_true(read_answer());
    assert_code(try_lock(client, name, 0), WL_BUSY);
    assert_true(redisson_does("release", name));
}

static void contend_with_redisson(struct rig *rig, const char *topology)
{
    start_redisson(rig->fleet, topology);
    struct wl_client *client = rig_client(rig, .lease_ms = LEASE_MS);
    const char *names[] = {"orders", "{tenant-7}:orders", "订单"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        redisson_hands_over_to_watchlock(rig, client, names[i]);
        watchlock_hands_over_to_redisson(rig, client, names[i]);
    }
}

static void they_exclude_and_wake_each_other_on_one_server(void **state)
{
    struct rig *rig = *state;
    fleet_single(rig->fleet);
    contend_with_redisson(rig, "single");
}

static void they_exclude_and_wake_each_other_on_a_cluster(void **state)
{
    struct rig *rig = *state;
    fleet_cluster(rig->fleet, true, 15000);
    contend_with_redisson(rig, "cluster");
}

int main(void)
{
    g_setenv("JAVA_TOOL_OPTIONS", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(they_exclude_and_wake_each_other_on_one_server, rig_setup,
                                        stop_all),
        cmocka_unit_test_setup_teardown(they_exclude_and_wake_each_other_on_a_cluster, rig_setup,
                                        stop_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
