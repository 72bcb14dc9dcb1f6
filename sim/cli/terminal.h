/* What the terminal can do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* On a terminal that isn't dumb, unless NO_COLOR is set. */
bool terminal_has_colour(FILE *stream);
bool terminal_can_redraw(FILE *stream);

/* Prints "locksim: ..." and a newline on standard error. */
void terminal_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
