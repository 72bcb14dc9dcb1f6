/* What the parts of the loader share while they turn a document into a scenario. */
#pragma once

#include "sim/scenario/document.h"
#include "sim/scenario/keys.h"

/* Everything that the scenario was made from, and the memory that it points to. */
struct scenario_source {
    char *text;
    char *start_folder; /* the current folder when it was first loaded */
    char **overrides;
    GHashTable *scripts; /* their text, by `use` */
    bool restored;       /* from a history, so it may read no file */
    GPtrArray *memory;
};

struct reader {
    struct scenario *scenario;
    struct document document;
    GHashTable *targets; /* the name of each client and group, to its struct target */
    GError **error;
};

#define reader_fail(reader, tree, ...)                                                             \
    document_fail(&(reader)->document, tree, (reader)->error, __VA_ARGS__)

/* Fails with "KEY: cause" at the tree's place, and frees the cause. */
bool reader_fail_with(struct reader *reader, const struct tree *tree, GError *cause);
/* Hands memory to the scenario, which frees it. */
void *reader_keep(struct reader *reader, void *memory);
#define reader_new(reader, type, count) ((type *)reader_keep(reader, g_new0(type, count)))

/* Each fails unless the tree has that shape. A missing or empty value is an empty map or list. */
bool expect_scalar(struct reader *reader, const struct tree *tree);
bool expect_name(struct reader *reader, const struct tree *tree);
bool expect_map(struct reader *reader, const struct tree *tree, const char *what);
/* A lone value becomes a list of one. */
bool expect_list(struct reader *reader, struct tree *tree);
/* Checks a map's keys against the names, and respells them as those, for tree_get(). */
bool expect_keys(struct reader *reader, struct tree *map, const char *noun,
                 const char *const *names);

void section_preset(struct reader *reader, const struct section *section, void *base);
/* Checks the keys, and stores the values of those that have a field. `map` may be NULL. */
bool section_read(struct reader *reader, const struct section *section, struct tree *map,
                  void *base);
void section_scale(const struct section *section, void *base, double speed);
/* Never turns a duration into zero, and leaves `forever` as it is. */
int64_t scaled_us(int64_t us, double speed);

/* In the order in which they are needed. */
bool check_root(struct reader *reader);
bool read_scenario(struct reader *reader);
bool read_clients(struct reader *reader, struct tree *list, struct tree *shared_lock);
bool read_faults(struct reader *reader, struct tree *list);

/* Lays one `lock` section over the settings, which hold their own reference to `options`. */
bool read_lock(struct reader *reader, struct tree *map, struct lock_settings *lock);
/* Fills in what neither section gave, and refuses settings that cannot work. */
bool finish_lock(struct reader *reader, const struct tree *own, const struct tree *shared,
                 struct lock_settings *lock);

/* Reads a text file of a bounded size, and takes off any byte-order mark. */
char *read_text_file(const char *path, GError **error);
/* A string, or {"base64": ...} for a path or a script that isn't UTF-8. */
json_t *bytes_to_json(const char *bytes);
