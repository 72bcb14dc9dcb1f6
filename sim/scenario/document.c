#include "sim/scenario/document.h"

#include <string.h>

#include "reports/text.h"
#include "sim/scenario/names.h"

enum { LONGEST_CAUSE = 600 };

static void free_tree(void *pointer)
{
    struct tree *tree = pointer;
    g_clear_pointer(&tree->children, g_ptr_array_unref);
    g_free(tree);
}

void document_init(struct document *document, const char *path)
{
    *document = (struct document){.path = path,
                                  .trees = g_ptr_array_new_with_free_func(free_tree),
                                  .strings = g_string_chunk_new(4096)};
}

void document_clear(struct document *document)
{
    g_ptr_array_unref(document->trees);
    g_string_chunk_free(document->strings);
}

struct tree *document_add(struct document *document, enum tree_kind kind, int line,
                          const char *override)
{
    struct tree *tree = g_new(struct tree, 1);
    *tree = (struct tree){.kind = kind,
                          .text = "",
                          .children = kind == TREE_SCALAR ? NULL : g_ptr_array_new(),
                          .line = line,
                          .key_line = line,
                          .override = override};
    g_ptr_array_add(document->trees, tree);
    return tree;
}

bool document_fail(const struct document *document, const struct tree *tree, GError **error,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *whole = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A cause quotes the user's text, which may be huge or hold a terminal's escape codes. */
    g_autofree char *shortened = text_shortened(whole, LONGEST_CAUSE);
    g_autoptr(GString) cause = g_string_new(NULL);
    append_printable(cause, shortened, FALSE);
    if (tree->override != NULL) {
        return error_set(error, ERROR_INPUT, "%s: with %s: %s", document->path, tree->override,
                         cause->str);
    }
    return error_set(error, ERROR_INPUT, "%s:%d: %s", document->path, tree->line, cause->str);
}

guint tree_size(const struct tree *tree)
{
    return tree != NULL && tree->children != NULL ? tree->children->len : 0;
}

struct tree *tree_get(const struct tree *map, const char *key)
{
    for (guint i = 0; i < tree_size(map); i++) {
        if (g_strcmp0(tree_at(map, i)->key, key) == 0) {
            return tree_at(map, i);
        }
    }
    return NULL;
}

static bool is_null_word(const char *word)
{
    return name_index(word, (const char *const[]){"", "~", "null", NULL}) >= 0;
}

bool tree_is_null(const struct tree *tree)
{
    return tree == NULL || (tree->kind == TREE_SCALAR && !tree->quoted && is_null_word(tree->text));
}

int truth_of(const char *word)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int index = name_index(word, words);
    return index < 0 ? -1 : index % 2;
}

json_t *scalar_to_json(const char *text)
{
    if (is_null_word(text)) {
        return json_null();
    }
    if (truth_of(text) >= 0) {
        return json_boolean(truth_of(text));
    }
    json_t *number =
        strchr("-0123456789", text[0]) ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    return number != NULL ? number : json_string(text);
}

json_t *tree_to_json(const struct tree *tree)
{
    if (tree->kind == TREE_SCALAR) {
        return tree->quoted ? json_string(tree->text) : scalar_to_json(tree->text);
    }
    json_t *json = tree->kind == TREE_LIST ? json_array() : json_object();
    for (guint i = 0; i < tree_size(tree); i++) {
        const struct tree *child = tree_at(tree, i);
        if (tree->kind == TREE_LIST) {
            json_array_append_new(json, tree_to_json(child));
        } else {
            json_object_set_new(json, child->key, tree_to_json(child));
        }
    }
    return json;
}
