/* Small scenarios whose outcome is plain to see, for the tests of commands. They use the bundled
 * set-nx lock, which has no token and no deadline. */
#pragma once

/* Three clients take turns. Nothing goes wrong. */
#define CALM                                                                                       \
    "duration: 1m\n"                                                                               \
    "lock: {use: set-nx, retry-every: 1s}\n"                                                       \
    "clients: [{name: app, count: 3, work: 1s..3s, think: 1s..2s}]\n"

/* A holder sleeps through its lease just before its write: stale-write, and nothing else fails. */
#define PAUSED_WITH(trigger, expect)                                                               \
    "duration: 2m\n"                                                                               \
    "lock: {use: set-nx, retry-every: 1s}\n"                                                       \
    "clients: [{name: app, count: 2, work: 2s, rounds: 1}]\n"                                      \
    "faults: [{do: pause, target: app-1, when: before write, for: 40s" trigger "}]\n"              \
    "expect: {tolerates: [overlap, silent-loss]" expect "}\n"
#define PAUSED PAUSED_WITH("", "")
/* The same in a few seeds only. */
#define RARELY_PAUSED PAUSED_WITH(", chance: 0.3", "")
