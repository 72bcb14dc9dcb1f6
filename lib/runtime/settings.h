/* From a caller's options to the core's settings. The core judges whether they can work. */
#pragma once

#include "lib/runtime/url.h"

/* `core` points into the other two. */
struct wl_settings {
    struct wl_core_settings core;
    struct wl_server_settings servers[WL_URL_MAX_HOSTS];
    struct wl_url url;
};

enum wl_code wl_settings_read(const struct wl_options *options, struct wl_settings *settings,
                              struct wl_error *error);

/* For a duration that isn't negative. Anything too long to matter is WL_NEVER_US. */
static inline int64_t wl_us_of_ms(int64_t duration_ms)
{
    return duration_ms < WL_NEVER_US / 1000 ? duration_ms * 1000 : WL_NEVER_US;
}
