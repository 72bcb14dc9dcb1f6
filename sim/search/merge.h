/* Joins histories that ran different seeds of the same scenarios into the one that a single run
 * would have written. */
#pragma once

#include "sim/base/error.h"

struct merger;

/* Reads the histories, which end in NULL, and refuses those that don't belong together. Few are
 * open at a time, so there may be any number. The paths must outlive the merger. */
struct merger *merger_new(char **paths, GError **error);
/* Refuses repeated seeds. A failure leaves no file at `path`, where none may exist. */
bool merger_write(struct merger *merger, const char *path, GError **error);
void merger_free(struct merger *merger);

/* For g_autoptr(OwnedMerger). */
typedef struct merger OwnedMerger;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedMerger, merger_free)
