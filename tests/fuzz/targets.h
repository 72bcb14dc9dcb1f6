/* What must hold for any bytes given to a parser. libFuzzer and the seeded test drive the same
 * targets. Each returns whether the parser accepted the input, and aborts on a broken promise. */
#pragma once

#include <string.h>

#include "sim/locks/driver_message.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/load.h"
#include "sim/scenario/names.h"
#include "sim/servers/resp.h"

/* As a history would store it, so that no input can make the loader open a file. */
static inline struct scenario *load_confined(const char *text, const char *override, GError **error)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    json_auto_t *json = json_pack("{ss ss s{ss} s[s*] s[{ss ss}]}", "path", "f.yaml", "folder", "/",
                                  "text", "base64", encoded, "overrides", override, "scripts",
                                  "use", "set-nx", "text", "-- a lock");
    g_autofree char *stored = json_dumps(json, 0);
    return scenario_restore(stored, error);
}

static inline void check_fault(const struct scenario *scenario, const struct fault_spec *fault)
{
    int members = target_is_server(fault->target) ? scenario->redis.nodes : scenario->client_count;
    bool timed = fault->at_us.low < FOREVER || fault->every_us.low < FOREVER;
    g_assert(fault->target.first >= 0 && fault->target.first + fault->target.count <= members);
    g_assert(timed != (fault->when.side != MOMENT_NONE));
    g_assert(fault->every_us.low > 0 && fault->for_us.low >= 0 && fault->nth > 0);
    g_assert(fault->from_node < scenario->redis.nodes && fault->rate > 0);
}

/* A refusal names its place. What is accepted is whole, and means the same once written out. */
static inline bool check_scenario(const char *text, const char *override)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OwnedScenario) scenario = load_confined(text, override, &error);
    if (scenario == NULL) {
        g_assert(error != NULL && error->code == ERROR_INPUT);
        g_assert(g_regex_match_simple("^f.yaml:([1-9][0-9]*: .| with )", error->message,
                                      G_REGEX_RAW, 0));
        return false;
    }
    g_assert(scenario->client_count > 0 && scenario->lock_count > 0 && scenario->duration_us > 0);
    for (int i = 0; i < scenario->fault_count; i++) {
        check_fault(scenario, &scenario->faults[i]);
    }
    g_autofree char *written = scenario_to_yaml(scenario);
    g_autoptr(OwnedScenario) again = load_confined(written, NULL, &error);
    /* Options that move into a group are two levels deeper there. */
    g_assert(again != NULL ? scenario_same(scenario, again)
                           : strstr(error->message, "nested deeper") != NULL);
    return true;
}

static inline bool fuzz_scenario(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    return check_scenario(text, NULL);
}

/* A value by itself, and as `--set` would give it. */
static inline bool fuzz_value(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    struct range range;
    struct range again;
    if (seeds_parse(text, &range, NULL)) {
        g_assert(range.low >= 0 && range.low <= range.high && range.high <= SEED_MAX);
    }
    if (duration_parse_range(text, &range, NULL)) {
        g_assert(duration_parse_range(duration_range(range).text, &again, NULL));
        g_assert(range.low == again.low && range.high == again.high);
        return true;
    }
    return g_utf8_validate(text, -1, NULL) &&
           check_scenario("clients: [{name: app, count: 2}]\n"
                          "faults: [{do: delay, target: app, when: after GET, by: 1s}]",
                          text);
}

/* A moment by itself, and as the rest of a fault. */
static inline bool fuzz_trigger(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    struct moment moment;
    struct moment again;
    if (moment_parse(text, &moment, NULL)) {
        g_autofree char *name = moment_name(&moment);
        g_assert(moment_parse(name, &again, NULL) && again.side == moment.side);
        g_assert(again.operation == moment.operation &&
                 g_strcmp0(again.command, moment.command) == 0);
        g_free(moment.command);
        g_free(again.command);
        return true;
    }
    g_autofree char *scenario = g_strconcat("clients: [{name: app, count: 2}, {name: job}]\n"
                                            "redis: {topology: replicated}\nfaults: [{",
                                            text, "}]", NULL);
    return check_scenario(scenario, NULL);
}

static inline void check_words_come_back(const struct slice *words, size_t count)
{
    g_autoptr(GString) command = g_string_new(NULL);
    resp_append(command, words, count);
    g_assert(resp_frame(command->str, command->len) == (ssize_t)command->len);
    struct slice rest = {command->str, command->len};
    struct slice item;
    for (size_t i = 0; i < count; i++) {
        g_assert(resp_next(&rest, &item) && slice_equal(&item, &words[i]));
    }
    g_assert(!resp_next(&rest, &item));
}

/* However TCP cuts a message, it is incomplete until its last byte. */
static inline bool fuzz_resp(const char *bytes, size_t size)
{
    check_words_come_back((struct slice[]){{bytes, size / 3}, {bytes + size / 3, size - size / 3}},
                          2);
    ssize_t framed = resp_frame(bytes, size);
    if (framed <= 0) {
        return false;
    }
    g_assert((size_t)framed <= size && resp_frame(bytes, framed) == framed);
    for (ssize_t cut = framed - 1; cut >= 0; cut -= 1 + framed / 64) {
        g_assert(resp_frame(bytes, cut) == 0);
    }
    struct slice rest = {bytes, framed};
    int64_t integer = 0;
    g_assert(!resp_integer(rest, &integer) || bytes[0] == ':');
    for (struct slice item; resp_next(&rest, &item);) {
        g_assert(item.bytes >= bytes && item.bytes + item.size <= bytes + framed);
    }
    return true;
}

static inline bool fuzz_driver(const char *bytes, size_t size)
{
    struct driver_message message;
    g_autoptr(GError) error = NULL;
    bool parsed = driver_message_parse(bytes, size, &message, &error);
    g_assert(parsed == (error == NULL));
    g_assert(!parsed ||
             (message.kind == DRIVER_ANSWER ? message.id != NO_VALUE : message.lock != NULL));
    driver_message_clear(&message);
    return parsed;
}
