/* locksim init */
#include "tests/support/run.h"

static void the_starter_passes_and_fails_once_its_deadline_is_deleted(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "init");
    assert_contains(box->out, "locksim run scenario.yaml\n");
    assert_locksim(box, 0, "run scenario.yaml --out first --no-report");

    assert_shell(box, 0, "sed -i /valid_until/d lock.lua");
    assert_locksim(box, 1, "run scenario.yaml --out second --no-report");
    assert_string_not_equal(sandbox_summary(box, "second", "scenarios.0.violations.overlap"), "");
}

static void it_makes_the_folder_and_quotes_its_name(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "init 'my locks/orders'");
    assert_contains(box->out, "locksim run 'my locks/orders/scenario.yaml'\n");
    assert_true(sandbox_has(box, "my locks/orders/lock.lua"));
}

static void it_writes_nothing_if_either_file_exists(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "lock.lua", "-- mine\n");
    assert_locksim(box, 2, "init");
    assert_contains(box->err, "lock.lua: it exists already");
    assert_string_equal(sandbox_read(box, "lock.lua"), "-- mine\n");
    assert_false(sandbox_has(box, "scenario.yaml"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_starter_passes_and_fails_once_its_deadline_is_deleted),
        sandbox_test(it_makes_the_folder_and_quotes_its_name),
        sandbox_test(it_writes_nothing_if_either_file_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
