/* Reads one line from a driver. Unknown fields are ignored, and null counts as left out. */
#include "sim/locks/driver_message.h"

#include <math.h>
#include <string.h>

const char *const ability_names[ABILITY_COUNT] = {
    [ABILITY_CANCEL] = "cancel",
    [ABILITY_CRASH_WORKER] = "crash-worker",
    [ABILITY_PAUSE_WORKER] = "pause-worker",
    [ABILITY_PAUSE_WATCHDOG] = "pause-watchdog",
    [ABILITY_CLOCK_JUMP] = "clock-jump",
    [ABILITY_CLOCK_DRIFT] = "clock-drift",
};

static const char *const event_kinds[] = {
    [DRIVER_LOST] = "lost", [DRIVER_RENEWED] = "renewed", [DRIVER_VALID] = "valid"};

/* The object being read. The first mistake is kept, so that reading can go on regardless. */
struct fields {
    const json_t *object;
    GError *mistake;
};

static const json_t *field(struct fields *fields, const char *name, bool required)
{
    const json_t *value = json_object_get(fields->object, name);
    if (value != NULL && !json_is_null(value)) {
        return value;
    }
    if (required) {
        error_set(&fields->mistake, ERROR_RUN, "\"%s\" is missing", name);
    }
    return NULL;
}

static bool expect(struct fields *fields, const char *name, bool is_right, const char *what)
{
    return is_right || error_set(&fields->mistake, ERROR_RUN, "\"%s\" must be %s", name, what);
}

static int64_t integer(struct fields *fields, const char *name, bool required)
{
    const json_t *value = field(fields, name, required);
    if (value == NULL || !expect(fields, name, json_is_integer(value), "a whole number")) {
        return NO_VALUE;
    }
    return json_integer_value(value);
}

static int64_t time_us(struct fields *fields, const char *name)
{
    const json_t *value = field(fields, name, false);
    double reading_us = json_number_value(value) * (double)MILLISECOND;
    bool is_time = json_is_number(value) && fabs(reading_us) < (double)FOREVER;
    if (value == NULL || !expect(fields, name, is_time, "a time in milliseconds")) {
        return NO_VALUE;
    }
    return (int64_t)reading_us;
}

static bool flag(struct fields *fields, const char *name, bool required, bool otherwise)
{
    const json_t *value = field(fields, name, required);
    if (value == NULL || !expect(fields, name, json_is_boolean(value), "true or false")) {
        return otherwise;
    }
    return json_is_true(value);
}

static const char *text(struct fields *fields, const char *name, bool required)
{
    const json_t *value = field(fields, name, required);
    if (value != NULL) {
        expect(fields, name, json_is_string(value), "a string");
    }
    return json_string_value(value);
}

static unsigned abilities(struct fields *fields)
{
    const json_t *list = field(fields, "supports", false);
    expect(fields, "supports", list == NULL || json_is_array(list), "a list");
    unsigned found = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        for (int ability = 0; ability < ABILITY_COUNT; ability++) {
            const char *name = json_string_value(json_array_get(list, i));
            found |= g_strcmp0(name, ability_names[ability]) == 0 ? 1U << ability : 0;
        }
    }
    return found;
}

static void read_answer(struct fields *fields, struct driver_message *message)
{
    message->id = integer(fields, "id", true);
    message->error = g_strdup(text(fields, "error", false));
    message->token = integer(fields, "token", false);
    message->renews = flag(fields, "renews", false, true);
    message->abilities = abilities(fields);
    if (flag(fields, "ok", true, false)) {
        message->outcome = OUTCOME_OK;
    } else if (g_strcmp0(message->error, "cancelled") == 0) {
        message->outcome = OUTCOME_CANCELLED;
    } else {
        message->outcome = flag(fields, "unknown", false, false) ? OUTCOME_FAILED : OUTCOME_REFUSED;
    }
}

static void read_event(struct fields *fields, const char *name, struct driver_message *message)
{
    for (int kind = DRIVER_LOST; kind <= DRIVER_VALID; kind++) {
        if (strcmp(name, event_kinds[kind]) == 0) {
            message->kind = kind;
        }
    }
    expect(fields, "event", message->kind != DRIVER_ANSWER, "lost, renewed or valid");
    message->thread = integer(fields, "thread", true);
    message->lock = g_strdup(text(fields, "lock", true));
    message->started_us = time_us(fields, "started_ms");
}

bool driver_message_parse(const char *line, size_t size, struct driver_message *message,
                          GError **error)
{
    *message = (struct driver_message){
        .id = NO_VALUE, .token = NO_VALUE, .thread = NO_VALUE, .started_us = NO_VALUE};
    json_auto_t *object = json_loadb(line, size, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(object)) {
        return error_set(error, ERROR_RUN, "it is not a JSON object");
    }
    struct fields fields = {.object = object};
    const char *event = text(&fields, "event", false);
    if (event != NULL) {
        read_event(&fields, event, message);
    } else {
        read_answer(&fields, message);
    }
    message->valid_until_us = time_us(&fields, "valid_until_ms");
    message->at_us = time_us(&fields, "at_ms");
    if (fields.mistake != NULL) {
        g_propagate_error(error, fields.mistake);
        return false;
    }
    return true;
}

void driver_message_clear(struct driver_message *message)
{
    g_clear_pointer(&message->error, g_free);
    g_clear_pointer(&message->lock, g_free);
}
