/* A story in the making: an excerpt, with ways to search it and to mark what is to be told. Notes
 * are known by their index, and NO_NOTE is accepted wherever an index is. */
#pragma once

#include "reports/story/excerpt.h"

enum { NO_NOTE = -1 };

#define ANYBODY ((struct party){-2, 0})

struct tale {
    const struct scenario *scenario;
    const struct violation *violation;
    struct party subject;
    struct party other;
    struct note *notes;
    int count;
    int start; /* the first note after the violation's first instant */
};

/* The last note before an index, or the first after one, of one of these KIND()s by this party. */
int last_note(const struct tale *tale, int before, uint32_t kinds, struct party party);
int next_note(const struct tale *tale, int after, uint32_t kinds, struct party party);
/* The party's EVENT_HOLD with this number. */
int hold_numbered(const struct tale *tale, int64_t ref, struct party party);

/* Returns its argument. */
int tell(struct tale *tale, int note);

/* How a party came to own the key, when it last renewed it, and how it lost it, all before the
 * violation. `hold` is the EVENT_HOLD that this led to, if any. With the loss come the faults that
 * could have caused it. Returns the note of the first grant. */
int tell_tenure(struct tale *tale, struct party party, int hold);

/* The few faults, on the party or on Redis, that weighed most on this span of time. */
void tell_faults(struct tale *tale, struct party party, struct range span_us);

/* Longer than the network explains. */
bool took_long(const struct scenario *scenario, int client, int64_t from_us, int64_t to_us);
