#include "sim/search/merge.h"

#include <string.h>

#include "sim/history/writer.h"
#include "sim/scenario/load.h"

struct merger {
    char **paths;
    struct history *first; /* the merged entries borrow its scenarios */
    struct history_entry *entries;
    int count;
    GArray *places;  /* for each entry of each history in turn, its index in `entries` */
    int64_t *copied; /* seeds, for each entry */
};

/* One entry of one history, on its way into the merged one. */
struct transfer {
    struct writer *writer;
    struct history *history;
    int from;
    int to;
    const struct seed_plan *plan;
    int64_t run;
    int64_t copied;
    struct seed_set repeated;
};

static bool same_baseline(const struct history_entry *left, const struct history_entry *right)
{
    return left->baseline_count == right->baseline_count &&
           (left->baseline_count == 0 ||
            memcmp(left->baseline, right->baseline,
                   left->baseline_count * sizeof *left->baseline) == 0);
}

/* NULL if they can be merged. */
static const char *difference(const struct history_entry *left, const struct history_entry *right)
{
    if (!scenario_same(left->scenario, right->scenario)) {
        return "scenarios: the file, its Lua lock, --set or --speed differs";
    }
    if (strcmp(left->engine, right->engine) != 0) {
        return "engines";
    }
    if (strcmp(left->locksim_version, right->locksim_version) != 0) {
        return "versions of locksim";
    }
    return same_baseline(left, right) ? NULL : "baselines";
}

/* Scenarios may come in another order, and several may share a name. Returns -1 on an error. */
static int find_place(const struct merger *merger, struct history *history, int index,
                      const bool *taken, GError **error)
{
    const struct history_entry *entry = history_entry(history, index);
    const char *differing = NULL;
    for (int step = 0; step < merger->count; step++) {
        int place = (index + step) % merger->count;
        const struct history_entry *known = &merger->entries[place];
        if (!taken[place] && strcmp(known->scenario->name, entry->scenario->name) == 0) {
            differing = difference(known, entry);
            if (differing == NULL) {
                return place;
            }
        }
    }
    error_set(error, ERROR_INPUT, "cannot merge %s of %s with %s: they have different %s",
              entry->scenario->name, history_path(history), history_path(merger->first),
              differing != NULL ? differing : "scenarios");
    return -1;
}

static const char *both_versions(const char *known, const char *version)
{
    g_autofree char *both = g_strconcat(known, known[0] != '\0' ? ", " : "", version, NULL);
    return strstr(known, version) != NULL ? known : g_intern_string(both);
}

static void widen(struct history_entry *whole, const struct history_entry *part)
{
    whole->plan.range.low = MIN(whole->plan.range.low, part->plan.range.low);
    whole->plan.range.high = MAX(whole->plan.range.high, part->plan.range.high);
    whole->wall_us = MAX(whole->wall_us, part->wall_us);
    whole->server_version = both_versions(whole->server_version, part->server_version);
    if (whole->error[0] == '\0') {
        whole->error = g_intern_string(part->error);
    }
    if (part->cut_at_seed != NO_VALUE) {
        /* However soon one shard stopped, another that is absent must still show as missing. */
        int64_t first_of_last_shard = part->plan.range.low + seed_plan_step(&part->plan) - 1;
        int64_t cut = MIN(MAX(part->cut_at_seed, first_of_last_shard), part->plan.range.high);
        whole->cut_at_seed = whole->cut_at_seed == NO_VALUE ? cut : MIN(whole->cut_at_seed, cut);
    }
}

static bool admit(struct merger *merger, struct history *history, GError **error)
{
    if (history_entry_count(history) != merger->count) {
        return error_set(error, ERROR_INPUT,
                         "cannot merge %s with %s: they have different scenarios, %d and %d",
                         history_path(history), history_path(merger->first),
                         history_entry_count(history), merger->count);
    }
    g_autofree bool *taken = g_new0(bool, merger->count);
    for (int i = 0; i < merger->count; i++) {
        int place = find_place(merger, history, i, taken, error);
        if (place < 0) {
            return false;
        }
        taken[place] = true;
        g_array_append_val(merger->places, place);
        widen(&merger->entries[place], history_entry(history, i));
    }
    return true;
}

struct merger *merger_new(char **paths, GError **error)
{
    g_autoptr(OwnedMerger) merger = g_new0(struct merger, 1);
    merger->paths = paths;
    merger->places = g_array_new(false, false, sizeof(int));
    merger->first = history_open(paths[0], error);
    if (merger->first == NULL) {
        return NULL;
    }
    merger->count = history_entry_count(merger->first);
    merger->entries = g_new(struct history_entry, merger->count);
    merger->copied = g_new0(int64_t, merger->count);
    for (int i = 0; i < merger->count; i++) {
        struct history_entry *entry = &merger->entries[i];
        *entry = *history_entry(merger->first, i);
        entry->plan = (struct seed_plan){.range = entry->plan.range};
        entry->cut_at_seed = NO_VALUE;
    }
    for (char **path = paths; *path != NULL; path++) {
        g_autoptr(OwnedHistory) history = history_open(*path, error);
        if (history == NULL || !admit(merger, history, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&merger);
}

static void copy_chunk(void *context, const struct chunk *chunk, const struct event *events)
{
    (void)events;
    const struct transfer *transfer = context;
    struct chunk copy = *chunk;
    copy.run = transfer->run;
    /* A failure comes back with the run's record. */
    writer_add_chunk(transfer->writer, &copy, NULL);
}

static bool copy_run(void *context, const struct run_record *record, GError **error)
{
    struct transfer *transfer = context;
    struct run_record copy = *record;
    copy.run = transfer->run = writer_run_number(transfer->writer, transfer->to, record->seed);
    if (writer_has_run(transfer->writer, copy.run)) {
        seed_set_add(&transfer->repeated, seed_plan_index(transfer->plan, record->seed));
        return true;
    }
    transfer->copied++;
    return (!record->kept || history_chunks(transfer->history, transfer->from, record, copy_chunk,
                                            transfer, error)) &&
           writer_add_run(transfer->writer, transfer->to, &copy, error);
}

static bool copy_entry(struct merger *merger, struct transfer transfer, GError **error)
{
    const struct history_entry *entry = &merger->entries[transfer.to];
    transfer.plan = &entry->plan;
    bool read = history_runs(transfer.history, transfer.from, entry->plan.range, copy_run,
                             &transfer, error);
    g_autofree char *repeated = seed_set_text(&transfer.repeated, transfer.plan);
    seed_set_clear(&transfer.repeated);
    merger->copied[transfer.to] += transfer.copied;
    if (read && repeated != NULL) {
        return error_set(error, ERROR_INPUT,
                         "cannot merge %s: an earlier history has some of its seeds of %s too; "
                         "repeated seeds: %s",
                         history_path(transfer.history), entry->scenario->name, repeated);
    }
    return read;
}

static bool copy_all(struct merger *merger, struct writer *writer, GError **error)
{
    const int *place = (const int *)merger->places->data;
    bool copied = true;
    for (char **path = merger->paths; copied && *path != NULL; path++) {
        g_autoptr(OwnedHistory) history = history_open(*path, error);
        copied = history != NULL &&
                 (history_entry_count(history) == merger->count ||
                  error_set(error, ERROR_RUN, "%s changed while it was being merged", *path));
        for (int i = 0; copied && i < merger->count; i++) {
            struct transfer transfer = {
                .writer = writer, .history = history, .from = i, .to = *place++};
            copied = copy_entry(merger, transfer, error);
        }
    }
    return copied;
}

/* What stopped a shard no longer matters once other histories have made up for it. */
static void forgive_made_up(struct merger *merger)
{
    for (int i = 0; i < merger->count; i++) {
        struct history_entry *entry = &merger->entries[i];
        if (merger->copied[i] == seed_plan_count(&entry->plan)) {
            entry->error = "";
            entry->cut_at_seed = NO_VALUE;
        }
    }
}

bool merger_write(struct merger *merger, const char *path, GError **error)
{
    struct writer *writer = writer_create(path, merger->entries, merger->count, error);
    if (writer == NULL) {
        return false;
    }
    bool copied = copy_all(merger, writer, error);
    forgive_made_up(merger);
    if (!writer_close(writer, error) || !copied) {
        writer_remove(path);
        return false;
    }
    return true;
}

void merger_free(struct merger *merger)
{
    if (merger == NULL) {
        return;
    }
    history_close(merger->first);
    g_array_unref(merger->places);
    g_free(merger->entries);
    g_free(merger->copied);
    g_free(merger);
}
