/* A scenario being edited. It borrows every string from the scenario that it was copied from. */
#pragma once

#include <glib.h>

#include "sim/scenario/scenario.h"

struct draft {
    struct scenario scenario; /* for its other fields: the groups and faults are the arrays' */
    GArray *groups;
    GArray *faults;
    GStringChunk *names;
};

struct draft *draft_new(const struct scenario *scenario);
void draft_free(struct draft *draft);

/* For g_autoptr(OwnedDraft). */
typedef struct draft OwnedDraft;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedDraft, draft_free)

static inline struct group *draft_group(const struct draft *draft, guint index)
{
    return &g_array_index(draft->groups, struct group, index);
}

static inline struct fault_spec *draft_fault(const struct draft *draft, guint index)
{
    return &g_array_index(draft->faults, struct fault_spec, index);
}

/* The faults that targeted only these clients go with them. */
void draft_drop_clients(struct draft *draft, int first, int count);
/* Narrows a group to one of the scenario's locks, if it takes that one. */
bool group_keep_lock(struct group *group, int lock);
/* Makes the paths of Lua locks relative to a folder, or absolute if it is NULL. */
void draft_move(struct draft *draft, const char *folder);

/* The caller frees it. */
char *draft_to_yaml(const struct draft *draft);
