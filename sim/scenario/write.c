/* Turns a scenario back into keys and values, leaving out every default. That one form is both what
 * is printed and what is compared. */
#include <string.h>

#include "sim/scenario/duration.h"
#include "sim/scenario/emit.h"
#include "sim/scenario/load.h"
#include "sim/scenario/names.h"
#include "sim/scenario/reader.h"
#include "sim/timing/limits.h"

struct writer {
    const struct scenario *scenario;
    bool to_compare;     /* scripts by their text, and nothing that depends on where files lie */
    GHashTable *digests; /* of scripts, which groups share */
};

static json_t *take_string(char *text)
{
    json_t *json = bytes_to_json(text);
    g_free(text);
    return json;
}

static json_t *durations_to_json(const struct key *key, struct range us)
{
    if (us.low == EXTEND_AFTER_WORK) {
        return json_string("work");
    }
    if (us.low == FOREVER && !(key->flags & KEY_FOREVER)) {
        return key->flags & KEY_NEVER ? json_string("never") : NULL;
    }
    return json_string(duration_range(us).text);
}

static json_t *properties_to_json(property_set set)
{
    json_t *list = set != 0 ? json_array() : NULL;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (set & 1U << i) {
            json_array_append_new(list, json_string(properties[i].name));
        }
    }
    return list;
}

static json_t *seeds_to_json(struct range seeds)
{
    return seeds.low == 1 && seeds.high > 1
               ? json_integer(seeds.high)
               : json_sprintf("%" G_GINT64_FORMAT "..%" G_GINT64_FORMAT, seeds.low, seeds.high);
}

/* NULL if the field has no value. */
static json_t *field_to_json(const struct key *key, const void *field)
{
    switch (key->type) {
    case VALUE_TEXT:
    case VALUE_NAME:
        return json_string(*(char *const *)field);
    case VALUE_TRUTH:
        return json_boolean(*(const bool *)field);
    case VALUE_SWITCH:
        return json_string(key->word(*(const bool *)field));
    case VALUE_WORD:
        return json_string(key->word((int)*(const unsigned *)field));
    case VALUE_COUNT:
        return json_integer(*(const int *)field);
    case VALUE_BIG_COUNT:
        return *(const int64_t *)field == FOREVER ? NULL : json_integer(*(const int64_t *)field);
    case VALUE_NUMBER:
        return *(const double *)field == 0 ? NULL : json_real(*(const double *)field);
    case VALUE_DURATION:
        return durations_to_json(key,
                                 (struct range){*(const int64_t *)field, *(const int64_t *)field});
    case VALUE_RANGE:
        return durations_to_json(key, *(const struct range *)field);
    case VALUE_SEEDS:
        return seeds_to_json(*(const struct range *)field);
    case VALUE_MOMENT:
        return ((const struct moment *)field)->side ? take_string(moment_name(field)) : NULL;
    case VALUE_PROPERTIES:
        return properties_to_json(*(const property_set *)field);
    default:
        return NULL;
    }
}

static bool is_preset(const struct key *key, const json_t *value)
{
    if (key->preset == NULL) {
        return false;
    }
    json_auto_t *preset =
        json_is_string(value) ? json_string(key->preset) : scalar_to_json(key->preset);
    return json_equal(value, preset);
}

/* `given` is taken. It holds the keys that have no field, and a null for each key to leave out. */
static json_t *section_to_json(const struct section *section, const void *base, json_t *given)
{
    json_t *map = json_object();
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        json_auto_t *value = json_incref(json_object_get(given, key->name));
        value = value != NULL ? value : field_to_json(key, (const char *)base + key->offset);
        bool empty = (json_is_object(value) || json_is_array(value)) &&
                     json_object_size(value) + json_array_size(value) == 0;
        if (value != NULL && !json_is_null(value) && !empty && !is_preset(key, value)) {
            json_object_set(map, key->name, value);
        }
    }
    json_decref(given);
    return map;
}

static json_t *leave_out_if(bool condition)
{
    return condition ? json_null() : NULL;
}

static json_t *use_to_json(const struct writer *writer, const struct lock_settings *lock)
{
    if (!writer->to_compare || lock->kind != LOCK_LUA) {
        return bytes_to_json(lock->use);
    }
    if (!g_hash_table_contains(writer->digests, lock->script)) {
        g_hash_table_insert(writer->digests, lock->script,
                            g_compute_checksum_for_string(G_CHECKSUM_SHA256, lock->script, -1));
    }
    return json_string(g_hash_table_lookup(writer->digests, lock->script));
}

static json_t *lock_to_json(const struct writer *writer, const struct lock_settings *lock)
{
    json_t *given = json_pack("{sO so*}", "options", lock->options, "renew-every",
                              leave_out_if(lock->renew_every_us == default_renew_every_us(lock)));
    if (lock->kind != LOCK_DRIVER) {
        json_object_set_new(given, "use", use_to_json(writer, lock));
        return section_to_json(&lock_section, lock, given);
    }
    json_t *words = json_array();
    for (char **word = lock->driver; *word != NULL; word++) {
        json_array_append_new(words, json_string(*word));
    }
    json_object_set_new(given, "driver", words);
    if (!writer->to_compare) {
        json_object_set_new(given, "folder", bytes_to_json(lock->folder));
    }
    return section_to_json(&lock_section, lock, given);
}

static json_t *locks_to_json(const struct scenario *scenario, const struct group *group)
{
    json_auto_t *names = json_array();
    bool numbered = true;
    for (int i = 0; i < group->lock_count; i++) {
        const char *name = scenario->locks[group->locks[i]].name;
        g_autofree char *usual = g_strdup_printf("lock-%d", i + 1);
        numbered &= strcmp(name, group->lock_count == 1 ? "lock" : usual) == 0;
        json_array_append_new(names, json_string(name));
    }
    if (!numbered) {
        return json_incref(names);
    }
    return group->lock_count > 1 ? json_integer(group->lock_count) : json_null();
}

/* Moves to the top level each lock setting that all the groups share. */
static json_t *hoist_lock(json_t *groups)
{
    json_t *shared = json_copy(json_object_get(json_array_get(groups, 0), "lock"));
    size_t index = 0;
    json_t *group = NULL;
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_array_foreach(groups, index, group)
    {
        json_object_foreach_safe(shared, next, key, value)
        {
            if (!json_equal(value, json_object_get(json_object_get(group, "lock"), key))) {
                json_object_del(shared, key);
            }
        }
    }
    if (json_object_get(shared, "driver") == NULL) {
        json_object_del(shared, "folder");
    }
    json_array_foreach(groups, index, group)
    {
        json_object_foreach(shared, key, value)
        {
            json_object_del(json_object_get(group, "lock"), key);
        }
        if (json_object_size(json_object_get(group, "lock")) == 0) {
            json_object_del(group, "lock");
        }
    }
    return shared;
}

static json_t *groups_to_json(const struct writer *writer)
{
    json_t *groups = json_array();
    for (int i = 0; i < writer->scenario->group_count; i++) {
        const struct group *group = &writer->scenario->groups[i];
        json_t *given = json_pack("{so so}", "locks", locks_to_json(writer->scenario, group),
                                  "lock", lock_to_json(writer, &group->lock));
        json_array_append_new(groups, section_to_json(&group_section, group, given));
    }
    return groups;
}

static json_t *redis_to_json(const struct scenario *scenario)
{
    const struct redis_settings *redis = &scenario->redis;
    json_t *config = json_object();
    for (char **entry = redis->config; *entry != NULL; entry += 2) {
        json_object_set_new(config, entry[0], json_string(entry[1]));
    }
    bool usual_failover = redis->topology < TOPOLOGY_SENTINEL ||
                          redis->failover_after_us == default_failover_after_us(scenario);
    return section_to_json(&redis_section, scenario,
                           json_pack("{so so* so*}", "config", config, "nodes",
                                     leave_out_if(redis->nodes == default_nodes(redis->topology)),
                                     "failover-after", leave_out_if(usual_failover)));
}

static json_t *fault_to_json(const struct scenario *scenario, const struct fault_spec *fault)
{
    struct target usual = default_target(scenario, fault->kind);
    json_t *given =
        json_pack("{so* so*}", "by",
                  leave_out_if(fault->kind != FAULT_DELAY && fault->kind != FAULT_CLOCK_JUMP),
                  "rate", leave_out_if(fault->kind != FAULT_CLOCK_DRIFT));
    if (fault_kinds[fault->kind].on_client != NULL || fault->target.kind != usual.kind ||
        fault->target.count != usual.count) {
        json_object_set_new(given, "target", take_string(target_name(scenario, fault->target)));
    }
    if (fault->from != default_far_end(fault->target)) {
        json_object_set_new(given, "from",
                            take_string(far_end_name(fault->from, fault->from_node)));
    }
    return section_to_json(&fault_section, fault, given);
}

static json_t *expect_to_json(const struct scenario *scenario)
{
    struct expect_keys keys = {scenario->expect, scenario->groups[0].grace_us};
    bool usual_grace = true;
    for (int i = 0; i < scenario->group_count; i++) {
        usual_grace &= scenario->groups[i].grace_us == default_grace_us(&scenario->groups[i].lock);
    }
    json_t *limits = json_object();
    for (int i = 0; i < scenario->expect.limit_count; i++) {
        const struct limit *limit = &scenario->expect.limits[i];
        bool is_duration = limit_kind_find(limit->name)->source == FIGURE_PERCENTILE;
        json_object_set_new(limits, limit->name,
                            is_duration ? json_string(duration_exact(limit->bound).text)
                                        : json_integer(limit->bound));
    }
    return section_to_json(
        &expect_section, &keys,
        json_pack("{so so*}", "limits", limits, "grace", leave_out_if(usual_grace)));
}

static json_t *scenario_to_json(const struct scenario *scenario, bool to_compare)
{
    g_autoptr(GHashTable) digests = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    json_t *groups = groups_to_json(&(struct writer){scenario, to_compare, digests});
    json_t *faults = json_array();
    for (int i = 0; i < scenario->fault_count; i++) {
        json_array_append_new(faults, fault_to_json(scenario, &scenario->faults[i]));
    }
    json_t *given =
        json_pack("{so* so so}", "lock", hoist_lock(groups), "clients", groups, "faults", faults);
    json_object_set_new(given, "resource", section_to_json(&resource_section, scenario, NULL));
    json_object_set_new(given, "network", section_to_json(&network_section, scenario, NULL));
    json_object_set_new(given, "redis", redis_to_json(scenario));
    json_object_set_new(given, "expect", expect_to_json(scenario));
    json_object_set_new(given, "engine",
                        leave_out_if(scenario->live == needs_live_engine(scenario)));
    json_object_set_new(given, "seeds", leave_out_if(to_compare));
    json_object_set_new(given, "description", leave_out_if(to_compare));
    return section_to_json(&top_section, scenario, given);
}

bool scenario_same(const struct scenario *left, const struct scenario *right)
{
    json_auto_t *left_json = scenario_to_json(left, true);
    json_auto_t *right_json = scenario_to_json(right, true);
    return json_equal(left_json, right_json);
}

char *scenario_to_yaml(const struct scenario *scenario)
{
    json_auto_t *json = scenario_to_json(scenario, false);
    return emit_yaml(json);
}
