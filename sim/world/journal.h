/* Puts events in order of time. An engine learns what Redis did a little after the fact, so events
 * wait here until it says that nothing earlier can follow. */
#pragma once

#include <glib.h>

#include "sim/history/event.h"

struct journal {
    struct sink sink;
    GArray *waiting;
    uint64_t next_ticket;
    int64_t flushed_us;
};

void journal_init(struct journal *journal, struct sink sink);
void journal_clear(struct journal *journal);
void journal_add(struct journal *journal, const struct event *event);

/* Keeps a place among the events of this instant, for ones that will be known later. */
uint64_t journal_ticket(struct journal *journal);
/* An event from before the last one flushed is moved up to that time. */
void journal_insert(struct journal *journal, const struct event *event, uint64_t ticket);

/* Passes on the events up to and including this time. */
void journal_flush(struct journal *journal, int64_t through_us);
