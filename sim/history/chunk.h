/* Events are stored a hundred to a row, because a row for each costs more than simulating it.
 *
 * A chunk keeps each field as a column of decimal numbers of equal width. Zero means no value, and
 * any other number is added to the column's base. Plain SQL can read that with substr(), which is
 * how the `events` view works without an extension. */
#pragma once

#include "sim/history/event.h"

enum field {
    FIELD_T,
    FIELD_KIND,
    FIELD_DETAIL,
    FIELD_CLIENT,
    FIELD_THREAD,
    FIELD_ACTOR,
    FIELD_LOCK,
    FIELD_NODE,
    FIELD_SINCE,
    FIELD_DEADLINE,
    FIELD_TOKEN, /* `value` where that is a token: apart, both columns stay narrow */
    FIELD_VALUE,
    FIELD_REF,
    FIELD_COUNT,
};

enum { CHUNK_EVENTS = 100, CHUNK_MAX_WIDTH = 19 };

struct chunk {
    int64_t run;
    int64_t first;   /* how many of the run's events come before it */
    uint64_t digest; /* of the run, through its last event */
    int64_t count;
    int64_t bases[FIELD_COUNT];
    uint8_t widths[FIELD_COUNT];
    const char *digits[FIELD_COUNT]; /* count * width of each; borrowed */
};

/* Returns false unless the events continue *digest to the chunk's own, which *digest becomes. */
bool chunk_unpack(const struct chunk *chunk, uint64_t *digest, struct event *events);

/* Digests one run's events, and makes chunks of them. */
struct packer {
    void (*emit)(void *context, const struct chunk *chunk); /* NULL: only the digest is wanted */
    void *context;
    int64_t run;
    int64_t packed;
    uint64_t digest; /* complete after packer_flush() */
    int waiting;
    struct event events[CHUNK_EVENTS];
};

/* `emit` and `context` stay. */
void packer_start(struct packer *packer, int64_t run);
void packer_add(struct packer *packer, const struct event *event);
void packer_flush(struct packer *packer);
