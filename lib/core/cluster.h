/* Redis Cluster: a key's slot, and the map of which node serves each. */
#pragma once

#include "lib/core/link.h"

/* Returns false without memory. */
bool wl_cluster_init(struct wl_core *core, const struct wl_core_settings *settings);
int wl_cluster_slot(struct wl_text key);
/* A number which, in braces, puts a key in the slot. */
int64_t wl_cluster_tag(const struct wl_core *core, int slot);
/* NULL while it isn't known. */
struct wl_node *wl_cluster_node(const struct wl_core *core, int slot);

/* Asks a few nodes for the map, those that have not been asked in this round. */
void wl_cluster_ask(struct wl_core *core);
/* Follows MOVED, or sets the answer's importer for ASK. */
void wl_cluster_redirect(struct wl_core *core, struct wl_answer *answer);
