#include "sim/scenario/keys.h"

#include "sim/scenario/bounds.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"
#include "sim/timing/limits.h"

#define WORDS(function, ...)                                                                       \
    static const char *function(int index)                                                         \
    {                                                                                              \
        return (__VA_ARGS__);                                                                      \
    }

WORDS(engine_word, (const char *[]){"virtual", "live", NULL}[index])
WORDS(persistence_word, (const char *[]){"none", "aof", NULL}[index])
WORDS(old_primary_word, (const char *[]){"dies", "lives", NULL}[index])
WORDS(topology_word, topology_names[index])
WORDS(part_word, part_names[index])
WORDS(direction_word, direction_names[index])
WORDS(fault_word, index < FAULT_KIND_COUNT ? fault_kinds[index].name : NULL)

#define TOP(field) offsetof(struct scenario, field)
#define LOCK(field) offsetof(struct lock_settings, field)
#define GROUP(field) offsetof(struct group, field)
#define FAULT(field) offsetof(struct fault_spec, field)
#define EXPECT(field) offsetof(struct expect_keys, field)

static const struct key top_keys[] = {
    {"name", VALUE_NAME, TOP(name), .meaning = "Its name in results. Default: the file's name."},
    {"description", VALUE_TEXT, TOP(description), "", .meaning = "Shown in the report."},
    {"duration", VALUE_DURATION, TOP(duration_us), "10m", "How long each seed runs.",
     .flags = KEY_POSITIVE},
    {"seeds", VALUE_SEEDS, TOP(seeds), "1",
     .meaning = "A count N runs seeds 1 to N; `7..7` runs seed 7."},
    {"engine", VALUE_SWITCH, TOP(live), .word = engine_word,
     .meaning = "Default: `virtual`, unless a driver or the topology needs `live`."},
    {"lock", VALUE_SECTION, .meaning = "The lock under test.", .section = &lock_section},
    {"clients", VALUE_SECTIONS, .meaning = "Groups of identical client processes.",
     .flags = KEY_REQUIRED, .section = &group_section},
    {"resource", VALUE_SECTION, .meaning = "What the lock protects.", .section = &resource_section},
    {"network", VALUE_SECTION, .meaning = "The clients' links.", .section = &network_section},
    {"redis", VALUE_SECTION, .meaning = "The servers.", .section = &redis_section},
    {"faults", VALUE_SECTIONS, .meaning = "What goes wrong, and when.", .section = &fault_section},
    {"expect", VALUE_SECTION, .meaning = "What counts as a pass.", .section = &expect_section},
    {0},
};

static const struct key lock_keys[] = {
    {"use", VALUE_REFERENCE, .preset = "watchlock",
     .meaning = "`watchlock`, a bundled lock (see `locksim list`) or the path of a `.lua` file."},
    {"driver", VALUE_COMMAND,
     .meaning = "Instead of `use`: a program that wraps a real library. Implies the live engine."},
    {"folder", VALUE_REFERENCE,
     .meaning = "Where the driver starts. Default: the scenario's folder."},
    {"lease", VALUE_DURATION, LOCK(lease_us), "30s",
     "The key's time to live, in whole milliseconds.", .flags = KEY_POSITIVE},
    {"renew-every", VALUE_DURATION, LOCK(renew_every_us), .flags = KEY_POSITIVE | KEY_NEVER,
     .meaning = "`never` gives a fixed lease. Default: a third of the lease."},
    {"timeout", VALUE_DURATION, LOCK(timeout_us), "3s",
     "For one Redis command, or one reply from the resource.", .flags = KEY_POSITIVE},
    {"retry-every", VALUE_DURATION, LOCK(retry_every_us), "100ms",
     "Between a polling lock's attempts.", .flags = KEY_POSITIVE},
    {"key-prefix", VALUE_TEXT, LOCK(key_prefix), "",
     .meaning = "A lock's Redis key is this plus its name."},
    {"options", VALUE_OPTIONS, .meaning = "Passed to the lock, with keys as typed."},
    {0},
};

static const struct key group_keys[] = {
    {"name", VALUE_NAME, GROUP(name),
     .meaning =
         "With `count` above 1, the clients are NAME-1, NAME-2 and so on. Default: `client`, "
         "or `client1`, `client2` and so on among several groups."},
    {"count", VALUE_COUNT, GROUP(count), "1", "Processes.", .low = 1, .high = MAX_CLIENTS},
    {"threads", VALUE_COUNT, GROUP(threads), "1", "Workers in each process.", .low = 1,
     .high = MAX_THREADS},
    {"locks", VALUE_LOCKS, .preset = "[lock]",
     .meaning = "One is drawn each round. A number N above 1 stands for `lock-1` to `lock-N`."},
    {"start", VALUE_RANGE, GROUP(start_us), "0s",
     .meaning = "When each worker's first round begins."},
    {"wait", VALUE_RANGE, GROUP(wait_us), "forever", "How long one round tries; `0s` tries once.",
     .flags = KEY_FOREVER},
    {"work", VALUE_RANGE, GROUP(work_us), "1s", "Running time with the lock; a pause stretches it.",
     .flags = KEY_FOREVER},
    {"think", VALUE_RANGE, GROUP(think_us), "0s", .meaning = "Between rounds."},
    {"rounds", VALUE_BIG_COUNT, GROUP(rounds), "forever", "For each worker.", KEY_FOREVER, .low = 1,
     .high = 1e15},
    {"reenter", VALUE_COUNT, GROUP(reenter), "0",
     "Nested acquisitions, made after the read and released halfway through the work.",
     .high = MAX_REENTRIES},
    {"extend-after", VALUE_RANGE, GROUP(extend_after_us), "never",
     "The worker itself renews once, after this much work, or after all of it.",
     .flags = KEY_NEVER | KEY_WORK},
    {"lock", VALUE_SECTION, .section = &lock_section,
     .meaning = "Overrides keys of the top-level `lock`, and entries of its `options`."},
    {0},
};

static const struct key resource_keys[] = {
    {"fencing", VALUE_TRUTH, TOP(fencing), "true",
     .meaning = "Refuse a read or write whose token is lower than one already seen."},
    {0},
};

static const struct key network_keys[] = {
    {"latency", VALUE_RANGE, TOP(latency_us), "200us..1ms",
     .meaning = "One way, to Redis and to the resource."},
    {0},
};

static const struct key redis_keys[] = {
    {"topology", VALUE_WORD, TOP(redis.topology), "single",
     "`sentinel` and `cluster` imply the live engine.", .word = topology_word},
    {"nodes", VALUE_COUNT, TOP(redis.nodes), .low = 1, .high = MAX_NODES,
     .meaning =
         "Servers, named `redis-1` and so on. Default: 1 for `single`, 2 for `replicated`, 3 "
         "for `quorum` and `sentinel`, 6 for `cluster`."},
    {"replication-lag", VALUE_RANGE, TOP(redis.replication_lag_us), "1ms",
     .meaning = "One way, between a primary and a replica."},
    {"failover-after", VALUE_DURATION, TOP(redis.failover_after_us), .flags = KEY_POSITIVE,
     .meaning = "The silence after which Sentinel or Cluster counts a server as down. Default: a "
                "tenth of the first group's lease."},
    {"persistence", VALUE_SWITCH, TOP(redis.aof), "none", "What a restarted server keeps.",
     .word = persistence_word},
    {"config", VALUE_CONFIG, .meaning = "Settings for every server.", .word = redis_setting_word},
    {0},
};

static const struct key fault_keys[] = {
    {"do", VALUE_WORD, FAULT(kind), .meaning = "The kind of fault.", .flags = KEY_REQUIRED,
     .word = fault_word},
    {"target", VALUE_REFERENCE,
     .meaning = "A client, a group, `holder`, `waiter`, `random`, `all`, `redis`, `redis-N`, "
                "`primary` or `replica`. A fault that only applies to Redis needs none."},
    {"part", VALUE_WORD, FAULT(part), "process", "What a client's `pause` or `crash` hits.",
     .word = part_word},
    {"from", VALUE_REFERENCE,
     .meaning = "The far end of a `partition` or `delay`. For a client: `redis` (default), "
                "`redis-N`, `resource` or `all`. For a server: `clients`, `primary`, `redis-N` or "
                "`all` (default)."},
    {"direction", VALUE_WORD, FAULT(direction), "both", "Of a `partition` or `delay`.",
     .word = direction_word},
    {"at", VALUE_RANGE, FAULT(at_us), .meaning = "Fires at this time; with `every`, first."},
    {"every", VALUE_RANGE, FAULT(every_us), .flags = KEY_POSITIVE,
     .meaning = "Fires at this interval, from the previous start. Each member of a group draws its "
                "own."},
    {"when", VALUE_MOMENT, FAULT(when),
     .meaning =
         "Fires `before` or `after` `acquire`, `renew`, `release`, `write` or a Redis "
         "command (`any` for every one) in the target's traffic, as in `after GET in release`."},
    {"not-before", VALUE_DURATION, FAULT(not_before_us), "0s",
     .meaning = "Earlier occurrences of `when` don't count."},
    {"nth", VALUE_BIG_COUNT, FAULT(nth), "1", "Which occurrence of `when` fires.", .low = 1,
     .high = 1e15},
    {"chance", VALUE_NUMBER, FAULT(chance), .low = 1e-9, .high = 1,
     .meaning = "Instead of `nth`: the probability of firing at each occurrence."},
    {"for", VALUE_RANGE, FAULT(for_us), "forever", "How long it lasts, unless it is an instant.",
     .flags = KEY_FOREVER},
    {"by", VALUE_RANGE, FAULT(by_us), .flags = KEY_SIGNED,
     .meaning = "What a `delay` adds, or the signed step of a `clock-jump`."},
    {"rate", VALUE_NUMBER, FAULT(rate), .low = 0.001, .high = 1000,
     .meaning = "The clock's speed in a `clock-drift`: 1.01 gains 1%."},
    {"old-primary", VALUE_SWITCH, FAULT(old_primary_lives), "dies",
     "With `lives`, the primary that a `failover` deposes keeps its connections.",
     .word = old_primary_word},
    {"optional", VALUE_TRUTH, FAULT(optional), "false",
     .meaning = "Otherwise a fault that fires in no seed makes the result inconclusive."},
    {0},
};

static const struct key expect_keys[] = {
    {"violates", VALUE_PROPERTIES, EXPECT(expect.violates), "[]",
     "Each must show in at least one seed.", .word = property_word},
    {"tolerates", VALUE_PROPERTIES, EXPECT(expect.tolerates), "[]",
     "These may show. A violation in neither list fails the scenario.", .word = property_word},
    {"grace", VALUE_DURATION, EXPECT(grace_us),
     .meaning = "The slack that `missed-renewal`, `orphan`, `leak` and `stall` allow. Default: "
                "`timeout` + `retry-every` + 1s."},
    {"limits", VALUE_LIMITS, .meaning = "Bounds on figures pooled over all seeds.",
     .word = limit_word},
    {0},
};

const struct section top_section = {"the top level", top_keys};
const struct section lock_section = {"lock", lock_keys};
const struct section group_section = {"clients", group_keys};
const struct section resource_section = {"resource", resource_keys};
const struct section network_section = {"network", network_keys};
const struct section redis_section = {"redis", redis_keys};
const struct section fault_section = {"faults", fault_keys};
const struct section expect_section = {"expect", expect_keys};

const struct section *const all_sections[] = {
    &top_section,      &lock_section,    &group_section,
    &resource_section, &network_section, &redis_section,
    &fault_section,    &expect_section,  NULL,
};

const struct key *section_key(const struct section *section, const char *name)
{
    for (const struct key *key = section->keys; key->name != NULL; key++) {
        if (names_match(name, key->name)) {
            return key;
        }
    }
    return NULL;
}

const struct redis_setting redis_settings[] = {
    {"maxmemory", "(?i)[0-9]{1,12}[kmg]?b?", "100mb"},
    {"maxmemory-policy", "noeviction|(allkeys|volatile)-(lru|lfu|random)|volatile-ttl",
     "allkeys-lru"},
    {"maxmemory-samples", "[1-9][0-9]?", "5"},
    {"min-replicas-to-write", "[0-9]{1,2}", "1"},
    {"min-replicas-max-lag", "[0-9]{1,9}", "10"},
    {"cluster-node-timeout", "[1-9][0-9]{0,8}", "2000"},
    {"cluster-require-full-coverage", "yes|no", "no"},
    {"notify-keyspace-events", "[KEg$lshzxetdA]{0,16}", "Egx"},
    {"lazyfree-lazy-eviction", "yes|no", "yes"},
    {"lazyfree-lazy-expire", "yes|no", "yes"},
    {"lazyfree-lazy-user-del", "yes|no", "yes"},
    {0},
};

const char *property_word(int index)
{
    return index < PROPERTY_COUNT ? properties[index].name : NULL;
}

const char *limit_word(int index)
{
    return index < LIMIT_KIND_COUNT ? limit_kinds[index].name : NULL;
}

const char *redis_setting_word(int index)
{
    return redis_settings[index].name;
}

const char **key_words(const char *(*word)(int index))
{
    GPtrArray *words = g_ptr_array_new();
    for (int i = 0; word(i) != NULL; i++) {
        g_ptr_array_add(words, (void *)word(i));
    }
    g_ptr_array_add(words, NULL);
    return (const char **)g_ptr_array_free(words, FALSE);
}

struct range default_latency_us(void)
{
    struct range us = {0};
    duration_parse_range(section_key(&network_section, "latency")->preset, &us, NULL);
    return us;
}

/* Whole milliseconds where it can be, since Lua locks and drivers are told it in those. */
int64_t default_renew_every_us(const struct lock_settings *lock)
{
    int64_t third_us = lock->lease_us / 3;
    return third_us < MILLISECOND ? third_us : third_us - third_us % MILLISECOND;
}

int64_t default_grace_us(const struct lock_settings *lock)
{
    return lock->timeout_us + lock->retry_every_us + SECOND;
}

int64_t default_failover_after_us(const struct scenario *scenario)
{
    return scenario->groups[0].lock.lease_us / 10;
}

int default_nodes(enum topology topology)
{
    static const int nodes[] = {[TOPOLOGY_SINGLE] = 1,
                                [TOPOLOGY_REPLICATED] = 2,
                                [TOPOLOGY_QUORUM] = 3,
                                [TOPOLOGY_SENTINEL] = 3,
                                [TOPOLOGY_CLUSTER] = 6};
    return nodes[topology];
}

struct target default_target(const struct scenario *scenario, enum fault_kind kind)
{
    enum topology topology = scenario->redis.topology;
    if (kind != FAULT_FAILOVER && (topology == TOPOLOGY_QUORUM || topology == TOPOLOGY_CLUSTER)) {
        return (struct target){TARGET_NODES, 0, scenario->redis.nodes};
    }
    return (struct target){.kind = TARGET_PRIMARY};
}

enum far_end default_far_end(struct target target)
{
    return target_is_server(target) ? FROM_ALL : FROM_REDIS;
}

bool needs_live_engine(const struct scenario *scenario)
{
    bool needs = scenario->redis.topology >= TOPOLOGY_SENTINEL;
    for (int i = 0; i < scenario->group_count; i++) {
        needs |= scenario->groups[i].lock.kind == LOCK_DRIVER;
    }
    return needs;
}
