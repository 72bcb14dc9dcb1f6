#include "sim/cli/terminal.h"

#include <unistd.h>

#include "reports/text.h"

bool terminal_can_redraw(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool terminal_has_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return terminal_can_redraw(stream) && (refusal == NULL || refusal[0] == '\0');
}

void terminal_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new("locksim: ");
    append_printable(line, message, true);
    fflush(stdout);
    fprintf(stderr, "%s\n", line->str);
}
