/* `--set KEY=VALUE`: changes the document before it is read, so a value from the command line gets
 * the checks that one from the file gets. */
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/document.h"
#include "sim/scenario/names.h"

struct walk {
    struct document *document;
    struct tree *value;
    bool exact; /* inside `options`, whose keys are the lock's own */
    GError **error;
};

/* Only brackets and quotes are YAML's, so that a path or a prefix such as `app:` needs none. */
static struct tree *parse_value(struct document *document, const char *override, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(strchr(override, '=') + 1));
    if (text[0] != '\0' && strchr("[{\"'", text[0]) != NULL) {
        return document_parse(document, text, override, error);
    }
    struct tree *value = document_add(document, TREE_SCALAR, 0, override);
    value->text = g_string_chunk_insert(document->strings, text);
    value->quoted = text[0] == '\0';
    return value;
}

/* Takes out every spelling of the key, and returns the one that counted. */
static struct tree *take_entry(const struct walk *walk, struct tree *map, const char *key)
{
    struct tree *taken = NULL;
    for (guint i = tree_size(map); i-- > 0;) {
        const struct tree *entry = tree_at(map, i);
        if (walk->exact ? strcmp(entry->key, key) == 0 : names_match(entry->key, key)) {
            taken = g_ptr_array_remove_index(map->children, i);
        }
    }
    return taken;
}

/* By its number from 0, or by its name. One past the end is a new item. */
static bool find_item(const struct tree *list, const char *step, guint *index)
{
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(step, 10, 0, tree_size(list), &number, NULL)) {
        *index = (guint)number;
        return true;
    }
    for (*index = 0; *index < tree_size(list); ++*index) {
        const struct tree *name = tree_get(tree_at(list, *index), "name");
        if (name != NULL && strcmp(name->text, step) == 0) {
            return true;
        }
    }
    return false;
}

static bool put(struct walk *walk, struct tree **place, char **steps);

static bool put_in_list(struct walk *walk, struct tree *list, char **steps)
{
    guint index = 0;
    bool whole_item = steps[1] == NULL && !tree_is_null(walk->value);
    if (!find_item(list, steps[0], &index) || (index == tree_size(list) && !whole_item)) {
        return document_fail(walk->document, walk->value, walk->error,
                             "there is no item '%s'; the list has %u, numbered from 0", steps[0],
                             tree_size(list));
    }
    struct tree *item =
        index < tree_size(list) ? g_ptr_array_remove_index(list->children, index) : NULL;
    bool done = put(walk, &item, steps + 1);
    if (item != NULL) {
        g_ptr_array_insert(list->children, (int)index, item);
    }
    return done;
}

static bool put_in_map(struct walk *walk, struct tree *map, char **steps)
{
    struct tree *entry = take_entry(walk, map, steps[0]);
    if (entry == NULL && tree_is_null(walk->value)) {
        return document_fail(walk->document, walk->value, walk->error, "there is no '%s' to remove",
                             steps[0]);
    }
    if (!walk->exact && (names_match(steps[0], "use") || names_match(steps[0], "driver"))) {
        take_entry(walk, map, "use");
        take_entry(walk, map, "driver");
        take_entry(walk, map, "folder");
    }
    walk->exact |= names_match(steps[0], "options");
    bool done = put(walk, &entry, steps + 1);
    if (entry != NULL) {
        entry->key = g_string_chunk_insert(walk->document->strings, steps[0]);
        entry->merged = false;
        g_ptr_array_add(map->children, entry);
    }
    return done;
}

static bool put(struct walk *walk, struct tree **place, char **steps)
{
    if (steps[0] == NULL) {
        *place = tree_is_null(walk->value) ? NULL : walk->value;
        return true;
    }
    if (*place == NULL || tree_is_null(*place)) {
        enum tree_kind kind = g_ascii_isdigit(steps[0][0]) ? TREE_LIST : TREE_MAP;
        *place = document_add(walk->document, kind, 0, walk->value->override);
    }
    if ((*place)->kind == TREE_SCALAR) {
        return document_fail(walk->document, walk->value, walk->error,
                             "'%s' is a single value, so it has no '%s'", (*place)->text, steps[0]);
    }
    return (*place)->kind == TREE_LIST ? put_in_list(walk, *place, steps)
                                       : put_in_map(walk, *place, steps);
}

bool document_override(struct document *document, const char *override, GError **error)
{
    const struct tree place = {.override = override};
    g_autofree char *key = g_strstrip(g_strndup(override, strcspn(override, "=")));
    g_auto(GStrv) steps = g_strsplit(key, ".", -1);
    if (!g_utf8_validate(override, -1, NULL)) {
        return document_fail(document, &place, error, "this is not UTF-8 text");
    }
    if (strchr(override, '=') == NULL || steps[0] == NULL || g_strv_length(steps) > MAX_NESTING ||
        g_strv_contains((const char *const *)steps, "")) {
        return document_fail(document, &place, error,
                             "write KEY=VALUE, such as lock.lease=10s or faults.0.for=5s");
    }
    struct walk walk = {document, parse_value(document, override, error), false, error};
    return walk.value != NULL && put(&walk, &document->root, steps);
}
