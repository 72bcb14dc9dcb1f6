#include "reports/charts/track.h"

/* A span this wide stands alone; narrower ones are joined across a gap of less than this. */
enum { DISTINCT_PX = 3 };

static bool is_narrow(const struct track *track, int64_t from_us, int64_t to_us)
{
    return pixels_of(track->window_us, to_us - from_us) < DISTINCT_PX;
}

static bool joins(const struct track *track, const struct span *last, struct range us)
{
    bool crowded = last->count > 1 || is_narrow(track, last->us.low, last->us.high);
    return us.high <= last->us.high || (crowded && is_narrow(track, us.low, us.high) &&
                                        is_narrow(track, last->us.high, us.low));
}

void track_add(struct track *track, struct range us, int label)
{
    us = (struct range){MAX(us.low, track->window_us.low), MIN(us.high, track->window_us.high)};
    if (us.low > us.high) {
        return;
    }
    if (track->spans == NULL) {
        track->spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    }
    GArray *spans = track->spans;
    struct span *last = spans->len > 0 ? &g_array_index(spans, struct span, spans->len - 1) : NULL;
    if (last != NULL && joins(track, last, us)) {
        last->us.high = MAX(last->us.high, us.high);
        last->label = last->label == label ? label : -1;
        last->count++;
    } else {
        g_array_append_val(spans, ((struct span){us, 1, label}));
    }
}

void track_open(struct track *track, int64_t t_us, int label)
{
    if (track->depth++ == 0) {
        track->open_since_us = t_us;
        track->open_label = label;
    } else if (track->open_label != label) {
        track->open_label = -1;
    }
}

void track_close(struct track *track, int64_t t_us)
{
    if (track->depth > 0 && --track->depth == 0) {
        track_add(track, (struct range){track->open_since_us, t_us}, track->open_label);
    }
}

const struct span *track_finish(struct track *track, size_t *count)
{
    track->depth = MIN(track->depth, 1);
    track_close(track, FOREVER);
    *count = track->spans != NULL ? track->spans->len : 0;
    return track->spans != NULL ? (const struct span *)track->spans->data : NULL;
}

void track_clear(struct track *track)
{
    g_clear_pointer(&track->spans, g_array_unref);
}
