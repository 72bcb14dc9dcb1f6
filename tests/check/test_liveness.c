/* The liveness checkers. Each meets histories that it must reject, and near twins that it must not.
 */
#include "tests/support/story.h"

#define QUORUM "redis: {topology: quorum, nodes: 3}\n"
#define A_HOLDS "0 a wait; 0 a acquire; 0 a hold;"
#define A_DIES "0 a acquire; 0 a die;"

static void a_healthy_holder_must_not_let_its_key_expire(void **state)
{
    (void)state;
#define IT_EXPIRES "30 a expire; 30 a lost"
    assert_story(A_HOLDS IT_EXPIRES, "missed-renewal 30");
    assert_story("0 a acquire; 0 a hold fixed;" IT_EXPIRES, "");
    assert_story(A_HOLDS "9 A fault partition; 16 A heal partition;" IT_EXPIRES,
                 "missed-renewal 30");
    assert_story(A_HOLDS "9 A fault partition; 16.001 A heal partition;" IT_EXPIRES, "");
}

static void any_trouble_on_its_links_or_servers_excuses_a_holder(void **state)
{
    (void)state;
    assert_story(A_HOLDS "17 A fault reset;" IT_EXPIRES, "");
    assert_story(A_HOLDS "1 A backlog value=1; 17 A backlog value=0;" IT_EXPIRES, "");
    assert_story(A_HOLDS "1 redis fault half-speed;" IT_EXPIRES, "");
    assert_story(A_HOLDS "1 B fault partition;" IT_EXPIRES, "missed-renewal 30");
}

static void a_healthy_holder_must_not_give_up_a_key_that_is_its_own(void **state)
{
    (void)state;
    assert_story(A_HOLDS "20 a lost; 20 a release", "missed-renewal 20");
    assert_story(A_HOLDS "20 a vanish; 20 a lost", "");
}

static void a_quorum_may_lose_a_minority(void **state)
{
    (void)state;
#define ONE_EXPIRES "0 a acquire; 0 a acquire node=1; 0 a acquire node=2; 0 a hold; 30 a expire;"
    assert_story_in(QUORUM, ONE_EXPIRES "40 a unlock; 40 a release node=1; 40 a release node=2",
                    "");
    assert_story_in(QUORUM, ONE_EXPIRES "40 a expire node=1; 40 a lost; 40 a release node=2",
                    "missed-renewal 40");
}

static void a_live_owner_has_grace_to_clean_up(void **state)
{
    (void)state;
    assert_story(A_HOLDS "10 a unlock; 14.001 a release", "orphan 10..14.001");
    assert_story(A_HOLDS "10 a unlock; 14 a release", "");
    assert_story("0 a acquire; 30 a expire", "orphan 0..30");
    assert_story(A_DIES "30 a expire", "");
}

static void an_orphan_counts_only_while_its_owner_is_healthy(void **state)
{
    (void)state;
    assert_story("0 a acquire; 3 A fault partition; 20 A heal partition; 25 a release",
                 "orphan 20..25");
    assert_story("0 a acquire; 3 A fault partition; 20 A heal partition; 24 a release", "");
    assert_story("0 a acquire; 3 A fault reset; 7 a release", "");
    assert_story("0 a acquire; 5 A fault reset; 7 a release", "orphan 0..5");
}

static void a_quorum_has_orphans_on_single_nodes(void **state)
{
    (void)state;
    assert_story_in(QUORUM, "0 a acquire node=2; 5 a release node=2", "orphan 0..5");
    assert_story_in(QUORUM, "0 a acquire node=2; 3 a acquire; 4 a release node=2; 7 a release", "");
}

static void renewals_are_no_excuse_for_a_leak(void **state)
{
    (void)state;
    assert_story(A_DIES "14 A renew; 44.001 a expire", "leak 0..44.001");
    assert_story(A_DIES "14 A renew; 44 a expire", "");
    assert_story(A_DIES "1 a2 die; 1 A die", "leak 0..1000");
}

static void a_late_message_restarts_the_count_of_a_leak(void **state)
{
    (void)state;
    assert_story(A_DIES "29 A late; 29 A renew; 59 a expire", "");
    assert_story(A_DIES "29 A late; 29 A renew; 74 a expire", "leak 29..74");
}

static void a_leak_is_measured_on_the_servers_clock(void **state)
{
    (void)state;
    assert_story(A_DIES "0 redis fault half-speed; 88 a expire", "");
    assert_story(A_DIES "0 redis fault half-speed; 89 a expire", "leak 0..89");
    assert_story(A_DIES "1 redis fault jump by=-100; 130 a expire", "");
#define SET_BACK_FIRST A_HOLDS "1 redis fault jump by=-100; 2 a drop; 2 a die;"
    assert_story(SET_BACK_FIRST "130 a expire", "");
    assert_story(SET_BACK_FIRST "145 a expire", "leak 2..145");
    assert_story(A_DIES "1 redis fault jump by=100; 1 a expire", "");
    assert_story(A_DIES "1 redis fault jump by=100; 2 a expire", "leak 0..2");
    assert_story(A_DIES "50 redis fault jump by=-100; 60 a expire", "leak 0..60");
    assert_story(A_DIES "1 redis fault crash; 100 redis heal crash; 100 a expire", "");
}

static void a_free_lock_must_reach_a_healthy_waiter(void **state)
{
    (void)state;
#define B_WAITS A_HOLDS "1 b wait; 10 a unlock; 10 a release;"
    assert_story(B_WAITS "14.001 b acquire; 14.001 b hold", "stall 10..14.001");
    assert_story(B_WAITS "14 b acquire; 14 b hold", "");
    assert_story(B_WAITS "20 b give-up", "stall 10..20");
    assert_story(B_WAITS "11 c wait", "stall 10..1000");
}

static void a_stall_needs_one_waiter_that_is_healthy_throughout(void **state)
{
    (void)state;
    assert_story(B_WAITS "13 b give-up; 13 c wait; 17 c give-up", "");
    assert_story(B_WAITS "13 B fault reset; 17 b give-up", "");
    assert_story(B_WAITS "15 B fault partition; 30 b give-up", "stall 10..15");
    assert_story(B_WAITS "13 redis fault half-speed; 30 b give-up", "");
}

static void a_lock_that_was_lost_on_the_server_is_free_a_lease_later(void **state)
{
    (void)state;
#define IT_VANISHES A_HOLDS "1 b wait; 10 a vanish; 10 a lost;"
    assert_story(IT_VANISHES "44 b give-up", "");
    assert_story(IT_VANISHES "45 b give-up", "stall 40..45");
    assert_story("0 b wait; 1 redis fault crash; 10 redis heal crash; 44 b give-up", "");
    assert_story_in("redis: {persistence: aof}",
                    "0 b wait; 1 redis fault crash; 10 redis heal crash; 44 b give-up",
                    "stall 10..44");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_holder_must_not_let_its_key_expire),
        cmocka_unit_test(any_trouble_on_its_links_or_servers_excuses_a_holder),
        cmocka_unit_test(a_healthy_holder_must_not_give_up_a_key_that_is_its_own),
        cmocka_unit_test(a_quorum_may_lose_a_minority),
        cmocka_unit_test(a_live_owner_has_grace_to_clean_up),
        cmocka_unit_test(an_orphan_counts_only_while_its_owner_is_healthy),
        cmocka_unit_test(a_quorum_has_orphans_on_single_nodes),
        cmocka_unit_test(renewals_are_no_excuse_for_a_leak),
        cmocka_unit_test(a_late_message_restarts_the_count_of_a_leak),
        cmocka_unit_test(a_leak_is_measured_on_the_servers_clock),
        cmocka_unit_test(a_free_lock_must_reach_a_healthy_waiter),
        cmocka_unit_test(a_stall_needs_one_waiter_that_is_healthy_throughout),
        cmocka_unit_test(a_lock_that_was_lost_on_the_server_is_free_a_lease_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
