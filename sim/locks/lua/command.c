#include "sim/locks/lua/command.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/units.h"
#include "sim/locks/lua/vm.h"

enum kind {
    ORDINARY,
    ADMINISTERS,
    CHANGES_CONNECTION,
    SUBSCRIBES,
    SCRIPT,
    BEGINS_TRANSACTION,
    ENDS_TRANSACTION,
    BLOCKS_FIRST_SECONDS,
    BLOCKS_LAST_SECONDS,
    BLOCKS_LAST_MILLISECONDS,
    BLOCKS_BY_OPTION,
};

/* The server's access list is what confines a lock. Refusing its commands here as well gives the
 * user a line number, in place of a lock that silently never works. */
static const char *const names[] = {
    [ADMINISTERS] = ("ACL BGREWRITEAOF BGSAVE CLUSTER CONFIG DEBUG FAILOVER FLUSHALL FLUSHDB "
                     "LATENCY MIGRATE MODULE MONITOR PSYNC REPLCONF REPLICAOF SAVE SHUTDOWN "
                     "SLAVEOF SLOWLOG SWAPDB SYNC"),
    [CHANGES_CONNECTION] = "AUTH CLIENT HELLO QUIT RESET SELECT",
    [SUBSCRIBES] = "SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE",
    [SCRIPT] = "SCRIPT",
    [BEGINS_TRANSACTION] = "WATCH MULTI",
    [ENDS_TRANSACTION] = "EXEC DISCARD UNWATCH",
    [BLOCKS_FIRST_SECONDS] = "BLMPOP BZMPOP",
    [BLOCKS_LAST_SECONDS] = "BLPOP BRPOP BLMOVE BRPOPLPUSH BZPOPMIN BZPOPMAX",
    [BLOCKS_LAST_MILLISECONDS] = "WAIT WAITAOF",
    [BLOCKS_BY_OPTION] = "XREAD XREADGROUP",
};

static enum kind kind_of(struct slice name)
{
    static GHashTable *kinds;
    if (kinds == NULL) {
        kinds = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t kind = ADMINISTERS; kind < G_N_ELEMENTS(names); kind++) {
            g_autofree char **words = g_strsplit(names[kind], " ", -1);
            for (char **word = words; *word != NULL; word++) {
                g_hash_table_insert(kinds, *word, GSIZE_TO_POINTER(kind));
            }
        }
    }
    char upper[16] = "";
    for (size_t i = 0; i < name.size && i < sizeof upper - 1; i++) {
        upper[i] = g_ascii_toupper(name.bytes[i]);
    }
    return (enum kind)GPOINTER_TO_SIZE(g_hash_table_lookup(kinds, upper));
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

/* Lua's strings end in a NUL. To Redis, 0 means for ever. */
static int64_t block_time_us(struct slice word, int64_t unit_us)
{
    double time_us = g_ascii_strtod(word.bytes, NULL) * (double)unit_us;
    return time_us > 0 && time_us < (double)FOREVER ? MAX((int64_t)time_us, 1) : FOREVER;
}

static int64_t block_us(enum kind kind, const struct command_words *words)
{
    struct slice last = words->items[words->count - 1];
    if (kind == BLOCKS_LAST_SECONDS || kind == BLOCKS_LAST_MILLISECONDS) {
        return block_time_us(last, kind == BLOCKS_LAST_SECONDS ? SECOND : MILLISECOND);
    }
    if (kind == BLOCKS_FIRST_SECONDS && words->count > 1) {
        return block_time_us(words->items[1], SECOND);
    }
    for (size_t i = 1; kind == BLOCKS_BY_OPTION && i + 1 < words->count; i++) {
        if (slice_is(words->items[i], "BLOCK")) {
            return block_time_us(words->items[i + 1], MILLISECOND);
        }
    }
    return 0;
}

static void check_allowed(lua_State *lua, enum kind kind, const struct command_words *words)
{
    const char *name = words->items[0].bytes;
    if (kind == SCRIPT && words->count > 1 && !slice_is(words->items[1], "LOAD") &&
        !slice_is(words->items[1], "EXISTS")) {
        luaL_error(lua, "a lock may not send SCRIPT %s, only LOAD and EXISTS",
                   words->items[1].bytes);
    } else if (kind == ADMINISTERS) {
        luaL_error(lua, "a lock may not send %s, an administrative command", name);
    } else if (kind == CHANGES_CONNECTION) {
        luaL_error(lua, "a lock may not send %s: locksim sets up its connections", name);
    } else if (kind == SUBSCRIBES) {
        luaL_error(lua, "a lock may not send %s: use subscribe(channel)", name);
    }
}

struct command_traits command_check(lua_State *lua, int first, struct command_words *words)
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
    enum kind kind = kind_of(name);
    check_allowed(lua, kind, words);
    return (struct command_traits){.block_us = block_us(kind, words),
                                   .overhead = kind == SCRIPT,
                                   .begins_transaction = kind == BEGINS_TRANSACTION,
                                   .ends_transaction = kind == ENDS_TRANSACTION};
}
