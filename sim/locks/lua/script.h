/* One client process's copy of a Lua lock: what the files of this folder share.
 *
 *   lock.c          turns workers' calls into calls of the script's functions
 *   handle.c        the `lock` table, and the functions that take it
 *   task.c          coroutines that wait in the host's time; sleep, spawn and the clocks
 *   redis.c         redis() and redis_at()
 *   command.c       their arguments, and which commands a lock may send
 *   subscription.c  subscribe()
 *   library.c       the standard library, made repeatable
 *   vm.c            bounds, and the script's mistakes */
#pragma once

#include "sim/locks/lock.h"
#include "sim/locks/lua/vm.h"

struct script {
    struct host *host;
    const struct lock_settings *settings;
    struct rng owners; /* gives a worker the same `owner` for all its locks */
    struct vm *vm;
    lua_State *lua;         /* the main thread, which never runs code */
    struct caller *callers; /* one for each thread */
    GHashTable *handles;    /* by the address of their table */
    GHashTable *held;       /* the handles that are in a hold, by their key's slice */
    GHashTable *raised;     /* every error text that waiting calls have raised */
    GQueue tasks;
    GQueue subscriptions;
    GHashTable *subscribed; /* the same, by the address of their table */
    GString *command;       /* scratch */
    bool loaded;            /* the file has run to its end */
    bool has_spawned;
    bool failed; /* the state must not be touched any more */
};

static inline int64_t script_now_us(const struct script *script)
{
    return script->host->ops->now_us(script->host);
}

/* Ends the run with this error. */
static inline void script_fail(struct script *script, GError *error)
{
    script->failed = true;
    script->host->ops->fail(script->host, error);
}
