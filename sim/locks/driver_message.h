/* What a driver says: one line of JSON, an answer or an event. docs/drivers.md has the protocol. */
#pragma once

#include <stddef.h>

#include "sim/base/error.h"
#include "sim/history/event.h"

#define DRIVER_LINE_LIMIT 65536

enum driver_message_kind { DRIVER_ANSWER, DRIVER_LOST, DRIVER_RENEWED, DRIVER_VALID };

/* What a driver may declare that it can do, in its answer to `init`. */
enum ability {
    ABILITY_CANCEL,
    ABILITY_CRASH_WORKER,
    ABILITY_PAUSE_WORKER,
    ABILITY_PAUSE_WATCHDOG,
    ABILITY_CLOCK_JUMP,
    ABILITY_CLOCK_DRIFT,
    ABILITY_COUNT,
};

extern const char *const ability_names[ABILITY_COUNT];

/* Times are on CLOCK_MONOTONIC. Numbers that the line leaves out are NO_VALUE. */
struct driver_message {
    enum driver_message_kind kind;
    int64_t id;
    enum outcome outcome;
    char *error; /* or NULL */
    int64_t token;
    bool renews;        /* true unless it says otherwise */
    unsigned abilities; /* bit (1 << ability) for each */
    int64_t thread;
    char *lock; /* of an event */
    int64_t valid_until_us;
    int64_t started_us;
    int64_t at_us;
};

/* Takes any bytes, without the newline. Clear the message whatever the result. */
bool driver_message_parse(const char *line, size_t size, struct driver_message *message,
                          GError **error);
void driver_message_clear(struct driver_message *message);
