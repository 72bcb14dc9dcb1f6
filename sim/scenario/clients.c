/* The `clients` list: groups, the names of their members, and the locks that they take. */
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"
#include "sim/scenario/reader.h"

struct fleet {
    struct reader *reader;
    struct lock_settings lock; /* the top-level section */
    const struct tree *lock_map;
    GArray *clients;
    GArray *locks;
    GHashTable *by_key;  /* to the lock's index plus one */
    GHashTable *by_name; /* the same, for the first with that name */
    int64_t workers;
    int64_t listed_locks;
    size_t spent_bytes;
};

/* Counts multiply names, and groups repeat the lock's settings, so a short file could otherwise
 * fill the memory. */
static bool spend(struct fleet *fleet, const struct tree *place, size_t bytes)
{
    fleet->spent_bytes += bytes;
    return fleet->spent_bytes <= MAX_FLEET_BYTES ||
           reader_fail(fleet->reader, place,
                       "the clients' names, keys and lock settings are over the limit of %d MiB",
                       MAX_FLEET_BYTES >> 20);
}

static size_t settings_bytes(const struct lock_settings *lock)
{
    return strlen(lock->use) + (lock->folder != NULL ? strlen(lock->folder) : 0) +
           json_dumpb(lock->options, NULL, 0, JSON_COMPACT);
}

static bool add_lock(struct fleet *fleet, struct group *group, const struct tree *place,
                     const char *name)
{
    g_autofree char *key = g_strconcat(group->lock.key_prefix, name, NULL);
    int number = GPOINTER_TO_INT(g_hash_table_lookup(fleet->by_key, key));
    if (!spend(fleet, place, strlen(key))) {
        return false;
    }
    if (number == 0) {
        struct lock_spec lock = {.key = reader_keep(fleet->reader, g_steal_pointer(&key))};
        lock.name = lock.key + strlen(group->lock.key_prefix);
        number = (int)fleet->locks->len + 1;
        g_hash_table_insert(fleet->by_key, lock.key, GINT_TO_POINTER(number));
        if (!g_hash_table_contains(fleet->by_name, name)) {
            g_hash_table_insert(fleet->by_name, lock.name, GINT_TO_POINTER(number));
        }
        lock.resource = GPOINTER_TO_INT(g_hash_table_lookup(fleet->by_name, name)) - 1;
        g_array_append_val(fleet->locks, lock);
    }
    const struct lock_spec *lock = &g_array_index(fleet->locks, struct lock_spec, number - 1);
    group->locks[group->lock_count++] = number - 1;
    return strcmp(lock->name, name) == 0 ||
           reader_fail(fleet->reader, place, "the locks '%s' and '%s' would share the key '%s'",
                       lock->name, name, lock->key);
}

static bool make_room_for_locks(struct fleet *fleet, struct group *group, const struct tree *place,
                                int64_t count)
{
    fleet->listed_locks += count;
    if (count == 0) {
        return reader_fail(fleet->reader, place, "locks needs at least one name");
    }
    if (fleet->listed_locks > MAX_LOCKS) {
        return reader_fail(fleet->reader, place, "over the limit of %d locks", MAX_LOCKS);
    }
    group->locks = reader_new(fleet->reader, int, count);
    return true;
}

static bool add_numbered_locks(struct fleet *fleet, struct group *group, const struct tree *place,
                               int64_t count)
{
    bool added = make_room_for_locks(fleet, group, place, count);
    for (int i = 1; added && i <= count; i++) {
        char name[32];
        g_snprintf(name, sizeof name, "lock-%d", i);
        added = add_lock(fleet, group, place, count == 1 ? "lock" : name);
    }
    return added;
}

static bool read_locks(struct fleet *fleet, struct group *group, const struct tree *map)
{
    struct reader *reader = fleet->reader;
    struct tree *tree = tree_get(map, "locks");
    if (tree == NULL) {
        return add_numbered_locks(fleet, group, map, 1);
    }
    if (tree->kind == TREE_SCALAR && !tree_is_null(tree) &&
        tree->text[strspn(tree->text, "0123456789+-_.,")] == '\0') {
        int64_t count = 0;
        GError *cause = NULL;
        return count_parse(tree->text, 1, MAX_LOCKS, &count, &cause)
                   ? add_numbered_locks(fleet, group, tree, count)
                   : reader_fail_with(reader, tree, cause);
    }
    if (tree->kind == TREE_SCALAR && strchr(tree->text, ',') != NULL) {
        return reader_fail(reader, tree, "locks: put several names in brackets: [%s]", tree->text);
    }
    bool added =
        expect_list(reader, tree) && make_room_for_locks(fleet, group, tree, tree_size(tree));
    for (guint i = 0; added && i < tree_size(tree); i++) {
        const struct tree *item = tree_at(tree, i);
        added = expect_name(reader, item) && add_lock(fleet, group, item, item->text);
    }
    return added;
}

static bool add_target(struct fleet *fleet, const struct tree *place, char *name, int first,
                       int count)
{
    struct target target = {TARGET_CLIENTS, first, count};
    if (!g_hash_table_insert(fleet->reader->targets, name, g_memdup2(&target, sizeof target))) {
        return reader_fail(fleet->reader, place, "the name '%s' is given to two clients or groups",
                           name);
    }
    return spend(fleet, place, strlen(name));
}

static bool add_members(struct fleet *fleet, struct group *group, const struct tree *map)
{
    struct reader *reader = fleet->reader;
    const struct tree *place = tree_get(map, "name") != NULL ? tree_get(map, "name") : map;
    group->first_client = (int)fleet->clients->len;
    fleet->workers += (int64_t)group->count * group->threads;
    if (group->first_client + group->count > MAX_CLIENTS || fleet->workers > MAX_WORKERS) {
        return reader_fail(reader, map, "over the limit of %d clients or %d workers", MAX_CLIENTS,
                           MAX_WORKERS);
    }
    if (g_str_has_prefix(group->name, "redis") &&
        g_regex_match_simple("^redis(-[0-9]+)?$", group->name, 0, 0)) {
        return reader_fail(reader, place, "the name '%s' is a server's", group->name);
    }
    bool added = add_target(fleet, place, group->name, group->first_client, group->count);
    for (int i = 0; added && i < group->count; i++) {
        struct client_spec client = {reader_keep(reader, member_name(group, i)), group};
        added =
            group->count == 1 || add_target(fleet, place, client.name, group->first_client + i, 1);
        g_array_append_val(fleet->clients, client);
    }
    return added;
}

static bool read_group(struct fleet *fleet, const struct tree *list, guint index)
{
    struct reader *reader = fleet->reader;
    struct tree *map = tree_at(list, index);
    struct group *group = &reader->scenario->groups[reader->scenario->group_count++];
    group->name = tree_size(list) == 1
                      ? "client"
                      : reader_keep(reader, g_strdup_printf("client%u", index + 1));
    group->lock = fleet->lock;
    json_incref(group->lock.options);
    section_preset(reader, &group_section, group);
    if (tree_is_null(map)) {
        return reader_fail(reader, map, "this item of clients is empty");
    }
    if (!section_read(reader, &group_section, map, group)) {
        return false;
    }
    struct tree *lock_map = tree_get(map, "lock");
    return read_lock(reader, lock_map, &group->lock) &&
           finish_lock(reader, lock_map, fleet->lock_map, &group->lock) &&
           spend(fleet, map, settings_bytes(&group->lock)) && add_members(fleet, group, map) &&
           read_locks(fleet, group, map);
}

static bool overrides_key(const struct tree *group, const char *key)
{
    const struct tree *lock = tree_get(group, "lock");
    if (strcmp(key, "use") == 0 || strcmp(key, "driver") == 0) {
        return tree_get(lock, "use") != NULL || tree_get(lock, "driver") != NULL;
    }
    return strcmp(key, "options") != 0 && tree_get(lock, key) != NULL;
}

/* A sweep over a setting that reaches no client would pass for evidence that it doesn't matter. */
static bool check_reach(const struct fleet *fleet, const struct tree *list)
{
    for (guint i = 0; i < tree_size(fleet->lock_map); i++) {
        const struct tree *entry = tree_at(fleet->lock_map, i);
        bool reaches = entry->override == NULL;
        for (guint group = 0; !reaches && group < tree_size(list); group++) {
            reaches = !overrides_key(tree_at(list, group), entry->key);
        }
        if (!reaches) {
            return reader_fail(
                fleet->reader, entry,
                "this has no effect, since every group has its own; set clients.0.lock.%s instead",
                entry->key);
        }
    }
    return true;
}

static bool read_groups(struct fleet *fleet, struct tree *list)
{
    struct reader *reader = fleet->reader;
    if (!expect_list(reader, list)) {
        return false;
    }
    if (tree_size(list) == 0) {
        return reader_fail(reader, list, "clients needs at least one item, such as '- name: app'");
    }
    reader->scenario->groups =
        reader_new(reader, struct group, MIN(tree_size(list), MAX_CLIENTS + 1));
    bool read = true;
    for (guint i = 0; read && i < tree_size(list); i++) {
        read = read_group(fleet, list, i);
    }
    return read && check_reach(fleet, list);
}

bool read_clients(struct reader *reader, struct tree *list, struct tree *shared_lock)
{
    struct scenario *scenario = reader->scenario;
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct fleet fleet = {.reader = reader,
                          .lock = {.use = "watchlock", .options = json_object()},
                          .lock_map = shared_lock,
                          .clients = g_array_new(FALSE, FALSE, sizeof(struct client_spec)),
                          .locks = g_array_new(FALSE, FALSE, sizeof(struct lock_spec)),
                          .by_key = by_key,
                          .by_name = by_name};
    section_preset(reader, &lock_section, &fleet.lock);
    bool read = read_lock(reader, shared_lock, &fleet.lock) && read_groups(&fleet, list);
    json_decref(fleet.lock.options);
    scenario->client_count = (int)fleet.clients->len;
    scenario->clients = reader_keep(reader, g_array_free(fleet.clients, FALSE));
    scenario->lock_count = (int)fleet.locks->len;
    scenario->locks = reader_keep(reader, g_array_free(fleet.locks, FALSE));
    return read;
}
