/* The part of Lua's standard library that a lock gets. Nothing in it reaches outside the state, and
 * nothing depends on an address, a hash seed or the real time. */
#pragma once

#include <lua.h>
#include <stdint.h>

void library_open(lua_State *lua, uint64_t random_seed);

/* Pushes and returns what `tostring` gives. */
const char *library_push_text(lua_State *lua, int index);
