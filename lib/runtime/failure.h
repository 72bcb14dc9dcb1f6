/* Fills in a caller's struct wl_error. */
#pragma once

#include "lib/watchlock.h"

/* Both return their code, and accept a NULL error. */
enum wl_code wl_fail(struct wl_error *error, enum wl_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
enum wl_code wl_succeed(struct wl_error *error);

/* strerror, safe on any thread. The text lasts until this thread asks again. */
const char *wl_system_reason(int number);
