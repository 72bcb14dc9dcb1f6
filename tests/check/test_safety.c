/* The safety checkers. Each meets histories that it must reject, and near twins that it must not.
 */
#include "tests/support/story.h"

#define QUORUM "redis: {topology: quorum, nodes: 3}\n"
#define A_HOLDS "0 a wait; 0 a acquire; 0 a hold fixed;"

static void overlap_needs_two_believers_for_some_time(void **state)
{
    (void)state;
    assert_story(A_HOLDS "5 b acquire; 5 b hold; 6 a unlock; 9 b unlock; 9 b release",
                 "overlap 5..6; silent-loss 5..6");
    assert_story(A_HOLDS "5 b acquire; 5 b hold; 5 a unlock; 9 b unlock; 9 b release", "");
}

static void overlap_is_one_span_however_many_join_it(void **state)
{
    (void)state;
    assert_story(A_HOLDS "1 b hold; 2 c hold; 3 b unlock; 4 c unlock; 4 b hold; 5 b unlock;"
                         "6 a unlock; 6 a release",
                 "overlap 1..5; silent-loss 1..5");
}

#define B_TAKES_OVER "30 a expire; 31 b acquire; 31 b hold;"
#define BOTH_END "50 a lost; 60 b unlock; 60 b release"

static void a_paused_worker_does_not_count_until_it_runs_again(void **state)
{
    (void)state;
    assert_story(A_HOLDS "1 A fault pause;" B_TAKES_OVER "45 A heal pause;" BOTH_END,
                 "overlap 45..50; silent-loss 45..50");
    assert_story(A_HOLDS "1 A fault pause;" B_TAKES_OVER "50 A heal pause;" BOTH_END, "");
    assert_story(A_HOLDS "1 a fault pause-worker;" B_TAKES_OVER BOTH_END, "");
}

static void pausing_another_part_leaves_the_worker_running(void **state)
{
    (void)state;
    assert_story(A_HOLDS "1 a2 fault pause-worker;" B_TAKES_OVER BOTH_END,
                 "silent-loss 30..50; overlap 31..50");
    assert_story(A_HOLDS "1 A fault pause-watchdog;" B_TAKES_OVER BOTH_END,
                 "silent-loss 30..50; overlap 31..50");
}

static void silent_loss_lasts_until_the_worker_is_told_or_the_run_ends(void **state)
{
    (void)state;
    assert_story(A_HOLDS "30 a expire; 30.001 a lost", "silent-loss 30..30.001");
    assert_story(A_HOLDS "30 a expire; 30 a lost", "");
    assert_story(A_HOLDS "7 a vanish", "silent-loss 7..1000");
}

static void a_key_of_the_whole_process_is_each_of_its_workers(void **state)
{
    (void)state;
    assert_story("0 A acquire; 0 a2 hold; 1 a2 unlock; 1 A release", "");
    assert_story("0 a acquire; 0 a2 hold; 1 a2 unlock; 1 A release", "silent-loss 0..1");
}

static void in_a_quorum_a_worker_needs_a_majority(void **state)
{
    (void)state;
#define ALL_THREE "0 a acquire; 0 a acquire node=1; 0 a acquire node=2; 0 a hold; 5 a vanish;"
    assert_story_in(QUORUM, ALL_THREE "8 a vanish node=2; 9 a unlock; 9 a release node=1",
                    "silent-loss 8..9");
    assert_story_in(QUORUM, ALL_THREE "9 a unlock; 9 a release node=1; 9 a release node=2", "");
}

static void a_write_is_stale_once_another_hold_has_used_the_resource(void **state)
{
    (void)state;
#define A_READS_THEN_B_HOLDS                                                                       \
    A_HOLDS "1 a read; 2 a unlock; 2 a release; 3 b acquire; 3 b hold; 4 b unlock; 4 b release;"
    assert_story(A_READS_THEN_B_HOLDS "5 b read; 6 a write", "stale-write 6");
    assert_story(A_READS_THEN_B_HOLDS "5 a write; 6 b read; 7 b write", "");
    assert_story(A_READS_THEN_B_HOLDS "5 b read; 6 a fenced; 7 b write", "");
    assert_story(A_READS_THEN_B_HOLDS "5 b fenced; 6 a write", "");
}

static void only_the_owner_or_its_process_may_delete_a_key(void **state)
{
    (void)state;
    assert_story("0 a acquire; 1 b release", "foreign-release 1");
    assert_story("0 a acquire; 1 a2 release", "foreign-release 1");
    assert_story("0 a acquire; 1 a release", "");
    assert_story("0 a acquire; 1 A release", "");
}

static void a_restarted_process_is_a_new_owner(void **state)
{
    (void)state;
#define A_RESTARTS "0 a acquire; 1 a die; 1 a2 die; 1 A die; 2 A start; 2 a start;"
    assert_story(A_RESTARTS "3 a release", "foreign-release 3");
    assert_story(A_RESTARTS "3 A release", "foreign-release 3");
}

static void only_the_owner_may_move_a_deadline(void **state)
{
    (void)state;
    assert_story("0 a acquire; 1 b renew; 2 a release", "foreign-renewal 1");
    assert_story("0 a acquire; 1 b renew ttl=29000; 2 a release", "");
    assert_story("0 a acquire; 1 b acquire; 2 b release", "");
    assert_story("0 a acquire; 1 A renew; 2 a release", "");
}

static void a_later_grant_needs_a_greater_token(void **state)
{
    (void)state;
#define A_HAD_7                                                                                    \
    "0 a wait; 0 b wait; 0 a acquire; 0 a hold token=7; 1 a unlock; 1 a release; 2 b acquire;"
    assert_story(A_HAD_7 "2 b hold token=7; 3 b unlock; 3 b release", "token-order 2");
    assert_story(A_HAD_7 "2 b hold token=8; 3 b unlock; 3 b release", "");
}

static void tokens_go_by_the_order_of_grants_not_of_replies(void **state)
{
    (void)state;
#define A_HEARS_LATE                                                                               \
    "0 a wait; 0 A fault partition; 0 a acquire; 30 a expire; 31 b wait; 31 b acquire;"            \
    "31 b hold token=8; 32 b unlock; 32 b release;"
    assert_story(A_HEARS_LATE "40 a hold token=7; 40 a lost", "");
    assert_story(A_HEARS_LATE "40 a hold token=9; 40 a lost", "token-order 40");
    /* An old request that lands later still is not the grant that it heard of. */
    assert_story("0 a wait; 0 A fault partition; 5 a acquire; 35 a expire; 36 b wait; 36 b acquire;"
                 "36 b hold token=8; 37 b unlock; 37 b release; 38 a acquire sent=1;"
                 "40 a hold token=7; 40 a unlock; 40 a release",
                 "");
}

static void a_deposed_primary_may_have_granted_again(void **state)
{
    (void)state;
#define B_HOLDS_AFTER_FAILOVER                                                                     \
    "0 a wait; 0 A fault partition; 0 a acquire; 1 redis promote; 1 a vanish; 2 b wait;"           \
    "2 b acquire; 2 b hold token=8; 3 b unlock; 3 b release;"
    assert_story(B_HOLDS_AFTER_FAILOVER "5 a hold token=9; 5 a lost", "token-order 5");
    assert_story(B_HOLDS_AFTER_FAILOVER "4 a command; 5 a hold token=9; 5 a lost", "");
}

static void a_lease_may_not_outlast_its_setting(void **state)
{
    (void)state;
#define A_ENDS "9 a unlock; 9 a release"
    assert_story("0 a acquire ttl=30001; 1 a hold;" A_ENDS, "overlong-lease 0..1");
    assert_story("0 a acquire ttl=30000; 1 a hold;" A_ENDS, "");
    assert_story(A_HOLDS "5 a renew op=renew ttl=55000;" A_ENDS, "overlong-lease 5");
    assert_story(A_HOLDS "5 a renew op=renew;" A_ENDS, "");
}

static void a_key_needs_its_ttl_by_the_time_the_operation_succeeds(void **state)
{
    (void)state;
    assert_story("0 a acquire ttl=-1; 1 a hold;" A_ENDS, "overlong-lease 0..1");
    assert_story("0 a acquire ttl=-1; 0.5 a renew; 1 a hold;" A_ENDS, "");
    assert_story(A_HOLDS "2 a renew op=renew ttl=-1;" A_ENDS, "overlong-lease 2..9");
    assert_story(A_HOLDS "2 a renew op=renew ttl=-1; 2.1 a renew op=renew;" A_ENDS, "");
}

static void what_the_uncertainty_could_explain_is_only_doubtful(void **state)
{
    (void)state;
    assert_story(A_HOLDS "30 a expire; 30.1 a lost; 40 redis end value=99999",
                 "silent-loss 30..30.1");
    assert_story(A_HOLDS "30 a expire; 30.1 a lost; 40 redis end value=100000", "doubt");
    assert_story("0 a acquire; 1 b release; 40 redis end value=2000000", "foreign-release 1");
    assert_story("0 a acquire; 1 b release; 40 redis end value=2000001", "doubt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_needs_two_believers_for_some_time),
        cmocka_unit_test(overlap_is_one_span_however_many_join_it),
        cmocka_unit_test(a_paused_worker_does_not_count_until_it_runs_again),
        cmocka_unit_test(pausing_another_part_leaves_the_worker_running),
        cmocka_unit_test(silent_loss_lasts_until_the_worker_is_told_or_the_run_ends),
        cmocka_unit_test(a_key_of_the_whole_process_is_each_of_its_workers),
        cmocka_unit_test(in_a_quorum_a_worker_needs_a_majority),
        cmocka_unit_test(a_write_is_stale_once_another_hold_has_used_the_resource),
        cmocka_unit_test(only_the_owner_or_its_process_may_delete_a_key),
        cmocka_unit_test(a_restarted_process_is_a_new_owner),
        cmocka_unit_test(only_the_owner_may_move_a_deadline),
        cmocka_unit_test(a_later_grant_needs_a_greater_token),
        cmocka_unit_test(tokens_go_by_the_order_of_grants_not_of_replies),
        cmocka_unit_test(a_deposed_primary_may_have_granted_again),
        cmocka_unit_test(a_lease_may_not_outlast_its_setting),
        cmocka_unit_test(a_key_needs_its_ttl_by_the_time_the_operation_succeeds),
        cmocka_unit_test(what_the_uncertainty_could_explain_is_only_doubtful),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
