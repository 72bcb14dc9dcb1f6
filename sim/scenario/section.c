/* Reads a section's keys and values as the table describes them. */
#include <math.h>
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"
#include "sim/scenario/reader.h"

static const char *label_of(const struct tree *tree)
{
    return tree->key != NULL ? tree->key : "this item";
}

bool reader_fail_with(struct reader *reader, const struct tree *tree, GError *cause)
{
    reader_fail(reader, tree, "%s%s%s", tree->key != NULL ? tree->key : "",
                tree->key != NULL ? ": " : "", cause->message);
    g_error_free(cause);
    return false;
}

void *reader_keep(struct reader *reader, void *memory)
{
    g_ptr_array_add(reader->scenario->source->memory, memory);
    return memory;
}

bool expect_scalar(struct reader *reader, const struct tree *tree)
{
    if (tree->kind != TREE_SCALAR) {
        return reader_fail(reader, tree, "%s takes a single value, not a %s", label_of(tree),
                           tree->kind == TREE_LIST ? "list" : "mapping");
    }
    return !tree_is_null(tree) || reader_fail(reader, tree, "%s has no value", label_of(tree));
}

bool expect_name(struct reader *reader, const struct tree *tree)
{
    if (!expect_scalar(reader, tree)) {
        return false;
    }
    bool printable = true;
    for (const char *next = tree->text; *next != '\0'; next = g_utf8_next_char(next)) {
        printable &= !g_unichar_iscntrl(g_utf8_get_char(next));
    }
    return (printable && tree->text[0] != '\0' && strlen(tree->text) <= MAX_NAME_BYTES) ||
           reader_fail(reader, tree, "a name has 1 to %d bytes and no control characters",
                       MAX_NAME_BYTES);
}

bool expect_map(struct reader *reader, const struct tree *tree, const char *what)
{
    if (tree_is_null(tree) || tree->kind == TREE_MAP) {
        return true;
    }
    if (tree->kind == TREE_LIST) {
        return reader_fail(reader, tree, "%s takes 'key: value' pairs, not a list", what);
    }
    return reader_fail(reader, tree, "%s takes 'key: value' pairs, not '%s'", what, tree->text);
}

bool expect_list(struct reader *reader, struct tree *tree)
{
    if (tree_is_null(tree) || tree->kind == TREE_LIST) {
        return true;
    }
    if (tree->kind == TREE_MAP) {
        return reader_fail(reader, tree, "%s takes a list; start each item with '- '",
                           label_of(tree));
    }
    struct tree *item = document_add(&reader->document, TREE_SCALAR, 0, NULL);
    *item = *tree;
    tree->kind = TREE_LIST;
    tree->children = g_ptr_array_new();
    g_ptr_array_add(tree->children, item);
    return true;
}

static struct tree place_of_key(const struct tree *entry)
{
    return (struct tree){.line = entry->key_line, .override = entry->override};
}

bool expect_keys(struct reader *reader, struct tree *map, const char *noun,
                 const char *const *names)
{
    for (guint i = 0; i < tree_size(map); i++) {
        struct tree *entry = tree_at(map, i);
        struct tree place = place_of_key(entry);
        GError *cause = NULL;
        int index = name_choose(noun, entry->key, names, &cause);
        if (index < 0) {
            return reader_fail_with(reader, &place, cause);
        }
        const char *typed = entry->key;
        entry->key = names[index];
        const struct tree *first = tree_get(map, entry->key);
        if (first != entry && !entry->merged) {
            return reader_fail(reader, &place, "repeated key '%s'; it is also on line %d", typed,
                               first->key_line);
        }
        if (first != entry) {
            g_ptr_array_remove_index(map->children, i--);
        }
    }
    return true;
}

static bool means_forever(const struct key *key, const char *text)
{
    return (key->flags & (KEY_FOREVER | KEY_NEVER)) != 0 &&
           names_match(text, key->flags & KEY_NEVER ? "never" : "forever");
}

static bool parse_durations(const struct key *key, const char *text, struct range *us,
                            GError **error)
{
    if (means_forever(key, text) || ((key->flags & KEY_WORK) && names_match(text, "work"))) {
        us->low = us->high = means_forever(key, text) ? FOREVER : EXTEND_AFTER_WORK;
        return true;
    }
    if (!duration_parse_range(text, us, error)) {
        return false;
    }
    if (key->type == VALUE_DURATION && us->low != us->high) {
        return error_set(error, ERROR_INPUT, "takes one duration, not the range '%s'", text);
    }
    if ((key->flags & KEY_POSITIVE) && us->low <= 0) {
        return error_set(error, ERROR_INPUT, "'%s' must be above zero", text);
    }
    return us->low >= 0 || (key->flags & KEY_SIGNED) ||
           error_set(error, ERROR_INPUT, "'%s' cannot be negative", text);
}

static bool parse_number(const struct key *key, const char *text, double *number, GError **error)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    /* Only a probability: 1% as a clock's rate could mean 0.01 or 1.01. */
    if (key->high == 1 && end > text && strcmp(end + strspn(end, " "), "%") == 0) {
        *number /= 100;
        end += strlen(end);
    }
    return (end > text && *end == '\0' && *number >= key->low && *number <= key->high) ||
           error_set(error, ERROR_INPUT, "'%s' is not a number from %g to %g", text, key->low,
                     key->high);
}

static bool parse_count(const struct key *key, const char *text, void *field, GError **error)
{
    int64_t count = FOREVER;
    if (!means_forever(key, text) &&
        !count_parse(text, (int64_t)key->low, (int64_t)key->high, &count, error)) {
        return false;
    }
    if (key->type == VALUE_COUNT) {
        *(int *)field = (int)count;
    } else {
        *(int64_t *)field = count;
    }
    return true;
}

static bool parse_word(const struct key *key, const char *text, void *field, GError **error)
{
    g_autofree const char **words = key_words(key->word);
    const char *noun = key->type == VALUE_PROPERTIES ? "property" : "value";
    int index = name_choose(noun, text, words, error);
    if (index < 0) {
        return false;
    }
    if (key->type == VALUE_PROPERTIES) {
        *(property_set *)field |= 1U << index;
    } else if (key->type == VALUE_SWITCH) {
        *(bool *)field = index == 1;
    } else {
        *(unsigned *)field = (unsigned)index;
    }
    return true;
}

static bool parse_field(struct reader *reader, const struct key *key, const char *text, void *field,
                        GError **error)
{
    struct range us = {0};
    bool parsed = true;
    switch (key->type) {
    case VALUE_TRUTH:
        *(bool *)field = truth_of(text) == 1;
        return truth_of(text) >= 0 ||
               error_set(error, ERROR_INPUT, "'%s' is neither true nor false", text);
    case VALUE_SWITCH:
    case VALUE_WORD:
    case VALUE_PROPERTIES:
        return parse_word(key, text, field, error);
    case VALUE_COUNT:
    case VALUE_BIG_COUNT:
        return parse_count(key, text, field, error);
    case VALUE_NUMBER:
        return parse_number(key, text, field, error);
    case VALUE_DURATION:
        parsed = parse_durations(key, text, &us, error);
        *(int64_t *)field = us.low;
        return parsed;
    case VALUE_RANGE:
        return parse_durations(key, text, field, error);
    case VALUE_SEEDS:
        return seeds_parse(text, field, error);
    case VALUE_MOMENT:
        parsed = moment_parse(text, field, error);
        reader_keep(reader, ((struct moment *)field)->command);
        return parsed;
    default:
        *(char **)field = reader_keep(reader, g_strdup(text));
        return true;
    }
}

static bool read_scalar(struct reader *reader, const struct key *key, const struct tree *tree,
                        void *field)
{
    if (key->type == VALUE_TEXT && tree_is_null(tree)) {
        return parse_field(reader, key, "", field, NULL);
    }
    GError *cause = NULL;
    return (key->type == VALUE_NAME ? expect_name(reader, tree) : expect_scalar(reader, tree)) &&
           (parse_field(reader, key, tree->text, field, &cause) ||
            reader_fail_with(reader, tree, cause));
}

static bool read_field(struct reader *reader, const struct key *key, struct tree *tree, void *field)
{
    if (key->type != VALUE_PROPERTIES) {
        return read_scalar(reader, key, tree, field);
    }
    bool read = expect_list(reader, tree);
    for (guint i = 0; read && i < tree_size(tree); i++) {
        read = read_scalar(reader, key, tree_at(tree, i), field);
    }
    return read;
}

void section_preset(struct reader *reader, const struct section *section, void *base)
{
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        if (key->type < VALUE_PROPERTIES && key->preset != NULL) {
            parse_field(reader, key, key->preset, (char *)base + key->offset, NULL);
        }
    }
}

/* A key at the wrong level is a slip of indentation or of memory, so say where it goes. */
static bool check_placement(struct reader *reader, const struct section *section,
                            const struct tree *entry)
{
    if (section_key(section, entry->key) != NULL) {
        return true;
    }
    struct tree place = place_of_key(entry);
    if (strchr(entry->key, ':') != NULL || strstr(entry->key, "：") != NULL) {
        return reader_fail(reader, &place, "'%s' needs a plain colon and a space after the key",
                           entry->key);
    }
    for (const struct section *const *other = all_sections; *other != NULL; other++) {
        if (section_key(*other, entry->key) != NULL) {
            return *other == &top_section
                       ? reader_fail(reader, &place,
                                     "unknown key '%s'; it belongs at the top level", entry->key)
                       : reader_fail(reader, &place, "unknown key '%s'; it belongs under '%s'",
                                     entry->key, (*other)->name);
        }
    }
    return true;
}

static bool check_section(struct reader *reader, const struct section *section, struct tree *map)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        g_ptr_array_add(names, (void *)key->name);
    }
    g_ptr_array_add(names, NULL);
    bool fine = expect_map(reader, map, section->name);
    for (guint i = 0; fine && i < tree_size(map); i++) {
        fine = check_placement(reader, section, tree_at(map, i));
    }
    return fine && expect_keys(reader, map, "key", (const char *const *)names->pdata);
}

bool section_read(struct reader *reader, const struct section *section, struct tree *map,
                  void *base)
{
    if (!check_section(reader, section, map)) {
        return false;
    }
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        struct tree *tree = tree_get(map, key->name);
        if (tree == NULL && (key->flags & KEY_REQUIRED)) {
            return reader_fail(reader, map, "'%s' is missing", key->name);
        }
        if (tree != NULL && key->type == VALUE_REFERENCE && !expect_scalar(reader, tree)) {
            return false;
        }
        if (tree != NULL && key->type < VALUE_REFERENCE &&
            !read_field(reader, key, tree, (char *)base + key->offset)) {
            return false;
        }
    }
    return true;
}

int64_t scaled_us(int64_t us, double speed)
{
    if (us == 0 || us >= EXTEND_AFTER_WORK) {
        return us;
    }
    double size_us = CLAMP(round(fabs((double)us) / speed), 1, DURATION_MAX_US);
    return (int64_t)copysign(size_us, (double)us);
}

void section_scale(const struct section *section, void *base, double speed)
{
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        void *field = (char *)base + key->offset;
        if (key->type == VALUE_DURATION) {
            *(int64_t *)field = scaled_us(*(int64_t *)field, speed);
        } else if (key->type == VALUE_RANGE) {
            struct range *us = field;
            *us = (struct range){scaled_us(us->low, speed), scaled_us(us->high, speed)};
        }
    }
}
