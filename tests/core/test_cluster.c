/* A cluster whose node 1 serves the lower half of the slots and node 2 the upper. Node 3 is a
 * replica. "foo" is in slot 12182 and "bar" in 5061. */
#include "lib/core/cluster.h"
#include "lib/core/scripts.h"
#include "tests/support/puppets.h"

#define AT(port) "*2\r\n$1\r\nh\r\n:" #port "\r\n"
#define MAP(primary, replica)                                                                      \
    "*2\r\n*3\r\n:0\r\n:8191\r\n" AT(1) "*4\r\n:8192\r\n:16383\r\n" AT(primary) AT(replica)
#define FOO_CHANNEL "$28\r\nredisson_lock__channel:{foo}\r\n"

static void all_show(struct theatre *t, const char *map)
{
    for (int port = 1; port <= 3; port++) {
        t->puppets[port].guide = map;
    }
}

static void open_cluster(struct theatre *t)
{
    all_show(t, MAP(2, 3));
    theatre_open(t, WL_TOPOLOGY_CLUSTER, 1);
}

/* The values are those of CLUSTER KEYSLOT. */
static void slots_are_those_of_redis(void **state)
{
    struct theatre *t = *state;
    open_cluster(t);
    assert_int_equal(wl_cluster_slot(wl_text_of("123456789")), 12739);
    assert_int_equal(wl_cluster_slot(wl_text_of("foo")), 12182);
    assert_int_equal(wl_cluster_slot(wl_text_of("a{foo}{bar}")), 12182);
    assert_int_equal(wl_cluster_slot(wl_text_of("foo{}{bar}")), 8363);
    assert_int_equal(wl_cluster_slot(wl_text_of("foo{{bar}}")), 4015);
    for (int slot = 0; slot < 16384; slot++) {
        struct wl_digits digits;
        assert_int_equal(wl_cluster_slot(wl_text_of_number(&digits, wl_cluster_tag(t->core, slot))),
                         slot);
    }
}

static void every_name_has_its_channel_in_its_own_slot(void **state)
{
    struct theatre *t = *state;
    static const char *const names[] = {"a",  "{a}",  "x{a}y", "a{b", "a}b",
                                        "{}", "}{a}", "{}{a}", ""};
    open_cluster(t);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct wl_lock *lock = wl_lock_get(t->core, wl_text_of(names[i]));
        struct wl_channel_name name;
        wl_channel_name(t->core, lock, &name);
        g_autoptr(GString) channel = g_string_new(NULL);
        for (size_t part = 0; part < name.count; part++) {
            g_string_append_len(channel, name.parts[part].bytes, (gssize)name.parts[part].size);
        }
        assert_int_equal(wl_cluster_slot(wl_text_of(channel->str)), lock->slot);
        wl_lock_put(t->core, lock);
    }
}

static void renewals_are_batched_by_slot(void **state)
{
    struct theatre *t = *state;
    open_cluster(t);
    theatre_hold(t, 2, 1, "{foo}a");
    theatre_hold(t, 1, 1, "bar");
    theatre_hold(t, 2, 1, "a");
    theatre_hold(t, 2, 1, "{foo}b");
    theatre_pass_ms(t, 10000);
    theatre_answer(t, 1, "renew 1 bar *", "*0\r\n");
    theatre_answer(t, 2, "renew 2 {foo}a {foo}b *", "*0\r\n");
    theatre_answer(t, 2, "renew 1 a *", "*0\r\n");
}

static void moved_is_followed_and_remembered(void **state)
{
    struct theatre *t = *state;
    open_cluster(t);
    struct wl_call *lock = theatre_lock(t, 1, "foo", 0);
    theatre_answer(t, 2, "acquire 3 foo watchlock__token{*} watchlock__void:{*}*",
                   "-MOVED 12182 h:1\r\n");
    theatre_answer(t, 1, "acquire *", ":1\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
    theatre_unlock(t, 1, "foo");
    theatre_answer(t, 1, "release 1 foo * spublish redisson_lock__channel:{foo}", ":1\r\n");
}

static void a_hold_survives_a_slot_that_is_half_moved(void **state)
{
    struct theatre *t = *state;
    open_cluster(t);
    theatre_hold(t, 2, 1, "{foo}a");
    theatre_hold(t, 2, 1, "{foo}b");
    theatre_pass_ms(t, 10000);
    theatre_answer(t, 2, "renew 2 *",
                   "-TRYAGAIN Multiple keys request during rehashing of slot\r\n");
    theatre_answer(t, 2, "renew 1 {foo}a *", "*0\r\n");
    theatre_answer(t, 2, "renew 1 {foo}b *", "-ASK 12182 :1\r\n");
    theatre_answer(t, 1, "ASKING", "+OK\r\n");
    theatre_answer(t, 1, "renew 1 {foo}b *", "*0\r\n");

    /* ASK is for one command only. */
    struct wl_call *unlock = theatre_unlock(t, 1, "{foo}b");
    theatre_answer(t, 2, "release *", "-ASK 12182 h:1\r\n");
    theatre_answer(t, 1, "ASKING", "+OK\r\n");
    theatre_answer(t, 1, "release *", ":1\r\n");
    assert_int_equal(theatre_result(t, unlock), WL_OK);
}

static void a_hold_leaves_a_paused_primary_as_soon_as_the_cluster_does(void **state)
{
    struct theatre *t = *state;
    open_cluster(t);
    theatre_hold(t, 2, 1, "foo");
    t->puppets[2].silent = true;
    theatre_pass_ms(t, 29000);
    all_show(t, MAP(3, 2));
    theatre_pass_ms(t, 250);
    theatre_answer(t, 3, "renew 1 foo *", "*0\r\n");
    theatre_pass_ms(t, 1000);
    assert_int_equal(t->losses, 0);
}

static void a_deposed_primary_does_not_win_its_slots_back(void **state)
{
    struct theatre *t = *state;
    t->puppets[2].info = INFO_REPLICATED;
    open_cluster(t);
    struct wl_call *lock = theatre_lock(t, 1, "foo", 60000);
    theatre_answer(t, 2, "acquire *", ":1\r\n");
    theatre_pass_ms(t, 2000);
    t->puppets[1].guide = t->puppets[3].guide = MAP(3, 2);
    theatre_answer(t, 2, "WAIT 1 *", ":0\r\n");
    theatre_pass_ms(t, 1000);
    theatre_answer(t, 3, "release 2 foo *:1 *", ":0\r\n");
    theatre_answer(t, 3, "release 2 foo *:2 *", ":0\r\n");
    theatre_answer(t, 3, "acquire *", ":2\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void a_waiter_follows_its_slot(void **state)
{
    struct theatre *t = *state;
    open_cluster(t);
    struct wl_call *lock = theatre_lock(t, 1, "foo", 60000);
    theatre_answer(t, 2, "acquire *", ":-30002\r\n");
    theatre_answer(t, 2, "SSUBSCRIBE redisson_lock__channel:{foo}",
                   "*3\r\n$10\r\nssubscribe\r\n" FOO_CHANNEL ":1\r\n");
    theatre_answer(t, 2, "acquire *", ":-30002\r\n");

    theatre_push(t, 2, "*3\r\n$12\r\nsunsubscribe\r\n" FOO_CHANNEL ":0\r\n");
    theatre_answer(t, 2, "acquire *", "-MOVED 12182 h:1\r\n");
    theatre_answer(t, 1, "acquire *", ":-30002\r\n");
    theatre_answer(t, 1, "SSUBSCRIBE *", "*3\r\n$10\r\nssubscribe\r\n" FOO_CHANNEL ":1\r\n");
    theatre_answer(t, 1, "acquire *", ":-30002\r\n");
    theatre_push(t, 1, "*3\r\n$8\r\nsmessage\r\n" FOO_CHANNEL "$1\r\n0\r\n");
    theatre_answer(t, 1, "acquire *", ":5\r\n");
    assert_int_equal(theatre_result(t, lock), WL_OK);
}

static void redis_6_has_no_sharded_channels(void **state)
{
    struct theatre *t = *state;
    t->puppets[2].info = "redis_version:6.2.6\r\n" INFO_ALONE;
    open_cluster(t);
    theatre_hold(t, 2, 1, "foo");
    theatre_unlock(t, 1, "foo");
    theatre_answer(t, 2, "release 1 foo * publish *", ":1\r\n");
}

static void a_plain_address_refuses_a_cluster_node(void **state)
{
    struct theatre *t = *state;
    t->puppets[1].info = INFO_ALONE "cluster_enabled:1\r\n";
    theatre_open(t, WL_TOPOLOGY_PRIMARY, 1);
    struct wl_call *connect = theatre_call(t, (struct wl_call){.kind = WL_CALL_CONNECT});
    assert_int_equal(theatre_result(t, connect), WL_REFUSED);
    assert_contains(connect->cause, "redis+cluster://");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        theatre_test(slots_are_those_of_redis),
        theatre_test(every_name_has_its_channel_in_its_own_slot),
        theatre_test(renewals_are_batched_by_slot),
        theatre_test(moved_is_followed_and_remembered),
        theatre_test(a_hold_survives_a_slot_that_is_half_moved),
        theatre_test(a_hold_leaves_a_paused_primary_as_soon_as_the_cluster_does),
        theatre_test(a_deposed_primary_does_not_win_its_slots_back),
        theatre_test(a_waiter_follows_its_slot),
        theatre_test(redis_6_has_no_sharded_channels),
        theatre_test(a_plain_address_refuses_a_cluster_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
