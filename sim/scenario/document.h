/* YAML as a tree whose nodes know where they were written. Aliases and merge keys are expanded
 * into copies, so changing one node never changes another. */
#pragma once

#include <jansson.h>

#include "sim/base/error.h"

enum tree_kind { TREE_SCALAR, TREE_LIST, TREE_MAP };

struct tree {
    enum tree_kind kind;
    const char *text;    /* of a scalar */
    bool quoted;         /* so it is text, whatever it looks like */
    GPtrArray *children; /* empty for a scalar */
    const char *key;     /* in a map */
    bool merged;         /* it came through `<<`, so it yields to a key spelt another way */
    int line;
    int key_line;
    const char *override; /* the KEY=VALUE that it came from, or NULL */
};

/* Owns its trees and their text. */
struct document {
    const char *path;
    struct tree *root;
    GPtrArray *trees;
    GStringChunk *strings;
    size_t text_bytes;
};

/* The path must outlive the document. */
void document_init(struct document *document, const char *path);
void document_clear(struct document *document);

/* Parses the file's text or, with `override`, a value from the command line. */
struct tree *document_parse(struct document *document, const char *text, const char *override,
                            GError **error);
/* Applies one KEY=VALUE, which must outlive the document. */
bool document_override(struct document *document, const char *override, GError **error);
struct tree *document_add(struct document *document, enum tree_kind kind, int line,
                          const char *override);

/* Sets *error to "FILE:LINE: cause" and returns false. */
bool document_fail(const struct document *document, const struct tree *tree, GError **error,
                   const char *format, ...) G_GNUC_PRINTF(4, 5);

/* These three take NULL for an empty tree. */
guint tree_size(const struct tree *tree);
struct tree *tree_get(const struct tree *map, const char *key);
bool tree_is_null(const struct tree *tree);

static inline struct tree *tree_at(const struct tree *tree, guint index)
{
    return tree->children->pdata[index];
}

/* 1, 0, or -1 if the word is not one of YAML's for true and false. */
int truth_of(const char *word);
/* Unquoted scalars become numbers, booleans and nulls where they look like them. */
json_t *tree_to_json(const struct tree *tree);
json_t *scalar_to_json(const char *text);
