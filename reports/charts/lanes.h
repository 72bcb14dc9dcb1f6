/* Decides which lanes a timeline has, from top to bottom. */
#pragma once

#include "reports/charts/charts.h"

enum { MOST_KEY_LANES = 4 };

struct lanes {
    GPtrArray *labels;
    int of_property[PROPERTY_COUNT]; /* -1 if it isn't violated in the window */
    int first_key;                   /* Redis's lanes lie together */
    int key_count;
    int *of_lock;   /* the lane of its first place, or -1 */
    int *of_client; /* several may share one */
};

void lanes_init(struct lanes *lanes, const struct view *view);
void lanes_clear(struct lanes *lanes);

/* Whether the view follows workers who hold or want this lock. */
bool view_follows(const struct view *view, int lock);
/* Whether the view marks this violation. */
bool view_marks(const struct view *view, const struct violation *violation);
