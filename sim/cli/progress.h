/* The progress bar, on standard error. */
#pragma once

#include "sim/search/pool.h"

/* A recording's `show`. The context is the recording itself. */
void progress_show(void *recording, const struct progress *progress);
void progress_erase(void);
