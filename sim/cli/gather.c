#include "sim/cli/gather.h"

#include <string.h>
#include <sys/stat.h>

#include "reports/text.h"
#include "sim/cli/terminal.h"

struct gathering {
    const struct run_options *options;
    GPtrArray *scenarios;
    GHashTable *seen; /* files and folders, by device and inode */
};

static bool is_new(struct gathering *gathering, const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 ||
           g_hash_table_add(gathering->seen, g_strdup_printf("%jx:%jx", (uintmax_t)status.st_dev,
                                                             (uintmax_t)status.st_ino));
}

static bool add_file(struct gathering *gathering, const char *path, GError **error)
{
    struct scenario *scenario = scenario_load(path, &gathering->options->changes, error);
    if (scenario != NULL) {
        g_ptr_array_add(gathering->scenarios, scenario);
    }
    return scenario != NULL;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *list_folder(const char *folder, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &cause);
    if (listing == NULL) {
        error_set(error, ERROR_INPUT, "%s", cause->message);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(listing)) != NULL;) {
        if (name[0] != '.' && strcmp(name, "node_modules") != 0 &&
            strcmp(name, "locksim-out") != 0) {
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    g_ptr_array_sort(paths, by_name);
    return paths;
}

static bool is_yaml(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending != NULL &&
           (g_ascii_strcasecmp(ending, ".yaml") == 0 || g_ascii_strcasecmp(ending, ".yml") == 0);
}

/* A link may lead back to a folder above it. */
static bool add_tree(struct gathering *gathering, const char *folder, GError **error)
{
    if (!is_new(gathering, folder)) {
        return true;
    }
    g_autoptr(GPtrArray) paths = list_folder(folder, error);
    bool added = paths != NULL;
    for (guint i = 0; added && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            added = add_tree(gathering, path, error);
        } else if (is_yaml(path)) {
            added = add_file(gathering, path, error);
        }
    }
    return added;
}

static void leave_out_live(GPtrArray *scenarios, guint first, const char *folder)
{
    guint live = 0;
    for (guint i = first; i < scenarios->len; i++) {
        live += ((const struct scenario *)scenarios->pdata[i])->live;
    }
    if (live == 0 || live == scenarios->len - first) {
        return;
    }
    for (guint i = scenarios->len; i-- > first;) {
        if (((const struct scenario *)scenarios->pdata[i])->live) {
            g_ptr_array_remove_index(scenarios, i);
        }
    }
    terminal_complain("leaving out %s in %s; name the files or give --engine live",
                      count_of(live, "live scenario").text, folder);
}

static bool add_folder(struct gathering *gathering, const char *folder, GError **error)
{
    guint first = gathering->scenarios->len;
    g_hash_table_remove_all(gathering->seen);
    if (!add_tree(gathering, folder, error)) {
        return false;
    }
    if (gathering->scenarios->len == first) {
        return error_set(error, ERROR_INPUT, "%s has no scenario files (.yaml or .yml)", folder);
    }
    if (gathering->options->engine != &live_engine) {
        leave_out_live(gathering->scenarios, first, folder);
    }
    return true;
}

static void drop_repeats(struct gathering *gathering)
{
    g_hash_table_remove_all(gathering->seen);
    for (guint i = 0; i < gathering->scenarios->len;) {
        const struct scenario *scenario = gathering->scenarios->pdata[i];
        if (is_new(gathering, scenario->path)) {
            i++;
        } else {
            g_ptr_array_remove_index(gathering->scenarios, i);
        }
    }
}

static void free_scenario(void *scenario)
{
    scenario_free(scenario);
}

GPtrArray *gather_scenarios(char **paths, const struct run_options *options, GError **error)
{
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func(free_scenario);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {options, scenarios, seen};
    for (char **path = paths; *path != NULL; path++) {
        if (!(g_file_test(*path, G_FILE_TEST_IS_DIR) ? add_folder(&gathering, *path, error)
                                                     : add_file(&gathering, *path, error))) {
            return NULL;
        }
    }
    drop_repeats(&gathering);
    return g_steal_pointer(&scenarios);
}
