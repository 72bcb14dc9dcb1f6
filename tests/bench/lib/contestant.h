/* A contestant is a process that locks on request. It reads one command a line, and answers each
 * with one number. RedissonContestant.java does the same.
 *
 *     cycles THREADS MS   each thread locks and unlocks a name of its own; cycles a second
 *     lock, unlock        on a shared name; CLOCK_MONOTONIC in ns, after locking or before
 * unlocking hold COUNT          takes that many locks and keeps them; the heap's growth in bytes
 */
#pragma once

/* Any failure ends the process. */
struct lock_library {
    void (*open)(int port);
    void (*lock)(const char *name);
    void (*unlock)(const char *name);
    /* Optional: one cycle on each of `count` names, with all their requests in flight at once. */
    void (*cycle_together)(char *const *names, int count);
};

/* The library's own scripts over blocking hiredis connections, and nothing else. */
extern const struct lock_library bare_library;
extern const struct lock_library pipelined_library;
