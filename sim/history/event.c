#include "sim/history/event.h"

const char *const event_names[EVENT_KIND_COUNT] = {
    [EVENT_ACQUIRE] = "acquire", [EVENT_REFUSE] = "refuse",   [EVENT_RENEW] = "renew",
    [EVENT_RELEASE] = "release", [EVENT_COMMAND] = "command", [EVENT_EXPIRE] = "expire",
    [EVENT_VANISH] = "vanish",   [EVENT_INHERIT] = "inherit", [EVENT_WAIT] = "wait",
    [EVENT_GIVE_UP] = "give-up", [EVENT_HOLD] = "hold",       [EVENT_UNLOCK] = "unlock",
    [EVENT_LOST] = "lost",       [EVENT_DROP] = "drop",       [EVENT_UNLOCKED] = "unlocked",
    [EVENT_REENTER] = "reenter", [EVENT_RENEWED] = "renewed", [EVENT_VALID] = "valid",
    [EVENT_READ] = "read",       [EVENT_WRITE] = "write",     [EVENT_FENCED] = "fenced",
    [EVENT_FAULT] = "fault",     [EVENT_HEAL] = "heal",       [EVENT_BACKLOG] = "backlog",
    [EVENT_LATE] = "late",       [EVENT_START] = "start",     [EVENT_DIE] = "die",
    [EVENT_PROMOTE] = "promote", [EVENT_END] = "end",
};
