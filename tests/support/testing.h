/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)

static inline void assert_contains_at(const char *text, const char *part, const char *file,
                                      int line)
{
    if (text == NULL || strstr(text, part) == NULL) {
        print_error("\"%s\" is not in:\n%s\n", part, text != NULL ? text : "(null)");
        _fail(file, line);
    }
}
