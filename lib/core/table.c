#include "lib/core/table.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BUCKET_COUNT 8

bool wl_table_init(struct wl_table *table, size_t key_offset, uint64_t seed)
{
    *table = (struct wl_table){.key_offset = key_offset, .seed = seed};
    table->buckets = calloc(FIRST_BUCKET_COUNT, sizeof(struct wl_entry *));
    table->bucket_count = table->buckets != NULL ? FIRST_BUCKET_COUNT : 0;
    return table->buckets != NULL;
}

void wl_table_free(struct wl_table *table)
{
    free(table->buckets);
}

/* FNV-1a. The seed keeps names that come from outside from being chosen to collide. */
static uint32_t hash_of(const struct wl_table *table, const unsigned char *key, size_t size)
{
    uint64_t hash = table->seed;
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ key[i]) * UINT64_C(0x100000001b3);
    }
    return (uint32_t)((hash * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static struct wl_entry **bucket_of(const struct wl_table *table, uint32_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

struct wl_entry *wl_table_find(const struct wl_table *table, const void *key, size_t size)
{
    uint32_t hash = hash_of(table, key, size);
    for (struct wl_entry *entry = *bucket_of(table, hash); entry != NULL; entry = entry->next) {
        if (entry->hash == hash && entry->key_size == size &&
            memcmp((char *)entry + table->key_offset, key, size) == 0) {
            return entry;
        }
    }
    return NULL;
}

static void insert(struct wl_table *table, struct wl_entry *entry)
{
    struct wl_entry **bucket = bucket_of(table, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

/* Without memory the chains just get longer. */
static void grow(struct wl_table *table)
{
    struct wl_table old = *table;
    struct wl_entry **buckets = calloc(2 * old.bucket_count, sizeof(struct wl_entry *));
    if (buckets == NULL) {
        return;
    }
    table->buckets = buckets;
    table->bucket_count *= 2;
    for (struct wl_entry *entry = wl_table_next(&old, NULL), *next; entry != NULL; entry = next) {
        next = wl_table_next(&old, entry);
        insert(table, entry);
    }
    free(old.buckets);
}

void *wl_table_add(struct wl_table *table, size_t member_size, const void *key, size_t size)
{
    size_t key_end = table->key_offset + size + 1;
    struct wl_entry *entry = calloc(1, member_size > key_end ? member_size : key_end);
    if (entry == NULL) {
        return NULL;
    }
    memcpy((char *)entry + table->key_offset, key, size);
    entry->hash = hash_of(table, key, size);
    entry->key_size = (uint32_t)size;
    if (++table->count > table->bucket_count) {
        grow(table);
    }
    insert(table, entry);
    return entry;
}

void wl_table_remove(struct wl_table *table, struct wl_entry *entry)
{
    struct wl_entry **place = bucket_of(table, entry->hash);
    while (*place != entry) {
        place = &(*place)->next;
    }
    *place = entry->next;
    table->count--;
}

struct wl_entry *wl_table_next(const struct wl_table *table, const struct wl_entry *entry)
{
    if (entry != NULL && entry->next != NULL) {
        return entry->next;
    }
    size_t i = entry != NULL ? (size_t)(bucket_of(table, entry->hash) - table->buckets) + 1 : 0;
    while (i < table->bucket_count && table->buckets[i] == NULL) {
        i++;
    }
    return i < table->bucket_count ? table->buckets[i] : NULL;
}
