/* Framing for the Redis protocol, RESP2 and RESP3: where a message ends and what its items are,
 * without copying or allocating. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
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

/* Appends a line such as ":3" or "*2". */
void resp_append_number(GString *out, char type, size_t length);
/* Appends a command of `count` words, or of the words before a NULL. */
void resp_append(GString *out, const struct slice *words, size_t count);
void resp_append_words(GString *out, const char *const *words);

/* Appends a whole message as Redis would have sent it in RESP2, given that its shape is the same.
 */
void resp_downgrade(GString *out, struct slice message);

/* Inline, so that the length of a literal costs nothing. */
static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

/* Ignores ASCII case. */
static inline bool slice_is(struct slice slice, const char *word)
{
    size_t size = strlen(word);
    return slice.size == size && (memcmp(slice.bytes, word, size) == 0 ||
                                  g_ascii_strncasecmp(slice.bytes, word, size) == 0);
}

static inline bool slice_starts_with(struct slice slice, const char *prefix)
{
    size_t size = strlen(prefix);
    return slice.size >= size && memcmp(slice.bytes, prefix, size) == 0;
}

/* For a GHashTable whose keys point to slices. */
guint slice_hash(gconstpointer slice);
gboolean slice_equal(gconstpointer left, gconstpointer right);
