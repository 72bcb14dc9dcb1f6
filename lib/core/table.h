/* A hash table inside its members. A member's key lies at a fixed distance after its entry. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct wl_entry {
    struct wl_entry *next;
    uint32_t hash;
    uint32_t key_size;
};

struct wl_table {
    struct wl_entry **buckets;
    size_t bucket_count;
    size_t count;
    size_t key_offset;
    uint64_t seed;
};

/* Returns false without memory. */
bool wl_table_init(struct wl_table *table, size_t key_offset, uint64_t seed);
/* The members are the caller's to free. */
void wl_table_free(struct wl_table *table);

struct wl_entry *wl_table_find(const struct wl_table *table, const void *key, size_t size);
/* Adds a zeroed member of `member_size` bytes, which starts with its entry, with a copy of the key
 * and a NUL. The caller frees it after removing it. Returns NULL without memory. */
void *wl_table_add(struct wl_table *table, size_t member_size, const void *key, size_t size);
void wl_table_remove(struct wl_table *table, struct wl_entry *entry);
/* The first entry for NULL, and NULL after the last. */
struct wl_entry *wl_table_next(const struct wl_table *table, const struct wl_entry *entry);
