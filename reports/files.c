#include "reports/files.h"

#include <errno.h>

bool file_write(const char *folder, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) != 0) {
        return error_set(error, ERROR_RUN, "cannot make the folder %s: %s", parent,
                         g_strerror(errno));
    }
    g_autoptr(GError) cause = NULL;
    /* No waiting for the disk: there are thousands, and the history can make them all again. */
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    return g_file_set_contents_full(path, text->str, (gssize)text->len, flags, 0666, &cause) ||
           error_set(error, ERROR_RUN, "cannot write %s: %s", path, cause->message);
}
