#include "sim/base/error.h"

static GQuark domain(void)
{
    return g_quark_from_static_string("locksim");
}

GError *error_new(enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GError *error = g_error_new_valist(domain(), (int)code, format, arguments);
    va_end(arguments);
    return error;
}

bool error_set(GError **error, enum error_code code, const char *format, ...)
{
    if (error != NULL && *error == NULL) {
        va_list arguments;
        va_start(arguments, format);
        *error = g_error_new_valist(domain(), (int)code, format, arguments);
        va_end(arguments);
    }
    return false;
}
