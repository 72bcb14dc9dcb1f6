/* The example programs, run as their comments describe. */
#include "tests/support/fleet.h"
#include "tests/support/run.h"

static struct fleet *fleet;
static struct node *redis;

static int start_server(void **state)
{
    (void)state;
    fleet = fleet_new();
    redis = fleet_single(fleet);
    return 0;
}

static int stop_server(void **state)
{
    (void)state;
    fleet_free(fleet);
    return 0;
}

static void hold_prints_its_token_and_nothing_else(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0, "hold %s orders 0.05", fleet->url);
    assert_true(g_regex_match_simple("^[0-9]+\n$", box->out, 0, 0));
    assert_string_equal(box->err, "");
    assert_int_equal(ask_number(redis, "EXISTS orders"), 0);
}

static void hold_waits_for_a_holder_that_was_killed(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0,
                 "hold %s killed 600 500 >first & until [ -s first ]; do sleep 0.01; done; "
                 "kill -9 $!; [ $(hold %s killed 0) -gt $(cat first) ]",
                 fleet->url, fleet->url);
}

static void hold_fails_as_soon_as_its_lock_is_lost(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 1,
                 "hold %s lost 600 900 >token & until [ -s token ]; do sleep 0.01; done; "
                 "redis-cli -p %d DEL lost; wait $!",
                 fleet->url, redis->port);
    assert_contains(box->err, "hold: lost 'lost': ");
}

static void hold_explains_bad_usage(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 2, "hold %s orders soon", fleet->url);
    assert_contains(box->err, "usage: hold URL NAME SECONDS [LEASE_MS]");
    assert_shell(box, 2, "hold cache orders 1");
    assert_contains(box->err, "redis://");
}

static void the_store_refuses_a_writer_that_was_paused_past_its_lease(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 1,
                 "fenced-write %s fenced counter 1500 300 >slow & "
                 "until [ -s slow ]; do sleep 0.01; done; kill -STOP $!; "
                 "fenced-write %s fenced counter; kill -CONT $!; wait $!",
                 fleet->url, fleet->url);
    assert_contains(box->out, "wrote 1\n");
    assert_contains(box->err, "the store refused token");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(hold_prints_its_token_and_nothing_else),
        sandbox_test(hold_waits_for_a_holder_that_was_killed),
        sandbox_test(hold_fails_as_soon_as_its_lock_is_lost),
        sandbox_test(hold_explains_bad_usage),
        sandbox_test(the_store_refuses_a_writer_that_was_paused_past_its_lease),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
