/* The `lock` section: which lock is tested, and with what settings. */
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"
#include "sim/scenario/reader.h"

/* As seen from the current folder, which is what a path on the command line starts from. */
static char *resolve(const struct reader *reader, const struct tree *tree, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(reader->scenario->path);
    if (tree->override != NULL || g_path_is_absolute(path) || strcmp(folder, ".") == 0) {
        return g_strdup(path);
    }
    return g_build_filename(folder, path, NULL);
}

static char *find_bundled(const char *name, GError **error)
{
    g_auto(GStrv) bundled = bundled_lock_names();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)bundled);
    g_strv_builder_add_many(builder, "watchlock", "FILE.lua", NULL);
    g_auto(GStrv) choices = g_strv_builder_end(builder);
    int index = name_choose("lock", name, (const char *const *)choices, error);
    return index >= 0 ? bundled_lock_path(choices[index]) : NULL;
}

static bool read_use(struct reader *reader, const struct tree *tree, struct lock_settings *lock)
{
    lock->driver = NULL;
    lock->folder = NULL;
    if (names_match(tree->text, "watchlock")) {
        lock->kind = LOCK_WATCHLOCK;
        lock->use = "watchlock";
        lock->script = NULL;
        return true;
    }
    bool is_path = lock_use_is_path(tree->text);
    GHashTable *scripts = reader->scenario->source->scripts;
    lock->kind = LOCK_LUA;
    lock->use =
        reader_keep(reader, is_path ? resolve(reader, tree, tree->text) : g_strdup(tree->text));
    lock->script = g_hash_table_lookup(scripts, lock->use);
    if (lock->script != NULL) {
        return true;
    }
    if (reader->scenario->source->restored) {
        return reader_fail(reader, tree, "the stored scenario lacks the script %s", lock->use);
    }
    GError *cause = NULL;
    g_autofree char *path = is_path ? g_strdup(lock->use) : find_bundled(lock->use, &cause);
    lock->script = path != NULL ? read_text_file(path, &cause) : NULL;
    if (lock->script == NULL) {
        return reader_fail_with(reader, tree, cause);
    }
    g_hash_table_insert(scripts, g_strdup(lock->use), lock->script);
    return true;
}

static void set_folder(struct reader *reader, const struct tree *tree, const char *path,
                       struct lock_settings *lock)
{
    g_autofree char *folder = resolve(reader, tree, path);
    lock->folder = reader_keep(
        reader, g_canonicalize_filename(folder, reader->scenario->source->start_folder));
}

static bool read_command_line(struct reader *reader, const struct tree *tree, char ***words)
{
    GError *cause = NULL;
    if (tree->kind != TREE_LIST) {
        return expect_scalar(reader, tree) &&
               (g_shell_parse_argv(tree->text, NULL, words, &cause) ||
                reader_fail_with(reader, tree, cause));
    }
    *words = g_new0(char *, tree_size(tree) + 1);
    for (guint i = 0; i < tree_size(tree); i++) {
        if (!expect_scalar(reader, tree_at(tree, i))) {
            return false;
        }
        (*words)[i] = g_strdup(tree_at(tree, i)->text);
    }
    return true;
}

static bool read_driver(struct reader *reader, const struct tree *tree, struct lock_settings *lock)
{
    g_auto(GStrv) words = NULL;
    if (!read_command_line(reader, tree, &words)) {
        return false;
    }
    if (words[0] == NULL || words[0][0] == '\0') {
        return reader_fail(reader, tree, "driver needs a program, as in [python3, my_driver.py]");
    }
    lock->kind = LOCK_DRIVER;
    lock->script = NULL;
    lock->use = reader_keep(reader, g_strjoinv(" ", words));
    lock->driver = reader_keep(reader, g_steal_pointer(&words));
    for (char **word = lock->driver; *word != NULL; word++) {
        reader_keep(reader, *word);
    }
    set_folder(reader, tree, ".", lock);
    return true;
}

/* The options may be shared with other groups, so changes go into a copy. */
static bool read_options(struct reader *reader, const struct tree *map, struct lock_settings *lock)
{
    if (!expect_map(reader, map, "options")) {
        return false;
    }
    json_t *shared = lock->options;
    lock->options = json_copy(shared);
    json_decref(shared);
    for (guint i = 0; i < tree_size(map); i++) {
        const struct tree *entry = tree_at(map, i);
        /* `{limit:5}` is a key with no value, which must not pass for an option left out. */
        if (tree_is_null(entry) && entry->text[0] == '\0') {
            return reader_fail(reader, entry, "the option '%s' has no value; write 'key: value'",
                               entry->key);
        }
        if (tree_is_null(entry)) {
            json_object_del(lock->options, entry->key);
        } else {
            json_object_set_new(lock->options, entry->key, tree_to_json(entry));
        }
    }
    return true;
}

bool read_lock(struct reader *reader, struct tree *map, struct lock_settings *lock)
{
    if (!section_read(reader, &lock_section, map, lock)) {
        return false;
    }
    const struct tree *use = tree_get(map, "use");
    const struct tree *driver = tree_get(map, "driver");
    const struct tree *folder = tree_get(map, "folder");
    const struct tree *options = tree_get(map, "options");
    if (use != NULL && driver != NULL) {
        return reader_fail(reader, driver, "give either 'use' or 'driver', not both");
    }
    if ((use != NULL && !read_use(reader, use, lock)) ||
        (driver != NULL && !read_driver(reader, driver, lock))) {
        return false;
    }
    if (folder != NULL && lock->kind != LOCK_DRIVER) {
        return reader_fail(reader, folder, "'folder' only goes with 'driver'");
    }
    if (folder != NULL) {
        set_folder(reader, folder, folder->text, lock);
    }
    if (lock->lease_us % MILLISECOND != 0) {
        return reader_fail(reader, tree_get(map, "lease"),
                           "lease: Redis counts whole milliseconds, and %s is not",
                           duration_exact(lock->lease_us).text);
    }
    if (strlen(lock->key_prefix) > MAX_NAME_BYTES) {
        return reader_fail(reader, tree_get(map, "key-prefix"),
                           "key-prefix is over the limit of %d bytes", MAX_NAME_BYTES);
    }
    return options == NULL || read_options(reader, options, lock);
}

bool finish_lock(struct reader *reader, const struct tree *own, const struct tree *shared,
                 struct lock_settings *lock)
{
    const struct tree *renew = tree_get(own, "renew-every");
    renew = renew != NULL ? renew : tree_get(shared, "renew-every");
    if (renew == NULL) {
        lock->renew_every_us = default_renew_every_us(lock);
        return true;
    }
    /* Another lock may well have this mistake, and the run then shows what comes of it. */
    if (lock->kind == LOCK_WATCHLOCK && lock->renew_every_us < FOREVER &&
        lock->renew_every_us >= lock->lease_us) {
        return reader_fail(
            reader, renew, "renew-every (%s) must be shorter than the lease (%s), or 'never'",
            duration_exact(lock->renew_every_us).text, duration_exact(lock->lease_us).text);
    }
    return true;
}
