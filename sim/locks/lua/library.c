#include "sim/locks/lua/library.h"

#include <lualib.h>
#include <string.h>

#include "sim/locks/lua/vm.h"

/* Whether the value at one stack index goes before that at another. */
typedef bool precedes_function(lua_State *lua, int left, int right);

static bool key_precedes(lua_State *lua, int left, int right)
{
    int type = lua_type(lua, left);
    if (type != lua_type(lua, right)) {
        return type < lua_type(lua, right);
    }
    if (type == LUA_TBOOLEAN) {
        return lua_toboolean(lua, left) < lua_toboolean(lua, right);
    }
    if (type == LUA_TNUMBER || type == LUA_TSTRING) {
        return lua_compare(lua, left, right, LUA_OPLT);
    }
    return vm_serial(lua, left) < vm_serial(lua, right);
}

/* Lists to be sorted are at stack index 1. */
static bool item_precedes(lua_State *lua, precedes_function *precedes, lua_Integer left,
                          lua_Integer right)
{
    vm_charge(lua, 4);
    lua_geti(lua, 1, left);
    lua_geti(lua, 1, right);
    bool result = precedes(lua, lua_gettop(lua) - 1, lua_gettop(lua));
    lua_pop(lua, 2);
    return result;
}

static void swap_items(lua_State *lua, lua_Integer left, lua_Integer right)
{
    lua_geti(lua, 1, left);
    lua_geti(lua, 1, right);
    lua_seti(lua, 1, left);
    lua_seti(lua, 1, right);
}

static void sift_down(lua_State *lua, precedes_function *precedes, lua_Integer parent,
                      lua_Integer count)
{
    while (parent <= count / 2) {
        lua_Integer child = 2 * parent;
        child += child < count && item_precedes(lua, precedes, child, child + 1);
        if (!item_precedes(lua, precedes, parent, child)) {
            return;
        }
        swap_items(lua, parent, child);
        parent = child;
    }
}

/* A heapsort, because Lua's own sort picks its pivots by the clock. */
static void sort_list(lua_State *lua, precedes_function *precedes)
{
    lua_Integer count = luaL_len(lua, 1);
    for (lua_Integer parent = count / 2; parent >= 1; parent--) {
        sift_down(lua, precedes, parent, count);
    }
    for (; count > 1; count--) {
        swap_items(lua, 1, count);
        sift_down(lua, precedes, 1, count - 1);
    }
}

static bool value_precedes(lua_State *lua, int left, int right)
{
    if (lua_isnil(lua, 2)) {
        return lua_compare(lua, left, right, LUA_OPLT);
    }
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, left);
    lua_pushvalue(lua, right);
    lua_call(lua, 2, 1);
    bool result = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return result;
}

static int table_sort(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    sort_list(lua, value_precedes);
    return 0;
}

static int ordered_next(lua_State *lua)
{
    enum { TABLE = 1, AFTER, BEST, KEY };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, AFTER);
    lua_settop(lua, KEY);
    while (lua_next(lua, TABLE)) {
        vm_charge(lua, 2);
        lua_pop(lua, 1);
        if (key_precedes(lua, AFTER, KEY) &&
            (lua_isnil(lua, BEST) || key_precedes(lua, KEY, BEST))) {
            lua_copy(lua, KEY, BEST);
        }
    }
    lua_pushvalue(lua, BEST);
    return lua_rawget(lua, TABLE) == LUA_TNIL ? 1 : 2;
}

/* Its upvalues are the table, its sorted keys and how many of them have been given out. */
static int next_pair(lua_State *lua)
{
    lua_Integer position = lua_tointeger(lua, lua_upvalueindex(3));
    while (lua_rawgeti(lua, lua_upvalueindex(2), ++position) != LUA_TNIL) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(lua, position);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 1;
}

static int ordered_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_insert(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    lua_newtable(lua);
    lua_insert(lua, 1);
    lua_pushnil(lua);
    for (lua_Integer count = 1; lua_next(lua, 2); count++) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, 1, count);
    }
    sort_list(lua, key_precedes);
    lua_insert(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

static bool has_address(lua_State *lua, int index)
{
    return lua_istable(lua, index) || lua_isfunction(lua, index);
}

const char *library_push_text(lua_State *lua, int index)
{
    if (!has_address(lua, index)) {
        return luaL_tolstring(lua, index, NULL);
    }
    if (luaL_callmeta(lua, index, "__tostring")) {
        return luaL_checkstring(lua, -1);
    }
    /* Serials also count growing tables, so only their order is repeatable. */
    index = lua_absindex(lua, index);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "names");
    lua_pushvalue(lua, index);
    if (lua_rawget(lua, -2) == LUA_TNIL) {
        lua_Integer number = (lua_rawgeti(lua, -2, 1), lua_tointeger(lua, -1) + 1);
        lua_pop(lua, 2);
        lua_pushinteger(lua, number);
        lua_rawseti(lua, -2, 1);
        lua_pushfstring(lua, "%s: %I", luaL_typename(lua, index), number);
        lua_pushvalue(lua, index);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, -4);
    }
    lua_remove(lua, -2);
    return lua_tostring(lua, -1);
}

static int to_string(lua_State *lua)
{
    luaL_checkany(lua, 1);
    library_push_text(lua, 1);
    return 1;
}

/* Lua's function of the same name is the upvalue, and runs in this call's frame. */
static int call_original(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int string_format(lua_State *lua)
{
    const char *format = luaL_checkstring(lua, 1);
    while ((format = strchr(format, '%')) != NULL) {
        format += 1 + strspn(format + 1, "-+ #.0123456789");
        luaL_argcheck(lua, *format != 'p', 1, "%p would differ between runs");
        format += *format != '\0';
    }
    for (int i = 2; i <= lua_gettop(lua); i++) {
        if (has_address(lua, i)) {
            library_push_text(lua, i);
            lua_replace(lua, i);
        }
    }
    return call_original(lua);
}

static int set_metatable(lua_State *lua)
{
    static const char *const fields[] = {"__gc", "__mode"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields) && lua_istable(lua, 2); i++) {
        lua_pushstring(lua, fields[i]);
        if (lua_rawget(lua, 2) != LUA_TNIL) {
            return luaL_error(lua, "%s is not available: collection isn't repeatable", fields[i]);
        }
        lua_pop(lua, 1);
    }
    return call_original(lua);
}

/* With no argument, Lua's would seed from the clock. */
static int random_seed_if_given(lua_State *lua)
{
    return lua_isnone(lua, 1) ? 0 : lua_tocfunction(lua, lua_upvalueindex(2))(lua);
}

/* Lua's own keeps the generator's state in its first upvalue, so the wrapper must too. */
static void wrap_random_seed(lua_State *lua, uint64_t seed)
{
    lua_getglobal(lua, "math");
    lua_getfield(lua, -1, "randomseed");
    lua_pushvalue(lua, -1);
    lua_pushinteger(lua, (lua_Integer)seed);
    lua_call(lua, 1, 0);
    lua_getupvalue(lua, -1, 1);
    lua_insert(lua, -2);
    lua_pushcclosure(lua, random_seed_if_given, 2);
    lua_setfield(lua, -2, "randomseed");
    lua_pop(lua, 1);
}

static const luaL_Reg libraries[] = {
    {LUA_GNAME, luaopen_base}, {"table", luaopen_table}, {"string", luaopen_string},
    {"math", luaopen_math},    {"utf8", luaopen_utf8},
};

/* With no function, it is taken away. */
static const struct {
    const char *library;
    const char *name;
    lua_CFunction function;
} changes[] = {
    {LUA_GNAME, "collectgarbage", NULL}, {LUA_GNAME, "dofile", NULL},
    {LUA_GNAME, "load", NULL},           {LUA_GNAME, "loadfile", NULL},
    {LUA_GNAME, "warn", NULL},           {LUA_GNAME, "next", ordered_next},
    {LUA_GNAME, "pairs", ordered_pairs}, {LUA_GNAME, "setmetatable", set_metatable},
    {LUA_GNAME, "tostring", to_string},  {"string", "dump", NULL},
    {"string", "format", string_format}, {"table", "sort", table_sort},
};

void library_open(lua_State *lua, uint64_t random_seed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        lua_getglobal(lua, changes[i].library);
        if (changes[i].function != NULL) {
            lua_getfield(lua, -1, changes[i].name);
            lua_pushcclosure(lua, changes[i].function, 1);
        } else {
            lua_pushnil(lua);
        }
        lua_setfield(lua, -2, changes[i].name);
        lua_pop(lua, 1);
    }
    wrap_random_seed(lua, random_seed);
}
