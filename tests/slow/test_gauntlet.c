/* The gauntlet's catch rate: which broken locks it exposes, by the property that their bug breaks,
 * and that it finds nothing in the locks that are right. */
#include <glob.h>

#include "sim/scenario/load.h"
#include "tests/support/run.h"

#define GAUNTLET "scenarios/gauntlet.yaml"

static property_set violated(struct sandbox *box)
{
    property_set found = 0;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        g_autofree char *path = g_strconcat("scenarios.0.violations.", properties[i].name, NULL);
        found |= *sandbox_summary(box, "out", path) != '\0' ? 1U << i : 0;
    }
    return found;
}

/* Goes through the gauntlet's own seeds, only as far as it has to. */
static bool exposes(struct sandbox *box, const char *lock, property_set wanted)
{
    g_autoptr(OwnedScenario) gauntlet = scenario_load(GAUNTLET, NULL, NULL);
    assert_non_null(gauntlet);
    assert_int_not_equal(wanted, 0);
    for (int seed = (int)gauntlet->seeds.low; seed <= gauntlet->seeds.high && wanted != 0; seed++) {
        sandbox_locksim(box,
                        "run " GAUNTLET " --set lock.use=%s --seed %d --out out --force "
                        "--no-report",
                        lock, seed);
        assert_int_not_equal(box->status, 2);
        wanted &= ~violated(box);
    }
    return wanted == 0;
}

static void it_exposes_every_client_side_bug_of_a_single_server(void **state)
{
    glob_t locks;
    assert_int_equal(glob("scenarios/bugs/*/broken.lua", 0, NULL, &locks), 0);
    int tried = 0;
    for (char **lock = locks.gl_pathv; *lock != NULL; lock++) {
        g_autofree char *folder = g_path_get_dirname(*lock);
        g_autofree char *path = g_build_filename(folder, "broken.yaml", NULL);
        g_autoptr(OwnedScenario) bug = scenario_load(path, NULL, NULL);
        assert_non_null(bug);
        if (bug->redis.topology != TOPOLOGY_SINGLE) {
            continue;
        }
        tried++;
        if (!exposes(*state, *lock, bug->expect.violates)) {
            fail_msg("the gauntlet misses %s", bug->name);
        }
    }
    globfree(&locks);
    assert_int_equal(tried, 14);
}

static property_set property_in_heading(const char *flaw)
{
    property_set named = 0;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        g_autofree char *heading = g_strdup_printf("-- %s: ", properties[i].name);
        named |= g_str_has_prefix(flaw, heading) ? 1U << i : 0;
    }
    return named;
}

/* Each flaw is put into a lock that passes, so nothing else can be what the gauntlet finds. */
static void it_exposes_every_flaw_that_is_put_into_a_sound_lock(void **state)
{
    glob_t flaws;
    assert_int_equal(glob("tests/lua/flaws/*.lua", 0, NULL, &flaws), 0);
    assert_int_equal(flaws.gl_pathc, 36);
    for (char **path = flaws.gl_pathv; *path != NULL; path++) {
        g_autofree char *flaw = NULL;
        assert_true(g_file_get_contents(*path, &flaw, NULL, NULL));
        g_autofree char *lock =
            g_strconcat(sandbox_read(*state, "scenarios/locks/fenced.lua"), flaw, NULL);
        sandbox_write(*state, "flawed.lua", lock);
        if (!exposes(*state, "flawed.lua", property_in_heading(flaw))) {
            fail_msg("the gauntlet misses %s", *path);
        }
    }
    globfree(&flaws);
}

static void it_finds_nothing_in_watchlock_or_fenced_and_tolerates_nothing(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run " GAUNTLET " --out out --no-report");
    assert_int_equal(violated(box), 0);
    assert_locksim(box, 0, "run " GAUNTLET " --set lock.use=fenced --out out --force --no-report");
    assert_int_equal(violated(box), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(it_exposes_every_client_side_bug_of_a_single_server),
        sandbox_test(it_exposes_every_flaw_that_is_put_into_a_sound_lock),
        sandbox_test(it_finds_nothing_in_watchlock_or_fenced_and_tolerates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
