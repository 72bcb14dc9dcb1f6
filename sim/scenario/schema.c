#include "sim/scenario/schema.h"

#include "sim/scenario/bounds.h"
#include "sim/scenario/document.h"
#include "sim/scenario/keys.h"
#include "sim/timing/limits.h"

#define DURATION "[+-]?([0-9]*\\.?[0-9]+ *[A-Za-z]+ *)+"

static json_t *choices_of(const struct key *key)
{
    json_t *words = json_array();
    for (int i = 0; key->word(i) != NULL; i++) {
        json_array_append_new(words, json_string(key->word(i)));
    }
    return json_pack("{so}", "enum", words);
}

/* The words that it takes beside its usual values, each after the separator. */
static char *other_words(const struct key *key, const char *separator, const char *quote)
{
    GString *words = g_string_new(NULL);
    const struct {
        unsigned flag;
        const char *word;
    } all[] = {{KEY_FOREVER, "forever"}, {KEY_NEVER, "never"}, {KEY_WORK, "work"}};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (key->flags & all[i].flag) {
            g_string_append_printf(words, "%s%s%s%s", separator, quote, all[i].word, quote);
        }
    }
    return g_string_free(words, FALSE);
}

static json_t *duration_schema(const struct key *key)
{
    g_autofree char *words = other_words(key, "|", "");
    return json_pack("{ss so}", "type", "string", "pattern",
                     json_sprintf("^(" DURATION "%s%s)$",
                                  key->type == VALUE_RANGE ? "(\\.\\. *" DURATION ")?" : "",
                                  words));
}

static json_t *count_schema(double low, double high)
{
    return json_pack("{ss sI sI}", "type", "integer", "minimum", (json_int_t)low, "maximum",
                     (json_int_t)high);
}

static json_t *either(json_t *one, json_t *other)
{
    return json_pack("{s[oo]}", "anyOf", one, other);
}

static json_t *of_type(const char *type)
{
    return json_pack("{ss}", "type", type);
}

/* The loader takes `name: 42` as text, too. */
static json_t *text_schema(void)
{
    return json_pack("{s[ss]}", "type", "string", "number");
}

static json_t *list_of(json_t *items)
{
    return json_pack("{s[ss] so}", "type", "array", "null", "items", items);
}

static json_t *closed_map(json_t *entries)
{
    return json_pack("{s[ss] so sb}", "type", "object", "null", "properties", entries,
                     "additionalProperties", false);
}

static json_t *entries_schema(const struct key *key)
{
    json_t *entries = json_object();
    for (int i = 0; key->word(i) != NULL; i++) {
        json_t *value = NULL;
        if (key->type == VALUE_CONFIG) {
            value = json_pack("{s[sss] s[s]}", "type", "string", "integer", "boolean", "examples",
                              redis_settings[i].example);
        } else if (limit_kinds[i].source == FIGURE_PERCENTILE) {
            value = duration_schema(&(struct key){.type = VALUE_DURATION});
        } else {
            value = json_pack("{ss si}", "type", "integer", "minimum", 0);
        }
        json_object_set_new(entries, key->word(i), value);
    }
    return closed_map(entries);
}

static json_t *section_schema(const struct section *section);

static json_t *value_schema(const struct key *key)
{
    switch (key->type) {
    case VALUE_TRUTH:
        return of_type("boolean");
    case VALUE_SWITCH:
    case VALUE_WORD:
        return choices_of(key);
    case VALUE_COUNT:
    case VALUE_BIG_COUNT:
        return key->flags & KEY_FOREVER ? either(count_schema(key->low, key->high),
                                                 json_pack("{ss}", "const", "forever"))
                                        : count_schema(key->low, key->high);
    case VALUE_NUMBER:
        return json_pack("{ss sf sf}", "type", "number", "minimum", key->low, "maximum", key->high);
    case VALUE_DURATION:
    case VALUE_RANGE:
        return duration_schema(key);
    case VALUE_SEEDS:
        return json_pack("{s[ss] si ss}", "type", "integer", "string", "minimum", 1, "pattern",
                         "^[0-9_]+( *\\.\\. *[0-9_]+)?$");
    case VALUE_MOMENT:
        return json_pack("{ss ss}", "type", "string", "pattern",
                         "^(before|after) +[A-Za-z0-9_.]+( +in +(acquire|renew|release))?$");
    case VALUE_PROPERTIES:
        return either(list_of(choices_of(key)), choices_of(key));
    case VALUE_COMMAND:
        return either(list_of(text_schema()), of_type("string"));
    case VALUE_LOCKS:
        return either(list_of(text_schema()),
                      either(count_schema(1, MAX_LOCKS), of_type("string")));
    case VALUE_OPTIONS:
        return either(of_type("object"), of_type("null"));
    case VALUE_CONFIG:
    case VALUE_LIMITS:
        return entries_schema(key);
    case VALUE_SECTION:
        return section_schema(key->section);
    case VALUE_SECTIONS:
        return list_of(section_schema(key->section));
    default:
        return text_schema();
    }
}

static json_t *section_schema(const struct section *section)
{
    json_t *entries = json_object();
    json_t *schema = closed_map(entries);
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        json_t *value = value_schema(key);
        json_object_set_new(value, "description", json_string(key->meaning));
        if (key->preset != NULL && key->preset[0] != '[') {
            json_object_set_new(value, "default",
                                key->type == VALUE_TEXT ? json_string(key->preset)
                                                        : scalar_to_json(key->preset));
        }
        if (key->flags & KEY_REQUIRED) {
            json_object_set_new(schema, "required", json_pack("[s]", key->name));
        }
        json_object_set_new(entries, key->name, value);
    }
    return schema;
}

char *schema_json(void)
{
    json_auto_t *schema = json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#",
                                    "title", "locksim scenario");
    json_object_update_new(schema, section_schema(&top_section));
    json_object_update_new(
        schema, json_pack("{ss s{sb}}", "type", "object", "patternProperties", "^x-", true));
    g_autofree char *text = json_dumps(schema, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    return g_strconcat(text, "\n", NULL);
}

static void append_choices(GString *out, const struct key *key)
{
    for (int i = 0; key->word(i) != NULL; i++) {
        g_string_append_printf(out, "%s`%s`", i > 0 ? ", " : "", key->word(i));
    }
}

static void append_type(GString *out, const struct key *key)
{
    static const char *const nouns[] = {
        [VALUE_TEXT] = "text",
        [VALUE_NAME] = "name",
        [VALUE_TRUTH] = "`true`, `false`",
        [VALUE_SWITCH] = "",
        [VALUE_WORD] = "",
        [VALUE_COUNT] = "count",
        [VALUE_BIG_COUNT] = "count",
        [VALUE_NUMBER] = "number",
        [VALUE_DURATION] = "duration",
        [VALUE_RANGE] = "duration, range",
        [VALUE_SEEDS] = "count, range",
        [VALUE_MOMENT] = "moment",
        [VALUE_PROPERTIES] = "list of properties",
        [VALUE_REFERENCE] = "text",
        [VALUE_COMMAND] = "list of words, command line",
        [VALUE_LOCKS] = "list of names, count",
        [VALUE_OPTIONS] = "mapping",
        [VALUE_CONFIG] = "mapping of ",
        [VALUE_LIMITS] = "mapping of the limits in `locksim list`",
        [VALUE_SECTION] = "section",
        [VALUE_SECTIONS] = "list of sections",
    };
    g_autofree char *words = other_words(key, ", ", "`");
    g_string_append_printf(out, "%s%s", nouns[key->type], words);
    if (key->type == VALUE_SWITCH || key->type == VALUE_WORD || key->type == VALUE_CONFIG) {
        append_choices(out, key);
    }
}

static void append_key(GString *out, const struct key *key)
{
    g_string_append_printf(out, "| `%s` | ", key->name);
    append_type(out, key);
    if (key->preset != NULL) {
        g_string_append_printf(out, " | `%s`", key->preset[0] != '\0' ? key->preset : "\"\"");
    } else {
        g_string_append(out, key->flags & KEY_REQUIRED ? " | required" : " |");
    }
    g_string_append_printf(out, " | %s |\n", key->meaning);
}

char *schema_markdown(void)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; all_sections[i] != NULL; i++) {
        if (all_sections[i] == &top_section) {
            g_string_append(out, "### Top level\n");
        } else {
            g_string_append_printf(out, "\n### `%s`\n", all_sections[i]->name);
        }
        g_string_append(out, "\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n");
        for (const struct key *key = all_sections[i]->keys; key->name != NULL; key++) {
            append_key(out, key);
        }
    }
    return g_string_free(out, FALSE);
}
