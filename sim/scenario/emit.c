#include "sim/scenario/emit.h"

#include <string.h>
#include <yaml.h>

#include "sim/scenario/document.h"

static int append_output(void *out, unsigned char *bytes, size_t size)
{
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return 1;
}

static int add_scalar(yaml_document_t *yaml, const char *text, yaml_scalar_style_t style)
{
    return yaml_document_add_scalar(yaml, NULL, (const yaml_char_t *)text, -1, style);
}

/* Quoted if it would otherwise be read as a number, a boolean or nothing, or take several lines. */
static int add_text(yaml_document_t *yaml, const char *text)
{
    json_auto_t *unquoted = scalar_to_json(text);
    bool plain = json_is_string(unquoted) && strchr(text, '\n') == NULL;
    return add_scalar(yaml, text, plain ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

/* With the fewest digits that read back as the same number. */
static int add_literal(yaml_document_t *yaml, const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (json_is_real(value) && g_ascii_strtod(text, NULL) != json_real_value(value)) {
        g_free(text);
        text = json_dumps(value, JSON_ENCODE_ANY);
    }
    return add_scalar(yaml, text, YAML_PLAIN_SCALAR_STYLE);
}

static int add_value(yaml_document_t *yaml, json_t *value, int depth)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *child = NULL;
    if (json_is_object(value)) {
        int map = yaml_document_add_mapping(
            yaml, NULL, depth == 0 ? YAML_BLOCK_MAPPING_STYLE : YAML_FLOW_MAPPING_STYLE);
        json_object_foreach(value, key, child)
        {
            int key_node = add_text(yaml, key);
            yaml_document_append_mapping_pair(yaml, map, key_node,
                                              add_value(yaml, child, depth + 1));
        }
        return map;
    }
    if (json_is_array(value)) {
        int list = yaml_document_add_sequence(
            yaml, NULL, depth == 1 ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
        json_array_foreach(value, index, child)
        {
            yaml_document_append_sequence_item(yaml, list, add_value(yaml, child, depth + 1));
        }
        return list;
    }
    return json_is_string(value) ? add_text(yaml, json_string_value(value))
                                 : add_literal(yaml, value);
}

char *emit_yaml(json_t *map)
{
    GString *out = g_string_new(NULL);
    yaml_document_t yaml;
    yaml_emitter_t emitter;
    yaml_document_initialize(&yaml, NULL, NULL, NULL, 1, 1);
    add_value(&yaml, map, 0);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &yaml); /* which deletes the document */
    yaml_emitter_delete(&emitter);
    return g_string_free(out, FALSE);
}
