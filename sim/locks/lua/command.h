/* The arguments of redis() as a command's words, and what a client must know about the command. */
#pragma once

#include <lua.h>

#include "sim/servers/resp.h"

struct command_words {
    struct slice *items; /* they last as long as the Lua call's stack */
    size_t count;
    struct slice few[16];
};

struct command_traits {
    int64_t block_us; /* how long it asks Redis to block: 0 if not at all, or up to FOREVER */
    bool overhead;    /* triggers skip it */
    bool begins_transaction;
    bool ends_transaction;
};

/* Takes the arguments from stack index `first` on, and sets `request` to them in RESP. Raises a
 * Lua error if they aren't a command that a lock may send. */
struct command_traits command_check(lua_State *lua, int first, struct command_words *words,
                                    GString *request);
