#include "sim/history/format.h"

#include <string.h>

#include "sim/history/digest.h"
#include "sim/history/json.h"

enum { BUSY_TIMEOUT_MS = 5000 };

int format_open(const char *path, int flags, sqlite3 **db)
{
    g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    int status = sqlite3_open_v2(plain, db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    return status == SQLITE_OK ? sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS) : status;
}

char *format_settings(const struct history_entry *entry, int entry_count)
{
    json_t *baseline = json_array();
    for (int i = 0; i < entry->baseline_count; i++) {
        const struct baseline_figure *figure = &entry->baseline[i];
        json_array_append_new(baseline,
                              json_pack("[sII]", figure->kind->name, (json_int_t)figure->earlier,
                                        (json_int_t)figure->bound));
    }
    const struct seed_plan *plan = &entry->plan;
    json_t *settings = json_pack(
        "{ss sI sI si si sb sI ss so so so sI so si}", "engine", entry->engine, "first_seed",
        (json_int_t)plan->range.low, "last_seed", (json_int_t)plan->range.high, "shard",
        plan->shard, "shards", plan->shards, "pinned", plan->pinned, "cut_at_seed",
        (json_int_t)entry->cut_at_seed, "locksim", entry->locksim_version, "server",
        json_lenient_string(entry->server_version), "redis_server",
        json_lenient_string(entry->redis_server), "error", json_lenient_string(entry->error),
        "wall_us", (json_int_t)entry->wall_us, "baseline", baseline, "scenarios", entry_count);
    char *text = json_dumps(settings, JSON_COMPACT);
    json_decref(settings);
    return text;
}

static bool parse_baseline(json_t *list, GArray *baseline)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = NULL;
        json_int_t earlier = 0;
        json_int_t bound = 0;
        if (json_unpack(json_array_get(list, i), "[sII]", &name, &earlier, &bound) != 0 ||
            limit_kind_find(name) == NULL) {
            return false;
        }
        struct baseline_figure figure = {limit_kind_find(name), earlier, bound};
        g_array_append_val(baseline, figure);
    }
    return true;
}

json_t *format_parse_settings(const char *text, struct history_entry *entry, int *entry_count,
                              GArray *baseline)
{
    json_t *settings = json_loads(text, 0, NULL);
    json_t *list = NULL;
    json_int_t first = 0, last = 0, cut = 0, wall_us = 0;
    int pinned = 0;
    if (json_unpack(settings, "{ss sI sI si si sb sI ss ss ss ss sI so si}", "engine",
                    &entry->engine, "first_seed", &first, "last_seed", &last, "shard",
                    &entry->plan.shard, "shards", &entry->plan.shards, "pinned", &pinned,
                    "cut_at_seed", &cut, "locksim", &entry->locksim_version, "server",
                    &entry->server_version, "redis_server", &entry->redis_server, "error",
                    &entry->error, "wall_us", &wall_us, "baseline", &list, "scenarios",
                    entry_count) != 0 ||
        !parse_baseline(list, baseline)) {
        json_decref(settings);
        return NULL;
    }
    entry->plan.range = (struct range){first, last};
    entry->plan.pinned = pinned;
    entry->cut_at_seed = cut;
    entry->wall_us = wall_us;
    entry->baseline = (const struct baseline_figure *)baseline->data;
    entry->baseline_count = (int)baseline->len;
    return settings;
}

uint64_t format_entry_checksum(int index, const char *source, const char *settings)
{
    uint64_t sum = digest_bytes(digest_word(DIGEST_START, index), source, strlen(source));
    return digest_bytes(sum, settings, strlen(settings));
}

static uint64_t digest_words(uint64_t sum, const int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sum = digest_word(sum, words[i]);
    }
    return sum;
}

struct run_numbers format_run_numbers(int index, const struct run_record *record)
{
    return (struct run_numbers){{record->run, index, record->seed, (int64_t)record->digest,
                                 record->events, record->holds, record->rounds,
                                 record->simulated_us, record->wall_us, record->uncertainty_us,
                                 record->doubtful, record->doubted, record->kept, record->failed,
                                 (int64_t)record->violation_count}};
}

struct violation_numbers format_violation_numbers(const struct run_record *record, size_t number)
{
    const struct violation *found = &record->violations[number];
    return (struct violation_numbers){{record->run, (int64_t)number, found->property, found->lock,
                                       found->node, found->start_us, found->end_us, found->client,
                                       found->thread, found->other_client, found->other_thread}};
}

uint64_t format_record_checksum(int index, const struct run_record *record)
{
    uint64_t sum = digest_words(DIGEST_START, format_run_numbers(index, record).of, RUN_NUMBERS);
    for (size_t i = 0; i < record->violation_count; i++) {
        sum = digest_words(sum, format_violation_numbers(record, i).of, VIOLATION_NUMBERS);
    }
    sum = digest_words(sum, record->fired, record->fault_count);
    return digest_bytes(sum, record->timings, record->timings_size);
}
