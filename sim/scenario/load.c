#include "sim/scenario/load.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/reader.h"

/* Stops just past the limit, so that a device or a huge file is refused at once. */
static GString *read_bytes(const char *path, GError **error)
{
    FILE *file = fopen(path, "rbe");
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[16384];
    while (file != NULL && !feof(file) && !ferror(file) && bytes->len <= MAX_FILE_BYTES) {
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
    }
    bool failed = file == NULL || ferror(file);
    if (failed) {
        error_set(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    } else if (bytes->len > MAX_FILE_BYTES) {
        error_set(error, ERROR_INPUT, "cannot read %s: it is over the size limit of %d MiB", path,
                  MAX_FILE_BYTES >> 20);
    }
    if (file != NULL) {
        (void)fclose(file);
    }
    return failed || bytes->len > MAX_FILE_BYTES ? NULL : g_steal_pointer(&bytes);
}

char *read_text_file(const char *path, GError **error)
{
    g_autoptr(GString) bytes = read_bytes(path, error);
    if (bytes == NULL) {
        return NULL;
    }
    /* YAML allows UTF-16 behind a byte-order mark, and PowerShell writes it. */
    bool wide =
        g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff");
    gsize size = bytes->len;
    g_autofree char *converted =
        wide ? g_convert(bytes->str, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    const char *text = wide ? converted : bytes->str;
    if (text == NULL || strlen(text) != size) {
        error_set(error, ERROR_INPUT, "cannot read %s: it is not text; save it as UTF-8", path);
        return NULL;
    }
    return g_strdup(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0));
}

/* It takes the text. */
static struct scenario *scenario_new(const char *path, char *text, double speed)
{
    struct scenario *scenario = g_new0(struct scenario, 1);
    scenario->path = g_strdup(path);
    scenario->speed = speed > 0 ? speed : 1;
    scenario->source = g_new(struct scenario_source, 1);
    *scenario->source = (struct scenario_source){
        .text = text,
        .start_folder = g_get_current_dir(),
        .overrides = g_new0(char *, 1),
        .scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .memory = g_ptr_array_new_with_free_func(g_free),
    };
    return scenario;
}

void scenario_free(struct scenario *scenario)
{
    if (scenario == NULL) {
        return;
    }
    struct scenario_source *source = scenario->source;
    for (int i = 0; i < scenario->group_count; i++) {
        json_decref(scenario->groups[i].lock.options);
    }
    g_ptr_array_unref(source->memory);
    g_hash_table_unref(source->scripts);
    g_strfreev(source->overrides);
    g_free(source->start_folder);
    g_free(source->text);
    g_free(source);
    g_free(scenario->path);
    g_free(scenario);
}

static void add_override(struct scenario_source *source, char *override)
{
    guint count = g_strv_length(source->overrides);
    source->overrides = g_renew(char *, source->overrides, count + 2);
    source->overrides[count] = override;
    source->overrides[count + 1] = NULL;
}

static void add_overrides(struct scenario_source *source, const char *const *overrides)
{
    for (; overrides != NULL && *overrides != NULL; overrides++) {
        add_override(source, g_strdup(*overrides));
    }
}

/* Fills in a new scenario from its source, or frees it. */
static struct scenario *build(struct scenario *scenario, GError **error)
{
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct reader reader = {.scenario = scenario, .targets = targets, .error = error};
    struct document *document = &reader.document;
    document_init(document, scenario->path);
    document->root = document_parse(document, scenario->source->text, NULL, error);
    bool built = document->root != NULL && check_root(&reader);
    for (char **override = scenario->source->overrides; built && *override != NULL; override++) {
        built = document_override(document, *override, error);
    }
    built = built && read_scenario(&reader);
    document_clear(document);
    if (!built) {
        g_clear_pointer(&scenario, scenario_free);
    }
    return scenario;
}

static struct scenario *build_changed(const char *path, char *text,
                                      const struct scenario_changes *changes, GError **error)
{
    struct scenario *scenario = scenario_new(path, text, changes != NULL ? changes->speed : 1);
    add_overrides(scenario->source, changes != NULL ? changes->overrides : NULL);
    return build(scenario, error);
}

struct scenario *scenario_load(const char *path, const struct scenario_changes *changes,
                               GError **error)
{
    char *text = read_text_file(path, error);
    return text != NULL ? build_changed(path, text, changes, error) : NULL;
}

struct scenario *scenario_parse(const char *text, const char *folder,
                                const struct scenario_changes *changes, GError **error)
{
    g_autofree char *path = g_build_filename(folder != NULL ? folder : ".", "scenario.yaml", NULL);
    return build_changed(path, g_strdup(text), changes, error);
}

struct scenario *scenario_vary(const struct scenario *scenario, const char *const *overrides,
                               GError **error)
{
    struct scenario *varied =
        scenario_new(scenario->path, g_strdup(scenario->source->text), scenario->speed);
    GHashTableIter scripts;
    void *use = NULL;
    void *script = NULL;
    g_hash_table_iter_init(&scripts, scenario->source->scripts);
    while (g_hash_table_iter_next(&scripts, &use, &script)) {
        g_hash_table_insert(varied->source->scripts, g_strdup(use), g_strdup(script));
    }
    add_overrides(varied->source, scenario_overrides(scenario));
    add_overrides(varied->source, overrides);
    return build(varied, error);
}

const char *scenario_text(const struct scenario *scenario)
{
    return scenario->source->text;
}

const char *const *scenario_overrides(const struct scenario *scenario)
{
    return (const char *const *)scenario->source->overrides;
}

json_t *bytes_to_json(const char *bytes)
{
    json_t *text = json_string(bytes);
    g_autofree char *encoded =
        text == NULL ? g_base64_encode((const guchar *)bytes, strlen(bytes)) : NULL;
    return text != NULL ? text : json_pack("{ss}", "base64", encoded);
}

/* Empty if it is neither of the forms that bytes_to_json() writes. */
static char *bytes_of(const json_t *json)
{
    const char *encoded = json_string_value(json_object_get(json, "base64"));
    if (encoded == NULL) {
        return g_strdup(json_is_string(json) ? json_string_value(json) : "");
    }
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(encoded, &size);
    return g_strndup((const char *)bytes, size);
}

char *scenario_store(const struct scenario *scenario)
{
    const struct scenario_source *source = scenario->source;
    json_t *overrides = json_array();
    json_t *scripts = json_array();
    for (char **override = source->overrides; *override != NULL; override++) {
        json_array_append_new(overrides, bytes_to_json(*override));
    }
    g_autoptr(GList) uses =
        g_list_sort(g_hash_table_get_keys(source->scripts), (GCompareFunc)strcmp);
    for (const GList *use = uses; use != NULL; use = use->next) {
        const char *script = g_hash_table_lookup(source->scripts, use->data);
        json_array_append_new(scripts, json_pack("{soso}", "use", bytes_to_json(use->data), "text",
                                                 bytes_to_json(script)));
    }
    json_auto_t *stored =
        json_pack("{so so so so sf so}", "path", bytes_to_json(scenario->path), "folder",
                  bytes_to_json(source->start_folder), "text", bytes_to_json(source->text),
                  "overrides", overrides, "speed", scenario->speed, "scripts", scripts);
    return json_dumps(stored, JSON_COMPACT);
}

struct scenario *scenario_restore(const char *stored, GError **error)
{
    json_auto_t *json = json_loads(stored, 0, NULL);
    g_autofree char *path = bytes_of(json_object_get(json, "path"));
    g_autofree char *folder = bytes_of(json_object_get(json, "folder"));
    if (path[0] == '\0' || !g_path_is_absolute(folder)) {
        error_set(error, ERROR_INPUT, "the stored scenario is damaged");
        return NULL;
    }
    struct scenario *scenario = scenario_new(path, bytes_of(json_object_get(json, "text")),
                                             json_number_value(json_object_get(json, "speed")));
    struct scenario_source *source = scenario->source;
    size_t index = 0;
    json_t *item = NULL;
    g_free(source->start_folder);
    source->start_folder = g_steal_pointer(&folder);
    source->restored = true;
    json_array_foreach(json_object_get(json, "overrides"), index, item)
    {
        add_override(source, bytes_of(item));
    }
    json_array_foreach(json_object_get(json, "scripts"), index, item)
    {
        g_hash_table_insert(source->scripts, bytes_of(json_object_get(item, "use")),
                            bytes_of(json_object_get(item, "text")));
    }
    return build(scenario, error);
}
