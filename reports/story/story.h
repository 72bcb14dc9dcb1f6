/* A violation, told as the few events that caused it. */
#pragma once

#include "sim/search/result.h"

struct story_line {
    int64_t t_us;
    char *text;
    bool is_violation; /* the one line that says what is wrong */
};

struct story {
    const struct scenario *scenario;
    struct violation violation;
    int64_t seed;
    GArray *lines; /* of struct story_line, in order of time */
    const char *remedy;
};

/* Which violations of a scenario to tell. Only runs whose events were kept count. */
struct story_choice {
    struct range seeds;
    property_set properties;
    int64_t skip;                 /* this many are passed over first */
    int64_t total;                /* at most this many are told, */
    int64_t each[PROPERTY_COUNT]; /* and this many of each property; 0 sets no bound */
};

/* The stories in order of seed and then of time, or NULL on an error. The array frees them. Within
 * a seed, silent losses come last: most other violations bring one along, and tell more. */
GPtrArray *stories_find(struct history *history, int index, struct story_choice choice,
                        GError **error);

/* For a terminal: a title, the lines and the remedy. */
void append_story(GString *out, const struct story *story, bool colour);
