#include "tests/support/story.h"

#include <math.h>

#include "sim/check/check.h"
#include "sim/scenario/load.h"

static const char scenario_text_start[] = "duration: 1000s\n"
                                          "clients: [{name: a, threads: 2}, {name: b}, {name: c}]\n"
                                          "expect: {grace: 4s}\n"
                                          "faults:\n"
                                          "- {do: pause, target: a, at: 1s}\n"
                                          "- {do: pause, target: a, at: 1s, part: worker}\n"
                                          "- {do: pause, target: a, at: 1s, part: watchdog}\n"
                                          "- {do: partition, target: a, at: 1s}\n"
                                          "- {do: reset, target: a, at: 1s}\n"
                                          "- {do: crash, target: redis, at: 1s}\n"
                                          "- {do: clock-jump, target: redis, at: 1s, by: 1s}\n"
                                          "- {do: clock-drift, target: redis, at: 1s, rate: 0.5}\n";
static const char *const fault_names[] = {"pause", "pause-worker", "pause-watchdog", "partition",
                                          "reset", "crash",        "jump",           "half-speed"};

/* In order of their first actors. */
static const struct {
    const char *name;
    int client;
    int thread;
} subjects[] = {{"A", 0, 0}, {"a", 0, 1}, {"a2", 0, 2}, {"B", 1, 0},
                {"b", 1, 1}, {"C", 2, 0}, {"c", 2, 1}};

struct story {
    const struct scenario *scenario;
    struct check *check;
    int actors[G_N_ELEMENTS(subjects)];
    int64_t holds[G_N_ELEMENTS(subjects)];
    int actor_count;
    int64_t hold_count;
    bool ended;
};

static int64_t microseconds(const char *seconds)
{
    return llround(g_ascii_strtod(seconds, NULL) * SECOND);
}

static enum event_kind kind_named(const char *name)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (g_str_equal(event_names[kind], name)) {
            return kind;
        }
    }
    fail_msg("no event is called '%s'", name);
    return EVENT_END;
}

static void set_fault(const struct story *story, struct event *event, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fault_names); i++) {
        if (g_str_equal(name, fault_names[i])) {
            event->ref = (int64_t)i;
            event->detail = (uint16_t)story->scenario->faults[i].kind;
            return;
        }
    }
    fail_msg("no field is called '%s'", name);
}

static void set_field(const struct story *story, struct event *event, const char *field)
{
    const char *value = field + strcspn(field, "=") + 1;
    if (g_str_has_prefix(field, "node=")) {
        event->node = (int32_t)g_ascii_strtoll(value, NULL, 10);
    } else if (g_regex_match_simple("^(ttl|token|value)=", field, 0, 0)) {
        event->value = g_ascii_strtoll(value, NULL, 10);
    } else if (g_str_has_prefix(field, "sent=")) {
        event->since_us = microseconds(value);
    } else if (g_str_has_prefix(field, "by=")) {
        event->value = microseconds(value);
    } else if (g_str_equal(field, "op=renew") || g_str_equal(field, "fixed")) {
        event->detail = field[0] == 'o' ? OP_RENEW : 0;
    } else {
        set_fault(story, event, field);
    }
}

static void set_subject(struct story *story, struct event *event, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        if (g_str_equal(name, subjects[i].name)) {
            story->actors[i] = event->kind == EVENT_START ? story->actor_count++ : story->actors[i];
            story->holds[i] = event->kind == EVENT_HOLD ? ++story->hold_count : story->holds[i];
            event->client = subjects[i].client;
            event->thread = subjects[i].thread;
            event->actor = story->actors[i];
            event->ref = story->holds[i];
        }
    }
}

static void tell(struct story *story, const char *step)
{
    g_autofree char *text = g_strstrip(g_strdup(step));
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    assert_true(g_strv_length(words) >= 3);
    struct event event = event_at(microseconds(words[0]), kind_named(words[2]));
    bool sets_key = event.kind == EVENT_ACQUIRE || event.kind == EVENT_RENEW;
    event.lock = event.node = 0;
    event.since_us = event.t_us;
    event.value = sets_key ? 30000 : NO_VALUE;
    event.detail = sets_key || event.kind == EVENT_COMMAND ? OP_ACQUIRE : event.kind == EVENT_HOLD;
    set_subject(story, &event, words[1]);
    for (char **field = words + 3; *field != NULL; field++) {
        set_field(story, &event, *field);
    }
    event.deadline_us = sets_key && event.value >= 0 ? event.t_us + event.value * 1000 : NO_VALUE;
    story->ended |= event.kind == EVENT_END;
    check_event(story->check, &event);
}

static void describe(GString *out, struct findings findings)
{
    for (size_t i = 0; i < findings.count; i++) {
        const struct violation *violation = &findings.violations[i];
        g_string_append_printf(out, "%s%s %g", i > 0 ? "; " : "",
                               properties[violation->property].name,
                               (double)violation->start_us / SECOND);
        if (violation->end_us > violation->start_us) {
            g_string_append_printf(out, "..%g", (double)violation->end_us / SECOND);
        }
    }
    if (findings.doubtful > 0) {
        g_string_append(out, findings.count > 0 ? "; doubt" : "doubt");
    }
}

const char *story_check(const char *settings, const char *steps)
{
    static char answer[1024];
    g_autofree char *text = g_strconcat(scenario_text_start, settings, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(OwnedScenario) scenario = scenario_parse(text, ".", NULL, &error);
    assert_string_equal(error != NULL ? error->message : "", "");
    struct story story = {.scenario = scenario, .check = check_new(scenario)};
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        g_autofree char *start = g_strdup_printf("0 %s start", subjects[i].name);
        tell(&story, start);
    }
    g_auto(GStrv) each = g_strsplit(steps, ";", 0);
    for (char **step = each; *step != NULL; step++) {
        tell(&story, *step);
    }
    if (!story.ended) {
        tell(&story, "1000 redis end");
    }
    g_autoptr(GString) out = g_string_new(NULL);
    describe(out, check_findings(story.check));
    g_strlcpy(answer, out->str, sizeof answer);
    check_free(story.check);
    return answer;
}
