/* Made-up histories for the checkers, written as text. Each step is a time in seconds, a subject,
 * an event's name and its fields:
 *
 *     assert_story("0 a acquire; 0 a hold; 30.001 a expire; 35 a unlock", "silent-loss 30.001..35")
 *
 * The subjects are the workers a, a2 (of one process), b and c, their processes A, B and C, and
 * redis. The lease is 30 s, renewed every 10 s, and grace is 4 s. A run ends at 1000 s unless it
 * has an `end`. Fields: node=N, ttl=MS, token=N, sent=S, op=renew, fixed, value=N, and a fault's
 * name from story.c, with by=S. The answer lists each violation; a doubtful one ends it with
 * "doubt". */
#pragma once

#include "tests/support/testing.h"

#define assert_story(steps, answer) assert_story_in("", steps, answer)
/* With more lines for the scenario file. */
#define assert_story_in(settings, steps, answer)                                                   \
    assert_string_equal(story_check(settings, steps), answer)

/* The result lasts until the next call. */
const char *story_check(const char *settings, const char *steps);
