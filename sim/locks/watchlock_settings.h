/* A scenario's `lock.options` for watchlock, which both engines read in the same way. */
#pragma once

#include <jansson.h>

#include "lib/core/core.h"
#include "sim/base/error.h"

/* Sets the fields that `drift`, `max-hold` and `replica-acks` name, and leaves the others.
 * Durations are divided by `speed`. */
bool watchlock_options_read(const json_t *options, double speed, struct wl_core_settings *settings,
                            GError **error);
