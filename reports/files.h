/* Writes the files of a report. */
#pragma once

#include "sim/base/error.h"

/* Makes the folder if need be, and replaces the file whole or not at all. */
bool file_write(const char *folder, const char *name, const GString *text, GError **error);
