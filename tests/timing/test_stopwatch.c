/* What each timing measures, on runs that are written out event by event. Times are in ms. */
#include "sim/scenario/load.h"
#include "sim/timing/stopwatch.h"
#include "tests/support/testing.h"

enum { ALICE, BOB, LEASE_MS = 30000 };

struct run {
    struct scenario *scenario;
    struct timings timings;
    struct stopwatch *stopwatch;
    int64_t since_us[2];
    int64_t hold[2];
    int64_t holds;
};

static int start_with(void **state, const char *text)
{
    struct run *run = *state = g_new0(struct run, 1);
    run->scenario = scenario_parse(text, ".", NULL, NULL);
    run->stopwatch = stopwatch_new(run->scenario, &run->timings);
    return 0;
}

static int start(void **state)
{
    return start_with(state, "clients: [{name: alice}, {name: bob}]");
}

static int start_quorum(void **state)
{
    return start_with(state, "{clients: [{name: alice}], redis: {topology: quorum, nodes: 3}}");
}

static int stop(void **state)
{
    g_autofree struct run *run = *state;
    stopwatch_free(run->stopwatch);
    timings_clear(&run->timings);
    scenario_free(run->scenario);
    return 0;
}

static struct event event_by(int64_t t_ms, int client, enum event_kind kind)
{
    struct event event = event_at(t_ms * MILLISECOND, kind);
    event.client = client;
    event.thread = 1;
    event.lock = 0;
    return event;
}

static void on_node(struct run *run, int64_t t_ms, int client, enum event_kind kind, int node)
{
    struct event event = event_by(t_ms, client, kind);
    event.node = node;
    event.detail = kind == EVENT_RENEW ? OP_RENEW : OP_ACQUIRE;
    event.deadline_us = (t_ms + LEASE_MS) * MILLISECOND;
    stopwatch_event(run->stopwatch, &event);
}

static void in_redis(struct run *run, int64_t t_ms, int client, enum event_kind kind)
{
    on_node(run, t_ms, client, kind, 0);
}

/* Each step of a worker counts from its step before. */
static void in_worker(struct run *run, int64_t t_ms, int client, enum event_kind kind, int detail)
{
    struct event event = event_by(t_ms, client, kind);
    run->hold[client] = kind == EVENT_HOLD ? ++run->holds : run->hold[client];
    event.ref = run->hold[client];
    event.detail = (uint16_t)detail;
    event.since_us = run->since_us[client];
    run->since_us[client] = event.t_us;
    stopwatch_event(run->stopwatch, &event);
}

static void waits(struct run *run, int64_t t_ms, int client)
{
    in_worker(run, t_ms, client, EVENT_WAIT, 0);
}

static void gets_the_lock(struct run *run, int64_t t_ms, int client)
{
    in_redis(run, t_ms, client, EVENT_ACQUIRE);
    in_worker(run, t_ms, client, EVENT_HOLD, 1);
}

static void alice_holds_from_the_start(struct run *run)
{
    waits(run, 0, ALICE);
    gets_the_lock(run, 0, ALICE);
}

#define assert_samples(run, timing, samples, cut_short, least_ms, most_ms)                         \
    do {                                                                                           \
        const struct distribution *of = &(run)->timings.of[timing];                                \
        assert_int_equal(of->count, samples);                                                      \
        assert_int_equal(of->unfinished, cut_short);                                               \
        assert_int_equal(distribution_percentile(of, 0), (least_ms)*MILLISECOND);                  \
        assert_int_equal(distribution_percentile(of, 100), (most_ms)*MILLISECOND);                 \
    } while (0)

static void a_hand_over_runs_from_the_release_to_the_next_hold(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    waits(run, 100, BOB);
    in_worker(run, 1000, ALICE, EVENT_UNLOCK, 0);
    in_redis(run, 1001, ALICE, EVENT_RELEASE);
    gets_the_lock(run, 1040, BOB);

    /* Nobody waits for Bob, so the time until Alice wants it again is no hand-over. */
    in_worker(run, 3040, BOB, EVENT_UNLOCK, 0);
    in_redis(run, 3041, BOB, EVENT_RELEASE);
    waits(run, 9000, ALICE);
    gets_the_lock(run, 9002, ALICE);

    assert_samples(run, TIMING_HAND_OVER, 1, 0, 40, 40);
    assert_samples(run, TIMING_WAIT, 3, 0, 0, 940);
    assert_samples(run, TIMING_HOLD, 2, 0, 1000, 2000);
    assert_int_equal(run->timings.lost_holds, 0);
}

static void a_wait_that_never_ends_counts_at_its_length(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    waits(run, 100, BOB);
    in_worker(run, 1000, ALICE, EVENT_UNLOCK, 0);
    in_worker(run, 60000, BOB, EVENT_GIVE_UP, OUTCOME_UNFINISHED);

    assert_samples(run, TIMING_WAIT, 2, 1, 0, 59900);
    assert_samples(run, TIMING_HAND_OVER, 1, 1, 59000, 59000);
}

static void a_takeover_runs_from_the_death_to_the_next_hold(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    waits(run, 100, BOB);
    in_redis(run, 10000, ALICE, EVENT_RENEW);
    in_worker(run, 12000, ALICE, EVENT_DROP, OUTCOME_DIED);
    in_redis(run, 40001, ALICE, EVENT_EXPIRE);
    gets_the_lock(run, 40010, BOB);

    assert_samples(run, TIMING_TAKEOVER, 1, 0, 28010, 28010);
    assert_samples(run, TIMING_LEASE_LEFT, 1, 0, 20000, 20000);
    assert_int_equal(run->timings.lost_holds, 0);
}

static void a_crash_that_keeps_nobody_out_is_no_takeover(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    in_worker(run, 2000, ALICE, EVENT_DROP, OUTCOME_DIED);
    in_redis(run, 30001, ALICE, EVENT_EXPIRE);
    waits(run, 90000, BOB);
    gets_the_lock(run, 90001, BOB);
    assert_int_equal(run->timings.of[TIMING_TAKEOVER].count, 0);
}

static void a_lease_that_ran_out_had_nothing_left(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    in_redis(run, 10000, ALICE, EVENT_RENEW);
    in_redis(run, 40001, ALICE, EVENT_EXPIRE);
    in_worker(run, 52001, ALICE, EVENT_LOST, OUTCOME_REFUSED);

    assert_samples(run, TIMING_LEASE_LEFT, 2, 1, 0, 20000);
    assert_samples(run, TIMING_NOTICE, 1, 0, 12000, 12000);
    assert_int_equal(run->timings.lost_holds, 1);
}

static void a_loss_that_nobody_reports_is_still_a_loss(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    in_redis(run, 5000, ALICE, EVENT_VANISH);
    in_worker(run, 8000, ALICE, EVENT_UNLOCK, 0);
    in_worker(run, 8001, ALICE, EVENT_UNLOCKED, OUTCOME_REFUSED);

    assert_samples(run, TIMING_NOTICE, 1, 1, 3000, 3000);
    assert_int_equal(run->timings.lost_holds, 1);
    assert_int_equal(run->timings.failed_releases, 1);
}

static void a_holder_that_stops_in_time_notices_at_once(void **state)
{
    struct run *run = *state;
    alice_holds_from_the_start(run);
    in_worker(run, 29700, ALICE, EVENT_LOST, OUTCOME_EXPIRED);
    assert_samples(run, TIMING_NOTICE, 1, 0, 0, 0);
    assert_int_equal(run->timings.lost_holds, 1);
}

static void a_quorum_is_lost_with_its_majority(void **state)
{
    struct run *run = *state;
    waits(run, 0, ALICE);
    for (int node = 0; node < 3; node++) {
        on_node(run, 1, ALICE, EVENT_ACQUIRE, node);
    }
    in_worker(run, 2, ALICE, EVENT_HOLD, 1);
    on_node(run, 1000, ALICE, EVENT_VANISH, 0);
    on_node(run, 4000, ALICE, EVENT_VANISH, 2);
    in_worker(run, 10000, ALICE, EVENT_LOST, OUTCOME_REFUSED);
    assert_samples(run, TIMING_NOTICE, 1, 0, 6000, 6000);
}

#define timed(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        timed(a_hand_over_runs_from_the_release_to_the_next_hold),
        timed(a_wait_that_never_ends_counts_at_its_length),
        timed(a_takeover_runs_from_the_death_to_the_next_hold),
        timed(a_crash_that_keeps_nobody_out_is_no_takeover),
        timed(a_lease_that_ran_out_had_nothing_left),
        timed(a_loss_that_nobody_reports_is_still_a_loss),
        timed(a_holder_that_stops_in_time_notices_at_once),
        cmocka_unit_test_setup_teardown(a_quorum_is_lost_with_its_majority, start_quorum, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
