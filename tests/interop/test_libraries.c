/* Released lock libraries, through their drivers, in real time. */
#include "tests/support/run.h"

#define INCONCLUSIVE 3
#define HAZARDS "scenarios/conformance/"
#define TUTORIALS "scenarios/tutorials/"

/* A busy machine can spoil a fast run, and a library has timers that --speed doesn't shorten. So a
 * run that ends in another status is repeated more slowly, and real time has the last word. */
static void run_driver(struct sandbox *box, const char *driver, int fastest, int status,
                       const char *arguments)
{
    g_autofree char *folder = g_canonicalize_filename(BUILD_FOLDER "/drivers", box->top);
    for (int attempt = 0, speed = fastest; attempt < 3; attempt++, speed = MAX(speed / 3, 1)) {
        if (sandbox_locksim(box,
                            "run %s --set 'lock.driver=[\"%s/%s\"]' --speed %d --jobs 2 --out out "
                            "--force --no-report",
                            arguments, folder, driver, speed) == status ||
            (speed == 1 && box->status != INCONCLUSIVE)) {
            break;
        }
    }
    assert_status_at(box, status, __FILE__, __LINE__);
}

static const char *violated(struct sandbox *box, const char *scenario)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT coalesce(group_concat(property, ' '), 'none') FROM (SELECT DISTINCT property "
        "FROM violations JOIN runs USING (run) WHERE scenario = '%s' ORDER BY 1)",
        scenario);
    return sandbox_query(box, "out", sql);
}

static void an_explicit_lease_turns_redissons_watchdog_off(void **state)
{
    struct sandbox *box = *state;
    run_driver(box, "redisson", 10, 0,
               TUTORIALS "redisson-explicit-lease.yaml " TUTORIALS "redisson-watchdog.yaml");
    assert_string_equal(violated(box, "redisson-explicit-lease"),
                        "overlap silent-loss stale-write");
    assert_string_equal(violated(box, "redisson-watchdog"), "none");
    assert_string_equal(sandbox_summary(box, "out", "scenarios.1.holds"), "2");
}

static void the_spring_tutorials_unlock_deletes_anothers_key(void **state)
{
    struct sandbox *box = *state;
    run_driver(box, "spring-tutorial", 10, 0,
               HAZARDS "release-split.yaml "
                       "--set 'expect={violates: foreign-release, tolerates: silent-loss}'");
    assert_contains(violated(box, "release-split"), "foreign-release");
}

static void redisson_stopped_renewing_after_an_error_until_3_44(void **state)
{
    struct sandbox *box = *state;
    run_driver(box, "redisson-3.43.0", 10, 0,
               "scenarios/drivers/renewal-error.yaml "
               "--set 'expect.violates=[missed-renewal, silent-loss]'");
    assert_string_equal(violated(box, "renewal-error"), "missed-renewal silent-loss");

    /* The fixed release meets the same error, and carries on. */
    run_driver(box, "redisson-3.44.0", 10, 0, "scenarios/drivers/renewal-error.yaml");
    assert_string_equal(violated(box, "renewal-error"), "none");
    assert_shell(box, 0, "grep ERROR out/logs/*-app.log");
}

static void the_lua_redisson_violates_what_the_real_one_does(void **state)
{
    struct sandbox *box = *state;
    g_autofree char *build = g_canonicalize_filename(BUILD_FOLDER, box->top);
    assert_shell(
        box, 0,
        "LOCK=redisson DRIVER='%s/drivers/redisson' AT_ONCE=2 '%s/tests/live/agreement.sh' "
        "locksim " HAZARDS "holder-partition.yaml " HAZARDS "grant-lost.yaml " HAZARDS
        "renewal-reset.yaml " HAZARDS "holder-crash.yaml",
        build, box->top);
    assert_contains(box->out, "4 agrees");
}

static void redisson_keeps_its_lock_through_a_failover(void **state)
{
    struct sandbox *box = *state;
    run_driver(box, "redisson", 1, 0,
               "scenarios/sentinel/primary-killed.yaml scenarios/cluster/primary-killed.yaml "
               "--set 'expect.limits={lost-holds: 0}'");
    assert_int_equal(sandbox_number(box, "out",
                                    "SELECT count(DISTINCT run) FROM events "
                                    "WHERE kind = 'renew' AND node != 'redis-1'"),
                     2);
}

static void the_other_libraries_renew_and_only_some_give_up_in_time(void **state)
{
    static const struct {
        const char *driver;
        const char *key_prefix;
        const char *in_partition;
    } libraries[] = {
        {"spring-registry", "locks:", "overlap, silent-loss"},
        {"redis-py", "", "overlap, silent-loss"},
        {"redis-semaphore", "mutex:", "overlap, silent-loss"},
        {"redsync", "", ""},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        g_autofree char *partition = g_strdup_printf(
            "%sexpect: {violates: [%s], tolerates: stale-write}\n",
            sandbox_read(box, HAZARDS "holder-partition.yaml"), libraries[i].in_partition);
        g_autofree char *arguments =
            g_strdup_printf(HAZARDS "long-work.yaml partition.yaml --set 'lock.key-prefix=\"%s\"'",
                            libraries[i].key_prefix);
        sandbox_write(box, "partition.yaml", partition);
        run_driver(box, libraries[i].driver, 10, 0, arguments);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(an_explicit_lease_turns_redissons_watchdog_off),
        sandbox_test(the_spring_tutorials_unlock_deletes_anothers_key),
        sandbox_test(redisson_stopped_renewing_after_an_error_until_3_44),
        sandbox_test(the_lua_redisson_violates_what_the_real_one_does),
        sandbox_test(redisson_keeps_its_lock_through_a_failover),
        sandbox_test(the_other_libraries_renew_and_only_some_give_up_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
