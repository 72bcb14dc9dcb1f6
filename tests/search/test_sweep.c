/* `locksim sweep`, on a holder that is paused for 8 s at the worst moment and later crashes. */
#include <jansson.h>

#include "tests/support/run.h"

static void write_scenario(struct sandbox *box)
{
    sandbox_write(box, "lease.yaml",
                  "duration: 2m\n"
                  "seeds: 2\n"
                  "clients: [{name: app, count: 2, work: 40s}]\n"
                  "faults:\n"
                  "- {do: pause, target: holder, when: before renew, for: 8s}\n"
                  "- {do: crash, target: holder, at: 30s}\n"
                  "expect: {limits: {lost-holds: 0}}\n");
}

/* The first letter of each cell's verdict. */
static char *verdicts_of(const char *text)
{
    json_auto_t *json = json_loads(text, 0, NULL);
    GString *letters = g_string_new(NULL);
    size_t index = 0;
    json_t *cell = NULL;
    json_array_foreach(json_object_get(json, "cells"), index, cell)
    {
        g_string_append_c(letters, json_string_value(json_object_get(cell, "verdict"))[0]);
    }
    return g_string_free(letters, FALSE);
}

static void the_grid_sets_safety_against_takeover_time(void **state)
{
    struct sandbox *box = *state;
    write_scenario(box);
    assert_locksim(
        box, 0,
        "sweep lease.yaml --vary lock.lease=6s,12s,30s --vary lock.renew-every=2s,6s --out out");
    assert_contains(box->out, "3 of 6 combinations passed");
    assert_contains(box->out, "lowest takeover-max: lock.lease=12s lock.renew-every=2s");
    g_autofree char *verdicts = verdicts_of(sandbox_read(box, "out/sweep.json"));
    assert_string_equal(verdicts, "frpfpp");
    assert_contains(sandbox_read(box, "out/sweep.svg"), "lock.renew-every");
}

static void a_value_may_be_a_list_or_hold_a_comma(void **state)
{
    struct sandbox *box = *state;
    write_scenario(box);
    assert_locksim(box, 0,
                   "sweep lease.yaml --json --no-report --vary 'clients.0.locks=[a, b],[c]' "
                   "--vary 'lock.key-prefix=\"x,y\",`<z>' --vary seeds=1");
    assert_contains(box->out, "\"clients.0.locks\": \"[a, b]\"");
    g_autofree char *verdicts = verdicts_of(box->out);
    assert_int_equal(strlen(verdicts), 4);
    assert_false(sandbox_has(box, "locksim-out/sweep/sweep.svg"));
}

static void a_mistyped_value_stops_the_sweep_before_it_runs(void **state)
{
    struct sandbox *box = *state;
    write_scenario(box);
    assert_locksim(box, 2, "sweep lease.yaml --vary lock.lease=10,30s");
    assert_contains(box->err, "'10' has no unit");
    assert_locksim(box, 2, "sweep lease.yaml --vary lock.lease=9s --vary lock.lease=30s");
    assert_contains(box->err, "given twice");
    assert_locksim(box, 2, "sweep lease.yaml --vary lock.lease=9s,");
    assert_locksim(box, 2, "sweep lease.yaml");
    assert_false(sandbox_has(box, "locksim-out"));
}

static void a_grid_that_tested_nothing_is_inconclusive(void **state)
{
    struct sandbox *box = *state;
    write_scenario(box);
    assert_locksim(box, 3, "sweep lease.yaml --no-report --vary duration=1s,2s");
    assert_contains(box->out, "0 of 2 combinations passed.\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_grid_sets_safety_against_takeover_time),
        sandbox_test(a_value_may_be_a_list_or_hold_a_comma),
        sandbox_test(a_mistyped_value_stops_the_sweep_before_it_runs),
        sandbox_test(a_grid_that_tested_nothing_is_inconclusive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
