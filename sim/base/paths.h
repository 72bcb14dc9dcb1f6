/* The files that ship with locksim lie beside its executable, in the build folder and once
 * installed: the clock library, `scenarios/` and `plots/`. */
#pragma once

/* The caller frees both results. */
char *paths_executable(void);
char *paths_shipped(const char *relative);
