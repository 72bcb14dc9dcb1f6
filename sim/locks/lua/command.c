#include "sim/locks/lua/command.h"

#include "sim/base/units.h"
#include "sim/locks/lua/vm.h"
#include "sim/servers/commands.h"

/* The server's access rules are what confines a lock. Refusing these here as well gives the user a
 * line number, in place of a lock that silently never works. */
static bool administers(struct slice name)
{
    static const char *const names[] = {
        "ACL",     "BGREWRITEAOF", "BGSAVE",  "CLUSTER", "CONFIG", "FAILOVER", "FLUSHALL",
        "FLUSHDB", "MIGRATE",      "MODULE",  "MONITOR", "PSYNC",  "REPLCONF", "REPLICAOF",
        "SAVE",    "SHUTDOWN",     "SLAVEOF", "SWAPDB",  "SYNC",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_toupper(name.bytes[0]) == names[i][0] && slice_is(name, names[i])) {
            return true;
        }
    }
    return false;
}

static struct slice check_word(lua_State *lua, int index)
{
    struct slice word;
    if (lua_type(lua, index) == LUA_TNUMBER) {
        /* `lease_ms / 1000` is a float, and Redis refuses "30.0" where it wants an integer. */
        int whole = 0;
        lua_Integer integer = lua_tointegerx(lua, index, &whole);
        if (whole) {
            lua_pushinteger(lua, integer);
            lua_replace(lua, index);
        }
    }
    word.bytes = lua_tolstring(lua, index, &word.size);
    if (word.bytes == NULL) {
        /* No pcall may take this for an error of Redis's. */
        vm_abort(lua, "argument %d of this Redis command must be a string or a number, not %s",
                 index, luaL_typename(lua, index));
    }
    return word;
}

/* Lua's strings end in a NUL. */
static void check_allowed(lua_State *lua, enum treatment treatment,
                          const struct command_words *words)
{
    const char *name = words->items[0].bytes;
    if (treatment == TREAT_SUBSCRIPTION) {
        luaL_error(lua, "a lock may not send %s: use subscribe(channel)", name);
    } else if (treatment == TREAT_REFUSE || administers(words->items[0])) {
        luaL_error(lua, "a lock may not send %s%s%s: the server and its connections are locksim's",
                   name, words->count > 1 ? " " : "",
                   words->count > 1 ? words->items[1].bytes : "");
    }
}

struct command_traits command_check(lua_State *lua, int first, struct command_words *words,
                                    GString *request)
{
    struct slice name = check_word(lua, first);
    words->count = (size_t)(lua_gettop(lua) - first) + 1;
    words->items = words->count <= G_N_ELEMENTS(words->few)
                       ? words->few
                       : lua_newuserdatauv(lua, words->count * sizeof(struct slice), 0);
    words->items[0] = name;
    for (size_t i = 1; i < words->count; i++) {
        words->items[i] = check_word(lua, first + (int)i);
    }
    resp_append(g_string_truncate(request, 0), words->items, words->count);
    struct command command = command_classify((struct slice){request->str, request->len});
    check_allowed(lua, command.treatment, words);
    enum treatment treatment = command.treatment;
    int64_t block_us = command.timeout_ms > 0 ? command.timeout_ms * MILLISECOND : FOREVER;
    return (struct command_traits){
        .block_us = treatment == TREAT_BLOCKING ? block_us : 0,
        .overhead = slice_is(name, "SCRIPT"),
        .begins_transaction = treatment == TREAT_WATCH || treatment == TREAT_MULTI,
        .ends_transaction = treatment == TREAT_EXEC || slice_is(name, "UNWATCH"),
    };
}
