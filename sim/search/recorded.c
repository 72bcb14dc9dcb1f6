/* The results of a stored history. */
#include "sim/search/meter.h"
#include "sim/search/result.h"

struct reading {
    struct history *history;
    int index;
    struct result *result;
};

static bool add_as_recorded(void *context, const struct run_record *record, GError **error)
{
    (void)error;
    const struct reading *reading = context;
    result_add(reading->result, record);
    return true;
}

static bool add_rechecked(void *context, const struct run_record *record, GError **error)
{
    const struct reading *reading = context;
    if (!record->kept) {
        return add_as_recorded(context, record, error);
    }
    struct meter *meter = meter_new(reading->result->entry.scenario);
    bool whole = history_events(reading->history, reading->index, record,
                                (struct sink){meter_event, meter}, error);
    if (whole) {
        struct run_record afresh = *record;
        meter_read(meter, &afresh);
        result_add(reading->result, &afresh);
    }
    meter_free(meter);
    return whole;
}

static struct results *read_results(struct history *history, record_visitor *add, GError **error)
{
    g_autoptr(OwnedResults) results = results_new(history_entry_count(history));
    for (int i = 0; i < results->count; i++) {
        struct reading reading = {history, i, &results->of[i]};
        result_init(reading.result, history_entry(history, i));
        if (!history_runs(history, i, ALL_SEEDS, add, &reading, error)) {
            return NULL;
        }
        result_judge(reading.result);
    }
    return g_steal_pointer(&results);
}

struct results *results_recorded(struct history *history, GError **error)
{
    return read_results(history, add_as_recorded, error);
}

struct results *results_rechecked(struct history *history, GError **error)
{
    return read_results(history, add_rechecked, error);
}
