/* A Lua state with bounds on its instructions and memory. A script that passes one, or makes any
 * other mistake, is left by a jump that no pcall can catch, and its state is never used again. */
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <stdnoreturn.h>

#include "sim/base/error.h"

struct vm;

/* `file` names the script in messages, and must outlive the state. */
struct vm *vm_new(const char *file, int threads);
void vm_free(struct vm *vm);
lua_State *vm_state(const struct vm *vm);

/* Pushes the script's main function onto `lua`. */
bool vm_load(lua_State *lua, const char *text, GError **error);

/* Runs a coroutine until it yields or returns, and gives LUA_YIELD or LUA_OK; anything else comes
 * with *error. The allowance of instructions fills up again as `now_us` moves on. */
int vm_resume(lua_State *lua, int argument_count, int64_t now_us, GError **error);

/* An error at the script's current line, unless the message has a line of its own. */
GError *vm_mistake(lua_State *lua, const char *message);
/* Inside vm_resume(): ends it with such an error. */
noreturn void vm_abort(lua_State *lua, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Inside vm_resume(): counts work that was done in C as so many instructions. */
void vm_charge(lua_State *lua, int64_t instructions);
/* Adds to the memory limit, for what the testbed itself keeps in the state. */
void vm_allow(lua_State *lua, size_t bytes);

/* Numbers a table or function in order of creation: unlike its address, the same in every run. */
uint64_t vm_serial(lua_State *lua, int index);
