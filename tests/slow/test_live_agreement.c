/* Virtual time tells the truth: a sample of the scripted scenarios, with locks and faults of many
 * kinds among them, gets the same violations from real processes in real time. */
#include "tests/support/run.h"

#define SAMPLE                                                                                     \
    "bugs/blocked-event-loop/broken.yaml bugs/cancelled-release/broken.yaml "                      \
    "bugs/check-then-delete/broken.yaml bugs/check-then-delete/repaired.yaml "                     \
    "bugs/clock-step/broken.yaml bugs/lost-wakeup/broken.yaml "                                    \
    "bugs/renew-stops-on-error/broken.yaml bugs/setnx-then-expire/broken.yaml "                    \
    "classics/redlock-clock-jump.yaml basics/pause-unfenced.yaml basics/crash-takeover.yaml "      \
    "replicated/cut-replica-promoted.yaml"

static void both_engines_find_the_same_violations(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0, "cd scenarios && AT_ONCE=12 '%s/tests/live/agreement.sh' locksim " SAMPLE,
                 box->top);
    assert_contains(box->out, " 12 agrees");
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandbox_test(both_engines_find_the_same_violations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
