/* Gives a server the clock library. */
#pragma once

#include "sim/servers/server.h"
#include "sim/virtual/preload/clock.h"

/* For server_start(). LD_PRELOAD cannot hold a path with a space or a colon, so it names a link in
 * the server's own folder. */
#define PRELOAD_ENVIRONMENT "LD_PRELOAD=./" CLOCK_LIBRARY

/* Makes that link, unless it is there. server_wipe() removes it. */
bool preload_link(const struct server *server, GError **error);
