/* The spans of time in which something was so, thinned to what a plot can show. Spans too short and
 * too close to tell apart are joined, and none is ever left out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/base/units.h"

enum { TIME_AXIS_PX = 800 };

static inline double pixels_of(struct range window_us, int64_t length_us)
{
    return (double)length_us * TIME_AXIS_PX / (double)(window_us.high - window_us.low);
}

struct span {
    struct range us;
    int64_t count; /* of those joined in it */
    int label;     /* the caller's number for it; -1 if the joined ones differ */
};

/* All zero but for `window_us` is empty. */
struct track {
    struct range window_us; /* spans are cut to it */
    GArray *spans;
    int depth; /* how many are open */
    int64_t open_since_us;
    int open_label;
};

/* Spans come in order of their start. An instant is a span without length. */
void track_add(struct track *track, struct range us, int label);
/* For spans that are known by their ends. Those that overlap make one. */
void track_open(struct track *track, int64_t t_us, int label);
void track_close(struct track *track, int64_t t_us);
/* Closes what is open, and returns the spans. They last until track_clear(). */
const struct span *track_finish(struct track *track, size_t *count);
void track_clear(struct track *track);
