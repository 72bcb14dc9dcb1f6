/* Error messages for the library's callers. */
#include "lib/runtime/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum wl_code wl_fail(struct wl_error *error, enum wl_code code, const char *format, ...)
{
    if (error != NULL) {
        va_list arguments;
        va_start(arguments, format);
        error->code = code;
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return code;
}

enum wl_code wl_succeed(struct wl_error *error)
{
    if (error != NULL) {
        error->code = WL_OK;
        error->message[0] = '\0';
    }
    return WL_OK;
}

const char *wl_system_reason(int number)
{
    static _Thread_local char text[80];
    /* C libraries disagree on what strerror_r returns, and agree on %m. */
    errno = number;
    snprintf(text, sizeof text, "%m");
    return text;
}
