/* Framing for the Redis protocol, RESP2 and RESP3: where a message ends and what its items are,
 * without copying or allocating. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct slice {
    const char *bytes;
    size_t size;
};

/* The size of the first message; 0 if it is incomplete; -1 if it isn't RESP. */
ssize_t resp_frame(const char *bytes, size_t size);

/* Takes the next scalar off the front of whole messages, stepping into aggregates: a command's
 * words, one by one. A null is empty. Returns false at the end. */
bool resp_next(struct slice *rest, struct slice *item);

/* The value of a whole integer reply. */
bool resp_integer(struct slice message, int64_t *value);

/* Appends a command of `count` words, or of the words before a NULL. */
void resp_append(GString *out, const struct slice *words, size_t count);
void resp_append_words(GString *out, const char *const *words);

struct slice slice_of(const char *text);
/* Ignores ASCII case. */
bool slice_is(struct slice slice, const char *word);
bool slice_starts_with(struct slice slice, const char *prefix);
/* For a GHashTable whose keys point to slices. */
guint slice_hash(gconstpointer slice);
gboolean slice_equal(gconstpointer left, gconstpointer right);
