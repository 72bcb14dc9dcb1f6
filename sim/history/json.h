/* Text of any origin, as JSON. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* A path or a driver's log can bring any bytes into a message, and JSON holds only UTF-8. */
static inline json_t *json_lenient_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}
