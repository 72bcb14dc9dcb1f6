/* Reads a whole document: the top level, the servers and the expectations, and then `--speed`. */
#include <string.h>

#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"
#include "sim/scenario/reader.h"
#include "sim/timing/limits.h"

static bool read_plain(struct reader *reader, const struct section *section, struct tree *map)
{
    section_preset(reader, section, reader->scenario);
    return section_read(reader, section, map, reader->scenario);
}

static bool expect_entries(struct reader *reader, struct tree *map, const char *noun,
                           const char *(*word)(int))
{
    g_autofree const char **names = key_words(word);
    if (map == NULL) {
        return true;
    }
    bool fine = expect_map(reader, map, map->key) && expect_keys(reader, map, noun, names);
    for (guint i = 0; fine && i < tree_size(map); i++) {
        fine = expect_scalar(reader, tree_at(map, i));
    }
    return fine;
}

static bool read_config(struct reader *reader, struct tree *map)
{
    if (!expect_entries(reader, map, "or disallowed Redis setting", redis_setting_word)) {
        return false;
    }
    char **config = reader->scenario->redis.config =
        reader_new(reader, char *, 2 * tree_size(map) + 1);
    for (const struct redis_setting *setting = redis_settings; setting->name != NULL; setting++) {
        const struct tree *tree = tree_get(map, setting->name);
        if (tree == NULL) {
            continue;
        }
        g_autofree char *pattern = g_strdup_printf("\\A(%s)\\z", setting->pattern);
        *config++ = (char *)setting->name;
        *config++ = reader_keep(reader, g_strdup(tree->text));
        if (!g_regex_match_simple(pattern, tree->text, 0, 0)) {
            return reader_fail(reader, tree, "%s takes a value such as %s, not '%s'", setting->name,
                               setting->example, tree->text);
        }
    }
    return true;
}

/* NULL if the count suits the topology. */
static const char *nodes_needed(const struct redis_settings *redis)
{
    switch (redis->topology) {
    case TOPOLOGY_SINGLE:
        return redis->nodes == 1 ? NULL : "1; for more, set 'topology'";
    case TOPOLOGY_REPLICATED:
        return redis->nodes >= 2 ? NULL : "2 or more";
    case TOPOLOGY_CLUSTER:
        return redis->nodes % 3 == 0 ? NULL : "a multiple of 3";
    default:
        return redis->nodes >= 3 ? NULL : "3 or more";
    }
}

static bool read_redis(struct reader *reader, struct tree *map)
{
    struct redis_settings *redis = &reader->scenario->redis;
    redis->failover_after_us = default_failover_after_us(reader->scenario);
    if (!read_plain(reader, &redis_section, map)) {
        return false;
    }
    redis->nodes = redis->nodes > 0 ? redis->nodes : default_nodes(redis->topology);
    if (nodes_needed(redis) != NULL) {
        return reader_fail(reader, tree_get(map, "nodes"), "nodes: the %s topology takes %s",
                           topology_names[redis->topology], nodes_needed(redis));
    }
    const struct tree *failover = tree_get(map, "failover-after");
    if (failover != NULL && redis->topology < TOPOLOGY_SENTINEL) {
        return reader_fail(reader, failover, "'failover-after' only goes with sentinel or cluster");
    }
    return read_config(reader, tree_get(map, "config"));
}

static bool is_duration(const struct limit *limit)
{
    return limit_kind_find(limit->name)->source == FIGURE_PERCENTILE;
}

static bool read_limits(struct reader *reader, struct tree *map, struct expectation *expect)
{
    if (!expect_entries(reader, map, "limit", limit_word)) {
        return false;
    }
    expect->limits = reader_new(reader, struct limit, tree_size(map));
    for (guint i = 0; i < tree_size(map); i++) {
        const struct tree *tree = tree_at(map, i);
        struct limit *limit = &expect->limits[expect->limit_count++];
        GError *cause = NULL;
        limit->name = (char *)tree->key;
        if (is_duration(limit) ? !duration_parse(tree->text, &limit->bound, &cause)
                               : !count_parse(tree->text, 0, SEED_MAX, &limit->bound, &cause)) {
            return reader_fail_with(reader, tree, cause);
        }
        if (limit->bound < 0) {
            return reader_fail(reader, tree, "%s: '%s' cannot be negative", tree->key, tree->text);
        }
    }
    return true;
}

static bool read_expect(struct reader *reader, struct tree *map)
{
    struct scenario *scenario = reader->scenario;
    struct expect_keys keys = {.grace_us = NO_VALUE};
    if (!section_read(reader, &expect_section, map, &keys)) {
        return false;
    }
    for (int i = 0; i < scenario->group_count; i++) {
        struct group *group = &scenario->groups[i];
        group->grace_us =
            keys.grace_us != NO_VALUE ? keys.grace_us : default_grace_us(&group->lock);
    }
    scenario->expect = keys.expect;
    return read_limits(reader, tree_get(map, "limits"), &scenario->expect);
}

static bool settle_engine(struct reader *reader, const struct tree *engine)
{
    struct scenario *scenario = reader->scenario;
    if (engine != NULL && !scenario->live && needs_live_engine(scenario)) {
        return reader_fail(reader, engine, "drivers, sentinel and cluster need 'engine: live'");
    }
    scenario->live |= needs_live_engine(scenario);
    return true;
}

static void apply_speed(struct scenario *scenario)
{
    double speed = scenario->speed;
    section_scale(&top_section, scenario, speed);
    section_scale(&network_section, scenario, speed);
    section_scale(&redis_section, scenario, speed);
    for (int i = 0; i < scenario->group_count; i++) {
        struct group *group = &scenario->groups[i];
        section_scale(&group_section, group, speed);
        section_scale(&lock_section, &group->lock, speed);
        group->lock.lease_us += (MILLISECOND - group->lock.lease_us % MILLISECOND) % MILLISECOND;
        group->grace_us = scaled_us(group->grace_us, speed);
    }
    for (int i = 0; i < scenario->fault_count; i++) {
        section_scale(&fault_section, &scenario->faults[i], speed);
    }
    for (int i = 0; i < scenario->expect.limit_count; i++) {
        struct limit *limit = &scenario->expect.limits[i];
        limit->bound = is_duration(limit) ? scaled_us(limit->bound, speed) : limit->bound;
    }
}

/* Top-level keys that start with `x-` are a place for anchors, as in Compose files. */
static void drop_extensions(struct tree *root)
{
    guint kept = 0;
    for (guint i = 0; i < tree_size(root); i++) {
        if (!g_str_has_prefix(tree_at(root, i)->key, "x-")) {
            root->children->pdata[kept++] = tree_at(root, i);
        }
    }
    g_ptr_array_set_size(root->children, (int)kept);
}

static char *name_of_file(const char *path)
{
    g_autofree char *file = g_path_get_basename(path);
    char *dot = strrchr(file, '.');
    return g_utf8_make_valid(file, dot != NULL && dot > file ? dot - file : -1);
}

bool check_root(struct reader *reader)
{
    const struct tree *root = reader->document.root;
    if (root->kind != TREE_MAP) {
        return reader_fail(reader, root, "%s; the smallest is 'clients: [{name: app}]'",
                           tree_is_null(root) ? "the scenario is empty"
                                              : "a scenario is made of 'key: value' pairs");
    }
    return true;
}

bool read_scenario(struct reader *reader)
{
    struct tree *root = reader->document.root;
    drop_extensions(root);
    reader->scenario->name = reader_keep(reader, name_of_file(reader->scenario->path));
    bool read = read_plain(reader, &top_section, root) &&
                read_clients(reader, tree_get(root, "clients"), tree_get(root, "lock")) &&
                read_plain(reader, &resource_section, tree_get(root, "resource")) &&
                read_plain(reader, &network_section, tree_get(root, "network")) &&
                read_redis(reader, tree_get(root, "redis")) &&
                read_faults(reader, tree_get(root, "faults")) &&
                read_expect(reader, tree_get(root, "expect")) &&
                settle_engine(reader, tree_get(root, "engine"));
    if (read) {
        apply_speed(reader->scenario);
    }
    return read;
}
