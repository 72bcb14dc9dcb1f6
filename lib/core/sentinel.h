/* Finds the primary by asking every sentinel. One node stands for the primary, and moves with it.
 */
#pragma once

#include "lib/core/state.h"

/* Returns false without memory. */
bool wl_sentinel_init(struct wl_core *core, const struct wl_core_settings *settings);
/* Asks those that have not been asked in this round. */
void wl_sentinel_ask(struct wl_core *core);
/* Ends a round that no majority has decided: the address that most have named is tried. */
void wl_sentinel_settle(struct wl_core *core);
