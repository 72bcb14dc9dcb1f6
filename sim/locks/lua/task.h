/* A task is a coroutine with its own alarm and connections. It runs one Lua function at a time,
 * and only from the host's callbacks, so no task ever runs inside another. */
#pragma once

#include "sim/locks/lua/script.h"

struct task;

/* The function's first two results are at stack indexes 1 and 2. With `returned` false, it let an
 * error of a waiting call escape. */
typedef void task_done(struct task *task, bool returned);

struct task {
    struct script *script;
    lua_State *lua;
    int reference;
    GList entry;
    struct part part;
    struct alarm *alarm;
    void (*ring)(struct task *task);
    task_done *done;
    int argument_count; /* of the function that is about to start, or -1 */
    bool driving;
    bool ended;

    /* While the function waits: what for, and how to stop that. */
    bool suspended;
    void *awaited;
    void (*stop_waiting)(struct task *task);

    struct connection *connections; /* see redis.c */
    struct purpose purpose;         /* of its next command */
    /* It runs a loop of the script's own, so what lies between two sleeps is one operation. */
    bool free_running;
    struct handle *handle;   /* the lock that it was started for, or NULL */
    struct handle *renewing; /* free running: the held lock that this operation has named */
    int64_t renewal_began_us;
};

struct task *task_new(struct script *script, struct part part, int actor);
/* Wherever it is waiting; what it has sent still arrives. It may be called from `done`. */
void task_end(struct task *task);
struct task *task_of(lua_State *lua);

/* Runs the function that is on the task's stack, with its arguments above it. */
void task_call(struct task *task, task_done *done);
/* Replaces the alarm's setting. */
void task_at(struct task *task, int64_t at_us, void (*ring)(struct task *task));

/* For a Lua function that waits. It calls task_about_to_wait() before it starts anything, and
 * returns task_wait(). One of the other two then continues the task. */
struct task *task_about_to_wait(lua_State *lua);
int task_wait(struct task *task, void *awaited, void (*stop_waiting)(struct task *task));
void task_return(struct task *task); /* the value on top of its stack */
void task_raise(struct task *task, const char *text);
/* Raises at once, from a function that has not waited. */
int task_raise_now(struct task *task, const char *text);

/* A free-running task's operation is over. */
void task_rest(struct task *task);

/* Milliseconds at this stack index, as microseconds of at most FOREVER. */
int64_t check_milliseconds(lua_State *lua, int index);

extern const luaL_Reg task_functions[];
