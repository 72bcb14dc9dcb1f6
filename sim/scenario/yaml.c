/* Builds a document's trees from libyaml's events, within the bounds. */
#include <string.h>
#include <yaml.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/document.h"

struct parser {
    struct document *document;
    const char *text;
    const char *override;
    yaml_parser_t yaml;
    yaml_event_t event; /* the current one */
    GHashTable *anchors;
    GError **error;
};

#define fail_at(parser, at_line, ...)                                                              \
    document_fail((parser)->document,                                                              \
                  &(struct tree){.line = (at_line), .override = (parser)->override},               \
                  (parser)->error, __VA_ARGS__)

static int line_of(yaml_mark_t mark)
{
    return (int)mark.line + 1;
}

static int line_at_offset(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && text[i] != '\0'; i++) {
        line += text[i] == '\n';
    }
    return line;
}

/* Empty past the end. */
static const char *start_of_line(const char *text, int line)
{
    for (; line > 1 && *text != '\0'; text++) {
        line -= *text == '\n';
    }
    return text;
}

/* Text pasted from a web page has them, and libyaml may only stumble some lines later. */
static int line_of_false_space(const char *text)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("(^[ -]*|:)(\xc2\xa0|\xe3\x80\x80)", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int offset = 0;
    bool found =
        g_regex_match(pattern, text, 0, &match) && g_match_info_fetch_pos(match, 0, &offset, NULL);
    return found ? line_at_offset(text, offset) : INT_MAX;
}

static bool fail_on_syntax(struct parser *parser)
{
    const yaml_parser_t *yaml = &parser->yaml;
    if (yaml->error == YAML_READER_ERROR) {
        return fail_at(parser, line_at_offset(parser->text, yaml->problem_offset),
                       "%s; save the file as UTF-8 text", yaml->problem);
    }
    int line = line_of(yaml->problem_mark);
    const char *start = start_of_line(parser->text, line);
    int false_space = line_of_false_space(parser->text);
    if (false_space <= line) {
        return fail_at(parser, false_space,
                       "this line has a no-break or full-width space; YAML needs plain ones");
    }
    if (g_str_has_prefix(start, "```")) {
        return fail_at(parser, line, "this line is a Markdown fence, not YAML; remove it");
    }
    if (start[strspn(start, " -")] == '\t') {
        return fail_at(parser, line, "this line is indented with a tab; YAML needs spaces");
    }
    if (yaml->context != NULL) {
        return fail_at(parser, line, "not valid YAML: %s %s that starts on line %d", yaml->problem,
                       yaml->context, line_of(yaml->context_mark));
    }
    return fail_at(parser, line, "not valid YAML: %s", yaml->problem);
}

static bool advance(struct parser *parser)
{
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->yaml, &parser->event) || fail_on_syntax(parser);
}

static struct tree *add(struct parser *parser, enum tree_kind kind, size_t text_bytes, int depth)
{
    struct document *document = parser->document;
    int line = line_of(parser->event.start_mark);
    document->text_bytes += text_bytes;
    if (depth > MAX_NESTING) {
        fail_at(parser, line, "nested deeper than the limit of %d levels", MAX_NESTING);
    } else if (document->trees->len >= MAX_VALUES || document->text_bytes > MAX_TEXT_BYTES) {
        fail_at(parser, line, "over the limit of %d values or %d MiB, with aliases expanded",
                MAX_VALUES, MAX_TEXT_BYTES >> 20);
    } else {
        return document_add(document, kind, line, parser->override);
    }
    return NULL;
}

static struct tree *copy(struct parser *parser, const struct tree *original, int depth)
{
    size_t key_bytes = original->key != NULL ? strlen(original->key) : 0;
    struct tree *tree = add(parser, original->kind, strlen(original->text) + key_bytes, depth);
    if (tree == NULL) {
        return NULL;
    }
    GPtrArray *children = tree->children;
    *tree = *original;
    tree->children = children;
    for (guint i = 0; i < tree_size(original); i++) {
        struct tree *child = copy(parser, tree_at(original, i), depth + 1);
        if (child == NULL) {
            return NULL;
        }
        g_ptr_array_add(children, child);
    }
    return tree;
}

static struct tree *parse_alias(struct parser *parser, int depth)
{
    const char *name = (const char *)parser->event.data.alias.anchor;
    const struct tree *original = g_hash_table_lookup(parser->anchors, name);
    int line = line_of(parser->event.start_mark);
    if (original == NULL) {
        fail_at(parser, line, "the alias *%s has no finished anchor &%s before it", name, name);
        return NULL;
    }
    struct tree *tree = copy(parser, original, depth);
    if (tree != NULL) {
        *tree = (struct tree){tree->kind,
                              tree->text,
                              tree->quoted,
                              tree->children,
                              .line = line,
                              .key_line = line,
                              .override = parser->override};
    }
    return tree;
}

static struct tree *parse_scalar(struct parser *parser, int depth)
{
    const char *text = (const char *)parser->event.data.scalar.value;
    size_t size = parser->event.data.scalar.length;
    if (strlen(text) != size) {
        fail_at(parser, line_of(parser->event.start_mark), "text cannot hold a NUL character");
        return NULL;
    }
    struct tree *tree = add(parser, TREE_SCALAR, size, depth);
    if (tree != NULL) {
        tree->text = g_string_chunk_insert(parser->document->strings, text);
        tree->quoted = parser->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
                       g_strcmp0((const char *)parser->event.data.scalar.tag, YAML_STR_TAG) == 0;
    }
    return tree;
}

static struct tree *parse_value(struct parser *parser, int depth);

static bool fill_list(struct parser *parser, struct tree *list, int depth)
{
    while (advance(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT) {
            return true;
        }
        struct tree *item = parse_value(parser, depth + 1);
        if (item == NULL) {
            return false;
        }
        g_ptr_array_add(list->children, item);
    }
    return false;
}

/* The map's own keys win, and then those of the earlier source. */
static bool merge(struct parser *parser, struct tree *map, GHashTable *seen, struct tree *source)
{
    if (source->kind == TREE_SCALAR) {
        return fail_at(parser, source->line, "'<<' takes a mapping, or a list of them");
    }
    for (guint i = 0; i < tree_size(source); i++) {
        struct tree *child = tree_at(source, i);
        if (source->kind == TREE_LIST) {
            if (!merge(parser, map, seen, child)) {
                return false;
            }
        } else if (g_hash_table_insert(seen, (void *)child->key, child)) {
            child->merged = true;
            g_ptr_array_add(map->children, child);
        }
    }
    return true;
}

static struct tree *parse_entry(struct parser *parser, GHashTable *seen, int depth)
{
    const struct tree *key = parse_value(parser, depth);
    if (key == NULL) {
        return NULL;
    }
    if (key->kind != TREE_SCALAR) {
        fail_at(parser, key->line, "a key must be a word; put text with braces in quotes");
        return NULL;
    }
    const struct tree *earlier = g_hash_table_lookup(seen, key->text);
    if (earlier != NULL) {
        fail_at(parser, key->line, "repeated key '%s'; it is also on line %d", key->text,
                earlier->key_line);
        return NULL;
    }
    struct tree *value = advance(parser) ? parse_value(parser, depth) : NULL;
    if (value != NULL) {
        value->key = key->text;
        value->key_line = key->line;
        value->line = tree_is_null(value) ? key->line : value->line;
        g_hash_table_insert(seen, (void *)key->text, value);
    }
    return value;
}

static bool fill_map(struct parser *parser, struct tree *map, int depth)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    while (advance(parser)) {
        if (parser->event.type == YAML_MAPPING_END_EVENT) {
            struct tree *source = g_hash_table_lookup(seen, "<<");
            return source == NULL || merge(parser, map, seen, source);
        }
        struct tree *value = parse_entry(parser, seen, depth + 1);
        if (value == NULL) {
            return false;
        }
        if (strcmp(value->key, "<<") != 0) {
            g_ptr_array_add(map->children, value);
        }
    }
    return false;
}

static bool check_tag(struct parser *parser, const char *tag)
{
    static const char *const known[] = {YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG,
                                        YAML_NULL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG,   NULL};
    return tag == NULL || g_strv_contains(known, tag) ||
           fail_at(parser, line_of(parser->event.start_mark),
                   "unknown tag '%s'; put text that starts with ! in quotes", tag);
}

static struct tree *parse_value(struct parser *parser, int depth)
{
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT) {
        return parse_alias(parser, depth);
    }
    /* The events of scalars, sequences and mappings all begin with these two fields. */
    g_autofree char *anchor = g_strdup((const char *)event->data.scalar.anchor);
    if (!check_tag(parser, (const char *)event->data.scalar.tag)) {
        return NULL;
    }
    struct tree *tree = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        tree = parse_scalar(parser, depth);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        tree = add(parser, TREE_LIST, 0, depth);
        tree = tree != NULL && fill_list(parser, tree, depth) ? tree : NULL;
    } else {
        tree = add(parser, TREE_MAP, 0, depth);
        tree = tree != NULL && fill_map(parser, tree, depth) ? tree : NULL;
    }
    if (tree != NULL && anchor != NULL) {
        g_hash_table_insert(parser->anchors, g_steal_pointer(&anchor), tree);
    }
    return tree;
}

/* Empty documents don't count, so a file may end in `---`. */
static struct tree *parse_stream(struct parser *parser)
{
    struct tree *root = document_add(parser->document, TREE_SCALAR, 1, parser->override);
    while (advance(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT) {
            return root;
        }
        if (parser->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        int line = line_of(parser->event.start_mark);
        struct tree *tree = advance(parser) ? parse_value(parser, 1) : NULL;
        if (tree == NULL) {
            return NULL;
        }
        if (!tree_is_null(tree) && !tree_is_null(root)) {
            fail_at(parser, line, "a second document starts here; a file holds one scenario");
            return NULL;
        }
        root = tree_is_null(tree) ? root : tree;
    }
    return NULL;
}

struct tree *document_parse(struct document *document, const char *text, const char *override,
                            GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct parser parser = {document, text, override, .anchors = anchors, .error = error};
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, strlen(text));
    struct tree *root = parse_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return root;
}
