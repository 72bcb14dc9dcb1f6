#include "sim/locks/lua/handle.h"

#include <inttypes.h>

#include "sim/locks/lua/task.h"

/* More than a `lock` table with a few fields of the script's own takes. */
#define HANDLE_BYTES 2048

static void push_json(lua_State *lua, json_t *value)
{
    const char *key = NULL;
    json_t *item = NULL;
    size_t index = 0;
    lua_checkstack(lua, 2);
    if (json_is_object(value)) {
        lua_newtable(lua);
        json_object_foreach(value, key, item)
        {
            push_json(lua, item);
            lua_setfield(lua, -2, key);
        }
    } else if (json_is_array(value)) {
        lua_newtable(lua);
        json_array_foreach(value, index, item)
        {
            push_json(lua, item);
            lua_rawseti(lua, -2, (lua_Integer)index + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        lua_pushinteger(lua, json_integer_value(value));
    } else if (json_is_real(value)) {
        lua_pushnumber(lua, json_real_value(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(lua, json_is_true(value));
    } else {
        lua_pushnil(lua);
    }
}

static void set_text(lua_State *lua, const char *field, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, field);
}

/* Whole, because Redis takes no fractions. `never` stays nil. */
static void set_milliseconds(lua_State *lua, const char *field, int64_t duration_us)
{
    if (duration_us < FOREVER) {
        lua_pushinteger(lua, MAX(duration_us / MILLISECOND, 1));
        lua_setfield(lua, -2, field);
    }
}

static void push_table(struct script *script, const struct call *call)
{
    lua_State *lua = script->lua;
    const struct host *host = script->host;
    const char *client = host->scenario->clients[host->client].name;
    g_autofree char *owner =
        g_strdup_printf("%s:%d:%016" PRIx64, client, call->thread,
                        rng_split(script->owners, (uint64_t)call->actor).state);
    lua_createtable(lua, 0, 16);
    set_text(lua, "name", host->scenario->locks[call->lock].name);
    set_text(lua, "key", host->scenario->locks[call->lock].key);
    set_text(lua, "client", client);
    set_text(lua, "owner", owner);
    lua_pushinteger(lua, call->thread);
    lua_setfield(lua, -2, "thread");
    set_milliseconds(lua, "lease_ms", script->settings->lease_us);
    set_milliseconds(lua, "renew_every_ms", script->settings->renew_every_us);
    set_milliseconds(lua, "timeout_ms", script->settings->timeout_us);
    set_milliseconds(lua, "retry_every_ms", script->settings->retry_every_us);
    push_json(lua, script->settings->options);
    lua_setfield(lua, -2, "options");
}

struct handle *handle_new(struct script *script, const struct call *call)
{
    struct handle *handle = g_new(struct handle, 1);
    *handle = (struct handle){.script = script,
                              .thread = call->thread,
                              .lock = call->lock,
                              .key = slice_of(script->host->scenario->locks[call->lock].key),
                              .alive = true,
                              .valid_until_us = NO_VALUE};
    vm_allow(script->lua, HANDLE_BYTES);
    push_table(script, call);
    g_hash_table_insert(script->handles, (void *)lua_topointer(script->lua, -1), handle);
    handle->reference = luaL_ref(script->lua, LUA_REGISTRYINDEX);
    return handle;
}

void handle_push(lua_State *lua, const struct handle *handle)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, handle->reference);
}

void handle_set_held(struct handle *handle, bool held)
{
    GHashTable *by_key = handle->script->held;
    handle->held = held;
    if (held) {
        g_hash_table_replace(by_key, &handle->key, handle);
    } else if (g_hash_table_lookup(by_key, &handle->key) == handle) {
        g_hash_table_remove(by_key, &handle->key);
    }
}

static void tell(const struct handle *handle, enum report_kind kind, int64_t began_us)
{
    struct host *host = handle->script->host;
    if (handle->held) {
        host->ops->report(host, &(struct report){.kind = kind,
                                                 .thread = handle->thread,
                                                 .lock = handle->lock,
                                                 .token = NO_VALUE,
                                                 .valid_until_us = handle->valid_until_us,
                                                 .started_us = began_us});
    }
}

void handle_renewed(struct handle *handle, int64_t began_us)
{
    tell(handle, REPORT_RENEWED, began_us);
}

void handle_lost(struct handle *handle)
{
    tell(handle, REPORT_LOST, NO_VALUE);
}

static struct handle *check_handle(lua_State *lua)
{
    struct handle *handle =
        g_hash_table_lookup(task_of(lua)->script->handles, lua_topointer(lua, 1));
    luaL_argexpected(lua, handle != NULL, 1, "lock");
    return handle;
}

static int lost(lua_State *lua)
{
    handle_lost(check_handle(lua));
    return 0;
}

static int valid_until(lua_State *lua)
{
    struct handle *handle = check_handle(lua);
    handle->valid_until_us = check_milliseconds(lua, 2);
    tell(handle, REPORT_VALID, NO_VALUE);
    return 0;
}

static int alive(lua_State *lua)
{
    lua_pushboolean(lua, check_handle(lua)->alive);
    return 1;
}

static int give_up(lua_State *lua)
{
    check_handle(lua)->gave_up = true;
    return 0;
}

const luaL_Reg handle_functions[] = {
    {"lost", lost}, {"valid_until", valid_until}, {"alive", alive}, {"give_up", give_up},
    {NULL, NULL},
};
