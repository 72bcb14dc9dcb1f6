/* Errors are GErrors whose code is the exit status that they lead to. A message gives the
 * action, the object and the reason; only sim/cli prints it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum error_code {
    ERROR_INPUT = 2, /* bad usage, or a mistake in a user's file */
    ERROR_RUN = 3,   /* could not run */
};

GError *error_new(enum error_code code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets *error, unless it is set already, and returns false. */
bool error_set(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
