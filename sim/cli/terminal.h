/* What the terminal can do. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* On a terminal that isn't dumb, unless NO_COLOR is set. */
bool terminal_has_colour(FILE *stream);
