#include "sim/search/meter.h"

#include "sim/search/result.h"
#include "sim/timing/stopwatch.h"

struct meter {
    const struct scenario *scenario;
    struct check *check;
    struct stopwatch *stopwatch;
    struct timings timings;
    GByteArray *packed;
    int64_t *fired;
    int64_t events;
    int64_t holds;
    int64_t rounds;
    struct event end;
};

struct meter *meter_new(const struct scenario *scenario)
{
    struct meter *meter = g_new0(struct meter, 1);
    meter->scenario = scenario;
    meter->check = check_new(scenario);
    meter->stopwatch = stopwatch_new(scenario, &meter->timings);
    meter->packed = g_byte_array_new();
    meter->fired = g_new0(int64_t, scenario->fault_count);
    return meter;
}

void meter_event(void *context, const struct event *event)
{
    struct meter *meter = context;
    meter->events++;
    meter->holds += event->kind == EVENT_HOLD;
    meter->rounds += event->kind == EVENT_UNLOCK || event->kind == EVENT_LOST ||
                     (event->kind == EVENT_DROP && event->detail != OUTCOME_UNFINISHED);
    if (event->kind == EVENT_FAULT) {
        meter->fired[event->ref]++;
    } else if (event->kind == EVENT_END) {
        meter->end = *event;
    }
    check_event(meter->check, event);
    stopwatch_event(meter->stopwatch, event);
}

static bool breaks_a_limit(const struct meter *meter)
{
    const struct expectation *expect = &meter->scenario->expect;
    for (int i = 0; i < expect->limit_count; i++) {
        const struct limit_kind *kind = limit_kind_find(expect->limits[i].name);
        int64_t measured = limit_measure(kind, &meter->timings);
        if (measured != NO_VALUE && !limit_allows(kind, expect->limits[i].bound, measured)) {
            return true;
        }
    }
    return false;
}

void meter_read(struct meter *meter, struct run_record *record)
{
    struct findings findings = check_findings(meter->check);
    timings_pack(&meter->timings, meter->packed);
    record->events = meter->events;
    record->holds = meter->holds;
    record->rounds = meter->rounds;
    record->simulated_us = meter->end.t_us;
    record->uncertainty_us = MAX(meter->end.value, 0);
    record->doubtful = (int64_t)findings.doubtful;
    record->doubted = findings.doubtful_properties;
    record->violations = findings.violations;
    record->violation_count = findings.count;
    record->fired = meter->fired;
    record->fault_count = meter->scenario->fault_count;
    record->timings = meter->packed->data;
    record->timings_size = meter->packed->len;
    record->failed = (record_violated(record) & forbidden_properties(meter->scenario)) != 0 ||
                     breaks_a_limit(meter);
}

void meter_free(struct meter *meter)
{
    check_free(meter->check);
    stopwatch_free(meter->stopwatch);
    timings_clear(&meter->timings);
    g_byte_array_unref(meter->packed);
    g_free(meter->fired);
    g_free(meter);
}
