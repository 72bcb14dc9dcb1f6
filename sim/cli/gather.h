/* Finds the scenarios that a command line names. */
#pragma once

#include "sim/cli/options.h"

/* Loads each file, and every .yaml or .yml file under each folder in order of name; a file counts
 * once. Live scenarios take real time and may need programs of their own, so those in a folder that
 * also has others are left out, with a note, unless the live engine was asked for. Returns an array
 * that owns its scenarios and is never empty, or NULL. */
GPtrArray *gather_scenarios(char **paths, const struct run_options *options, GError **error);
