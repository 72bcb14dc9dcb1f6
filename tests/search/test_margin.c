/* The search for an edge, against known shapes and then against the real lock. */
#include <jansson.h>

#include "sim/base/rng.h"
#include "sim/search/margin.h"
#include "tests/support/run.h"

enum { SIZE = 1000 };

struct shape {
    bool fails[SIZE + 1];
    bool asked[SIZE + 1];
};

static bool passes(void *context, int64_t value, GError **error)
{
    (void)error;
    struct shape *shape = context;
    assert_in_range(value, 0, SIZE);
    assert_false(shape->asked[value]);
    shape->asked[value] = true;
    return !shape->fails[value];
}

static void fail_between(struct shape *shape, int low, int high)
{
    for (int value = low; value <= MIN(high, SIZE); value++) {
        shape->fails[value] = true;
    }
}

static struct margin search(struct shape *shape)
{
    struct margin margin;
    assert_true(margin_find(&(struct margin_search){{0, SIZE}, 12, passes, shape}, &margin, NULL));
    return margin;
}

static void a_single_edge_is_found_exactly_wherever_it_lies(void **state)
{
    (void)state;
    for (int edge = 0; edge < SIZE; edge++) {
        struct shape above = {0};
        fail_between(&above, edge + 1, SIZE);
        struct margin margin = search(&above);
        assert_true(margin.safe_up_to == edge && margin.safe_from == NO_VALUE);

        struct shape below = {0};
        fail_between(&below, 0, edge);
        margin = search(&below);
        assert_true(margin.safe_from == edge + 1 && margin.safe_up_to == NO_VALUE);
    }
}

static void failures_that_halving_would_leap_over_are_the_edge(void **state)
{
    (void)state;
    struct shape shape = {0};
    fail_between(&shape, 100, 190);
    fail_between(&shape, 900, SIZE);
    assert_int_equal(search(&shape).safe_up_to, 99);
}

static void a_passing_stretch_in_the_middle_has_two_edges(void **state)
{
    (void)state;
    struct shape shape = {0};
    fail_between(&shape, 0, 300);
    fail_between(&shape, 600, SIZE);
    struct margin margin = search(&shape);
    assert_true(margin.safe_from == 301 && margin.safe_up_to == 599);
}

static void no_failure_that_was_seen_is_called_safe(void **state)
{
    (void)state;
    struct rng rng = {1};
    for (int trial = 0; trial < 3000; trial++) {
        struct shape shape = {0};
        for (int stretches = rng_below(&rng, 8); stretches > 0; stretches--) {
            int low = rng_below(&rng, SIZE + 100) - 100;
            fail_between(&shape, MAX(low, 0), low + rng_below(&rng, 200));
        }
        struct margin margin = search(&shape);
        bool up = margin.safe_up_to != NO_VALUE;
        bool from = margin.safe_from != NO_VALUE;
        assert_true(!up || shape.fails[margin.safe_up_to + 1]);
        assert_true(!from || shape.fails[margin.safe_from - 1]);
        for (int value = 0; value <= SIZE; value++) {
            bool low_side = up && value <= margin.safe_up_to;
            bool high_side = from && value >= margin.safe_from;
            bool window = up && from && margin.safe_from <= margin.safe_up_to;
            bool promised = window ? low_side && high_side : low_side || high_side;
            promised |= !up && !from && margin.any_passed;
            assert_false(promised && shape.asked[value] && shape.fails[value]);
        }
    }
}

/* The worst moment for a pause is just before a renewal, when the least lease is left. */
static const char worst_pause[] =
    "duration: 2m\n"
    "seeds: 3\n"
    "clients: [{name: app, work: 45s}]\n"
    "faults: [{do: pause, target: holder, when: before renew, for: 8s}]\n"
    "expect: {limits: {lost-holds: 0}}\n";

static json_int_t answer(const struct sandbox *box, const char *name)
{
    json_auto_t *json = json_loads(box->out, 0, NULL);
    assert_true(json_is_integer(json_object_get(json, name)));
    return json_integer_value(json_object_get(json, name));
}

static void the_default_lease_survives_a_pause_of_just_under_twenty_seconds(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "pause.yaml", worst_pause);
    assert_locksim(box, 0, "margin pause.yaml --vary faults.0.for=1s..60s --json");
    int edge_ms = (int)answer(box, "safe_up_to_ms");
    assert_in_range(edge_ms, 19500, 19999);
    assert_locksim(box, 0, "run pause.yaml --no-report --set faults.0.for=%dms", edge_ms);
    assert_locksim(box, 1, "run pause.yaml --no-report --set faults.0.for=%dms", edge_ms + 1);
}

/* Two thirds of the lease, less the drift allowance, must cover the pause. */
static void the_shortest_lease_for_eight_second_pauses_is_just_over_twelve(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "pause.yaml", worst_pause);
    assert_locksim(box, 0, "margin pause.yaml --vary lock.lease=3s..60s --json");
    assert_in_range(answer(box, "safe_from_ms"), 12001, 12500);

    /* Leases that a fixed `renew-every` rules out are not safe either. */
    assert_locksim(box, 0,
                   "margin pause.yaml --set lock.renew-every=10s --vary lock.lease=1s..60s");
    assert_contains(box->out, "lock.lease is safe from 18.");
}

static void without_an_edge_none_is_claimed(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "pause.yaml", worst_pause);
    assert_locksim(box, 3, "margin pause.yaml --vary faults.0.for=1s..2s --json");
    assert_null(strstr(box->out, "safe_"));
    assert_locksim(box, 1, "margin pause.yaml --vary faults.0.for=25s..30s");
    assert_contains(box->out, "no value tried passes");
    assert_locksim(box, 2, "margin pause.yaml --vary lock.leese=1s..2s");
    assert_contains(box->err, "did you mean 'lease'?");
    assert_locksim(box, 2, "margin pause.yaml --vary lock.lease=1..60");
    assert_contains(box->err, "has no unit");
    assert_locksim(box, 2, "margin pause.yaml --vary lock.lease=1s,2s");
}

static void a_count_can_be_searched_too(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "queue.yaml",
                  "clients: [{work: 1s, rounds: 1}]\nexpect: {limits: {wait-max: 4500ms}}");
    assert_locksim(box, 0, "margin queue.yaml --vary clients.0.count=1..20 --json");
    assert_int_equal(answer(box, "safe_up_to"), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_single_edge_is_found_exactly_wherever_it_lies),
        cmocka_unit_test(failures_that_halving_would_leap_over_are_the_edge),
        cmocka_unit_test(a_passing_stretch_in_the_middle_has_two_edges),
        cmocka_unit_test(no_failure_that_was_seen_is_called_safe),
        sandbox_test(the_default_lease_survives_a_pause_of_just_under_twenty_seconds),
        sandbox_test(the_shortest_lease_for_eight_second_pauses_is_just_over_twelve),
        sandbox_test(without_an_edge_none_is_claimed),
        sandbox_test(a_count_can_be_searched_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
