/* Puts events into words. */
#pragma once

#include "reports/story/tale.h"

/* "app-1", or "app-1#2" for a worker of a process that has several. */
void append_party(GString *out, const struct scenario *scenario, struct party party);

/* One line of a story, without its time. `nodes` has bit N for each node of a quorum on which the
 * same thing happened. */
void append_note(GString *out, const struct tale *tale, const struct note *note, uint64_t nodes);

/* Like printf for a sentence about a violation, with %s for its subject, %o for the other party
 * and %d for its duration. */
void append_sentence(GString *out, const struct tale *tale, const char *format);
