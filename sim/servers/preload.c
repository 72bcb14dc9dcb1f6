#include "sim/servers/preload.h"

#include <errno.h>
#include <unistd.h>

#include "sim/base/paths.h"

bool preload_link(const struct server *server, GError **error)
{
    g_autofree char *library = paths_shipped(CLOCK_LIBRARY);
    g_autofree char *link = g_build_filename(server_folder(server), CLOCK_LIBRARY, NULL);
    if (access(library, R_OK) != 0 || (symlink(library, link) != 0 && errno != EEXIST)) {
        return error_set(error, ERROR_RUN, "cannot use the clock library %s: %s", library,
                         g_strerror(errno));
    }
    return true;
}
