/* What only shows with very many seeds, or very many events in one. */
#include <sys/resource.h>

#include "tests/support/run.h"

#define BUSY "clients: [{count: 50, locks: 50, work: 5ms..50ms}]\n"

static long largest_process_kb(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

/* It comes first, because the kernel only tells the largest process so far. */
static void memory_does_not_grow_with_the_seeds(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", "duration: 1s\nclients: [{rounds: 1, work: 10ms}]\n");
    assert_locksim(box, 0, "run s.yaml --seeds 2000 --keep failing --no-report");
    long few_kb = largest_process_kb();
    assert_locksim(box, 0, "run s.yaml --seeds 40000 --keep failing --no-report");
    assert_in_range(largest_process_kb(), few_kb, few_kb + 2000);
}

static void a_passing_seed_too_long_to_hold_back_is_dropped_again(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", "duration: 150s\n" BUSY);
    assert_locksim(box, 0, "run s.yaml --keep failing --no-report --out out");
    assert_true(sandbox_number(box, "out", "PRAGMA freelist_count") > 1000);
    assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM events"), 0);
    assert_locksim(box, 0, "check out");
}

static void a_seed_that_would_take_days_is_refused_early(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", "duration: 10000h\n" BUSY);
    assert_locksim(box, 2, "run s.yaml --out out");
    assert_contains(box->err, "2,000,000 events in the first");
    assert_contains(box->err, "--max-events");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(memory_does_not_grow_with_the_seeds),
        sandbox_test(a_passing_seed_too_long_to_hold_back_is_dropped_again),
        sandbox_test(a_seed_that_would_take_days_is_refused_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
