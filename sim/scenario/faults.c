/* The `faults` list: targets, triggers, and which keys go with which fault. */
#include <string.h>

#include "sim/scenario/bounds.h"
#include "sim/scenario/names.h"
#include "sim/scenario/reader.h"

static bool has_replicas(const struct redis_settings *redis)
{
    return redis->topology == TOPOLOGY_REPLICATED || redis->topology == TOPOLOGY_SENTINEL ||
           (redis->topology == TOPOLOGY_CLUSTER && redis->nodes > 3);
}

static bool uses_links(const struct fault_spec *fault)
{
    return fault->kind == FAULT_PARTITION || fault->kind == FAULT_DELAY;
}

/* A client's name wins over a word such as `holder`. */
static void offer(struct reader *reader, const char *word, struct target target)
{
    if (!g_hash_table_contains(reader->targets, word)) {
        g_hash_table_insert(reader->targets, reader_keep(reader, g_strdup(word)),
                            g_memdup2(&target, sizeof target));
    }
}

static void offer_words(struct reader *reader)
{
    const struct scenario *scenario = reader->scenario;
    for (enum target_kind kind = TARGET_HOLDER; kind <= TARGET_REPLICA; kind++) {
        if (target_word(kind) != NULL) {
            offer(reader, target_word(kind), (struct target){.kind = kind});
        }
    }
    offer(reader, "all", (struct target){TARGET_CLIENTS, 0, scenario->client_count});
    offer(reader, "redis", (struct target){TARGET_NODES, 0, scenario->redis.nodes});
    for (int node = 0; node < scenario->redis.nodes; node++) {
        g_autofree char *name = far_end_name(FROM_NODE, node);
        offer(reader, name, (struct target){TARGET_NODES, node, 1});
    }
}

/* A group of one also answers to NAME-1, so that `count` can be varied under a fault. */
static const struct target *look_up(const struct reader *reader, const char *name)
{
    const struct target *target = g_hash_table_lookup(reader->targets, name);
    if (target != NULL || !g_str_has_suffix(name, "-1")) {
        return target;
    }
    g_autofree char *stem = g_strndup(name, strlen(name) - 2);
    target = g_hash_table_lookup(reader->targets, stem);
    bool is_group = target != NULL && target->kind == TARGET_CLIENTS &&
                    strcmp(reader->scenario->clients[target->first].group->name, stem) == 0;
    return is_group ? target : NULL;
}

static bool find_target(struct reader *reader, const struct tree *tree, struct target *target)
{
    g_autofree char *lower = g_ascii_strdown(tree->text, -1);
    const struct target *found = look_up(reader, tree->text);
    found = found != NULL ? found : look_up(reader, lower);
    if (found != NULL) {
        *target = *found;
        return true;
    }
    guint count = 0;
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(reader->targets, &count);
    qsort(names, count, sizeof *names, compare_names);
    GError *cause = NULL;
    name_refuse("target", tree->text, names, &cause);
    return reader_fail_with(reader, &(struct tree){.line = tree->line, .override = tree->override},
                            cause);
}

static bool read_target(struct reader *reader, const struct tree *map, struct fault_spec *fault)
{
    const struct redis_settings *redis = &reader->scenario->redis;
    const struct fault_info *info = &fault_kinds[fault->kind];
    const struct tree *tree = tree_get(map, "target");
    fault->target = default_target(reader->scenario, fault->kind);
    if (tree == NULL) {
        return info->on_client == NULL ||
               reader_fail(reader, map, "%s needs a 'target', such as holder or a client's name",
                           info->name);
    }
    if (!find_target(reader, tree, &fault->target)) {
        return false;
    }
    if (target_is_server(fault->target) && info->on_redis == NULL) {
        return reader_fail(reader, tree, "%s only applies to clients", info->name);
    }
    if ((fault->target.kind == TARGET_REPLICA && !has_replicas(redis)) ||
        (fault->target.kind == TARGET_PRIMARY && redis->topology == TOPOLOGY_QUORUM)) {
        return reader_fail(reader, tree, "this %s topology has no %s",
                           topology_names[redis->topology], target_word(fault->target.kind));
    }
    return true;
}

static bool check_topology(struct reader *reader, const struct tree *map, struct fault_spec *fault)
{
    const struct redis_settings *redis = &reader->scenario->redis;
    if (fault->kind == FAULT_MOVE_SLOT && redis->topology != TOPOLOGY_CLUSTER) {
        return reader_fail(reader, map, "move-slot needs 'topology: cluster'");
    }
    if (fault->kind != FAULT_FAILOVER) {
        return true;
    }
    if (!has_replicas(redis)) {
        return reader_fail(reader, map, "failover needs a replica, as in 'topology: replicated'");
    }
    /* One failover, not one for each server. */
    if (fault->target.kind == TARGET_NODES && fault->target.count > 1) {
        fault->target = default_target(reader->scenario, fault->kind);
    }
    return true;
}

static bool is_far_end_of(const struct scenario *scenario, struct target target, enum far_end end)
{
    if (!target_is_server(target)) {
        return end != FROM_CLIENTS && end != FROM_PRIMARY;
    }
    bool between_servers = end == FROM_PRIMARY || end == FROM_NODE;
    return end == FROM_ALL || end == FROM_CLIENTS ||
           (between_servers &&
            (has_replicas(&scenario->redis) || scenario->redis.topology == TOPOLOGY_CLUSTER));
}

static bool read_far_end(struct reader *reader, const struct tree *map, struct fault_spec *fault)
{
    const struct tree *tree = tree_get(map, "from");
    fault->from = default_far_end(fault->target);
    fault->from_node = -1;
    if (tree == NULL) {
        return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (enum far_end end = FROM_REDIS; end <= FROM_PRIMARY; end++) {
        int count = end == FROM_NODE ? reader->scenario->redis.nodes : 1;
        for (int i = 0; i < count && is_far_end_of(reader->scenario, fault->target, end); i++) {
            g_ptr_array_add(names, far_end_name(end, i));
            if (names_match(tree->text, names->pdata[names->len - 1])) {
                fault->from = end;
                fault->from_node = end == FROM_NODE ? i : -1;
                return true;
            }
        }
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *choices = g_strjoinv(", ", (char **)names->pdata);
    return reader_fail(reader, tree, "from: this target has no link to '%s'; choose from %s",
                       tree->text, choices);
}

static bool check_trigger(struct reader *reader, const struct tree *map)
{
    const struct tree *when = tree_get(map, "when");
    bool timed = tree_get(map, "at") != NULL || tree_get(map, "every") != NULL;
    if (when == NULL && !timed) {
        return reader_fail(reader, map, "this fault needs 'at', 'every' or 'when', as in 'at: 0s'");
    }
    if (when != NULL && timed) {
        return reader_fail(reader, when, "'when' cannot go with 'at' or 'every'");
    }
    return tree_get(map, "nth") == NULL || tree_get(map, "chance") == NULL ||
           reader_fail(reader, tree_get(map, "chance"), "give either 'nth' or 'chance', not both");
}

/* A key that would have no effect is a mistake. */
static bool check_keys(struct reader *reader, const struct tree *map,
                       const struct fault_spec *fault)
{
    enum fault_kind kind = fault->kind;
    bool has_moment = fault->when.side != MOMENT_NONE;
    bool stops_client =
        (kind == FAULT_PAUSE || kind == FAULT_CRASH) && !target_is_server(fault->target);
    const struct {
        const char *key;
        bool fits;
        bool needed;
        const char *partner;
    } rules[] = {
        {"part", stops_client, false, "a client's pause or crash"},
        {"from", uses_links(fault), false, "partition or delay"},
        {"direction", uses_links(fault), false, "partition or delay"},
        {"not-before", has_moment, false, "'when'"},
        {"nth", has_moment, false, "'when'"},
        {"chance", has_moment, false, "'when'"},
        {"for", !fault_kinds[kind].instant, false,
         "a fault that lasts, and this one is an instant"},
        {"by", kind == FAULT_DELAY || kind == FAULT_CLOCK_JUMP, true, "delay or clock-jump"},
        {"rate", kind == FAULT_CLOCK_DRIFT, true, "clock-drift"},
        {"old-primary", kind == FAULT_FAILOVER, false, "failover"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const struct tree *tree = tree_get(map, rules[i].key);
        if (tree != NULL && !rules[i].fits) {
            return reader_fail(reader, tree, "'%s' only goes with %s", rules[i].key,
                               rules[i].partner);
        }
        if (tree == NULL && rules[i].fits && rules[i].needed) {
            return reader_fail(reader, map, "%s needs '%s'", fault_kinds[kind].name, rules[i].key);
        }
    }
    if (kind == FAULT_CRASH && fault->part == PART_WATCHDOG) {
        return reader_fail(reader, tree_get(map, "part"),
                           "a watchdog cannot crash by itself; pause it with no 'for' instead");
    }
    return kind != FAULT_DELAY || fault->by_us.low >= 0 ||
           reader_fail(reader, tree_get(map, "by"), "by: a delay cannot be negative");
}

static bool read_fault(struct reader *reader, struct tree *map, struct fault_spec *fault)
{
    *fault = (struct fault_spec){
        .at_us = {FOREVER, FOREVER}, .every_us = {FOREVER, FOREVER}, .rate = 1, .line = map->line};
    section_preset(reader, &fault_section, fault);
    return section_read(reader, &fault_section, map, fault) && read_target(reader, map, fault) &&
           check_topology(reader, map, fault) && check_trigger(reader, map) &&
           check_keys(reader, map, fault) && read_far_end(reader, map, fault);
}

bool read_faults(struct reader *reader, struct tree *list)
{
    struct scenario *scenario = reader->scenario;
    if (!expect_list(reader, list)) {
        return false;
    }
    scenario->faults = reader_new(reader, struct fault_spec, tree_size(list));
    offer_words(reader);
    int triggers = 0;
    for (guint i = 0; i < tree_size(list); i++) {
        struct fault_spec *fault = &scenario->faults[scenario->fault_count++];
        if (!read_fault(reader, tree_at(list, i), fault)) {
            return false;
        }
        triggers += MAX(1, fault->target.count);
        if (triggers > MAX_TRIGGERS) {
            return reader_fail(reader, tree_at(list, i),
                               "over the limit of %d faults, counting one for each client hit",
                               MAX_TRIGGERS);
        }
    }
    return true;
}
