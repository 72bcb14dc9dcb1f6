/* redis() and redis_at(): a task's connections, and commands and replies as Lua values. */
#pragma once

#include "sim/locks/lua/task.h"

void connections_free(struct task *task);
/* As a client library does when an exception leaves a transaction open. */
void connections_drop_transactions(struct task *task);

/* The node that the script numbers from 1 at this stack index. */
int check_node(lua_State *lua, int index);

extern const luaL_Reg redis_functions[];
