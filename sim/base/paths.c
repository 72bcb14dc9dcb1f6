#include "sim/base/paths.h"

#include <glib.h>

char *paths_executable(void)
{
    return g_file_read_link("/proc/self/exe", NULL);
}

char *paths_shipped(const char *relative)
{
    g_autofree char *executable = paths_executable();
    g_autofree char *folder = g_path_get_dirname(executable);
    return g_build_filename(folder, relative, NULL);
}
