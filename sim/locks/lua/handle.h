/* A handle stands behind each `lock` table: one life of a worker, and one lock. It lasts as long
 * as the process, because the script may keep the table after the worker has died. */
#pragma once

#include "sim/locks/lua/script.h"
#include "sim/servers/resp.h"

struct handle {
    struct script *script;
    int thread;
    int lock;
    struct slice key;
    int reference;
    bool alive;
    bool held; /* from the outermost grant to the outermost release */
    bool gave_up;
    int64_t valid_until_us; /* or NO_VALUE */
    struct task *renewer;
    int64_t renewal_due_us;
};

struct handle *handle_new(struct script *script, const struct call *call);
void handle_push(lua_State *lua, const struct handle *handle);
void handle_set_held(struct handle *handle, bool held);

/* These tell the worker, if it is in a hold. */
void handle_renewed(struct handle *handle, int64_t began_us);
void handle_lost(struct handle *handle);

extern const luaL_Reg handle_functions[];
