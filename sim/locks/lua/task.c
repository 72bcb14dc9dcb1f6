#include "sim/locks/lua/task.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "sim/locks/lua/handle.h"
#include "sim/locks/lua/library.h"
#include "sim/locks/lua/redis.h"

struct task *task_of(lua_State *lua)
{
    return *(struct task **)lua_getextraspace(lua);
}

static void alarm_rings(void *context)
{
    struct task *task = context;
    if (!task->script->failed) {
        task->ring(task);
    }
}

struct task *task_new(struct script *script, struct part part, int actor)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){
        .script = script,
        .lua = lua_newthread(script->lua),
        .entry = {.data = task},
        .part = part,
        .alarm = script->host->ops->alarm_new(script->host, part, alarm_rings, task),
        .argument_count = -1,
        .purpose = {.actor = actor, .lock = -1},
    };
    task->reference = luaL_ref(script->lua, LUA_REGISTRYINDEX);
    *(struct task **)lua_getextraspace(task->lua) = task;
    g_queue_push_tail_link(&script->tasks, &task->entry);
    return task;
}

static void stop_waiting(struct task *task)
{
    task->suspended = false;
    task_at(task, FOREVER, NULL);
    if (task->stop_waiting != NULL) {
        task->stop_waiting(task);
    }
    task->stop_waiting = NULL;
    task->awaited = NULL;
}

void task_end(struct task *task)
{
    struct script *script = task->script;
    task->ended = true;
    if (task->driving) {
        return;
    }
    stop_waiting(task);
    connections_free(task);
    script->host->ops->alarm_free(task->alarm);
    if (!script->failed) {
        luaL_unref(script->lua, LUA_REGISTRYINDEX, task->reference);
    }
    g_queue_unlink(&script->tasks, &task->entry);
    g_free(task);
}

void task_at(struct task *task, int64_t at_us, void (*ring)(struct task *task))
{
    task->ring = ring;
    task->script->host->ops->alarm_set(task->alarm, MIN(at_us, FOREVER));
}

/* The error that a waiting call raised, or NULL. A script may have thrown it again, behind a
 * position or words of its own. */
static const char *raised_in(const struct script *script, const char *message)
{
    while (!g_hash_table_contains(script->raised, message)) {
        message = strstr(message, ": ");
        if (message == NULL) {
            return NULL;
        }
        message += 2;
    }
    return message;
}

/* No fault brings these about, so they are most likely slips. But a lock may meet them in earnest,
 * and so the run goes on. */
static void warn_if_a_slip(lua_State *lua, const char *raised)
{
    static bool warned;
    if (!warned && (g_str_has_prefix(raised, "ERR ") || g_str_has_prefix(raised, "NOPERM ") ||
                    g_str_has_prefix(raised, "WRONGTYPE "))) {
        warned = true;
        g_autoptr(GError) warning = vm_mistake(lua, raised);
        fprintf(stderr, "locksim: warning: uncaught error from Redis at %s\n", warning->message);
    }
}

/* Runs where an uncaught error was raised, while the line is still known. */
static int judge_error(lua_State *lua)
{
    const char *message = library_push_text(lua, 1);
    const char *raised = raised_in(task_of(lua)->script, message);
    if (raised == NULL || g_str_has_prefix(raised, "ERR Error compiling script")) {
        vm_abort(lua, "%s", message);
    }
    warn_if_a_slip(lua, raised);
    connections_drop_transactions(task_of(lua));
    return 1;
}

static int function_ended(lua_State *lua, int status, lua_KContext context)
{
    (void)context;
    if (status != LUA_OK && status != LUA_YIELD && status != LUA_ERRRUN) {
        vm_abort(lua, "%s", lua_tostring(lua, -1));
    }
    lua_settop(lua, 3);
    lua_pushboolean(lua, status != LUA_ERRRUN);
    return 3;
}

static int run_function(lua_State *lua)
{
    lua_pushcfunction(lua, judge_error);
    lua_insert(lua, 1);
    return function_ended(lua, lua_pcallk(lua, lua_gettop(lua) - 2, 2, 1, 0, function_ended), 0);
}

/* `done` may start the next function, any number of times, so this loops instead of recursing. */
static void drive(struct task *task)
{
    struct script *script = task->script;
    task->driving = true;
    while (task->argument_count >= 0 && !task->ended && !script->failed) {
        GError *error = NULL;
        int count = task->argument_count;
        task->argument_count = -1;
        int status = vm_resume(task->lua, count, script_now_us(script), &error);
        if (status == LUA_OK) {
            task->done(task, lua_toboolean(task->lua, 3));
        } else if (status != LUA_YIELD) {
            script_fail(script, error);
        }
    }
    task->driving = false;
    if (task->ended) {
        task_end(task);
    }
}

void task_call(struct task *task, task_done *done)
{
    task->done = done;
    task->argument_count = lua_gettop(task->lua);
    lua_pushcfunction(task->lua, run_function);
    lua_insert(task->lua, 1);
    if (!task->driving) {
        drive(task);
    }
}

struct task *task_about_to_wait(lua_State *lua)
{
    if (!lua_isyieldable(lua)) {
        vm_abort(lua, "cannot wait inside a callback of Lua's library, such as sort's or gsub's");
    }
    return task_of(lua);
}

static int wait_ended(lua_State *lua, int status, lua_KContext context)
{
    (void)status;
    (void)context;
    bool returns = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return returns ? 1 : lua_error(lua);
}

int task_wait(struct task *task, void *awaited, void (*stop)(struct task *task))
{
    task->suspended = true;
    task->awaited = awaited;
    task->stop_waiting = stop;
    return lua_yieldk(task->lua, 0, 0, wait_ended);
}

static void continue_with(struct task *task, bool returns)
{
    stop_waiting(task);
    lua_pushboolean(task->lua, returns);
    task->argument_count = 2;
    drive(task);
}

void task_return(struct task *task)
{
    continue_with(task, true);
}

static void push_error(struct task *task, const char *text)
{
    if (!g_hash_table_contains(task->script->raised, text)) {
        g_hash_table_add(task->script->raised, g_strdup(text));
    }
    task->renewing = NULL;
    lua_pushstring(task->lua, text);
}

void task_raise(struct task *task, const char *text)
{
    push_error(task, text);
    continue_with(task, false);
}

int task_raise_now(struct task *task, const char *text)
{
    push_error(task, text);
    return lua_error(task->lua);
}

void task_rest(struct task *task)
{
    if (!task->free_running) {
        return;
    }
    if (task->renewing != NULL) {
        handle_renewed(g_steal_pointer(&task->renewing), task->renewal_began_us);
    }
    task->purpose.operation = task->handle != NULL ? OP_RENEW : OP_NONE;
    task->purpose.first = true;
}

int64_t check_milliseconds(lua_State *lua, int index)
{
    double microseconds = round(luaL_checknumber(lua, index) * MILLISECOND);
    luaL_argcheck(lua, !isnan(microseconds), index, "not a number");
    return (int64_t)CLAMP(microseconds, 0, (double)FOREVER);
}

static void wake_up(struct task *task)
{
    lua_pushnil(task->lua);
    task_return(task);
}

static int sleep_for(lua_State *lua)
{
    int64_t for_us = check_milliseconds(lua, 1);
    struct task *task = task_about_to_wait(lua);
    task_rest(task);
    task_at(task, script_now_us(task->script) + for_us, wake_up);
    return task_wait(task, NULL, NULL);
}

static void spawned_ends(struct task *task, bool returned)
{
    (void)returned;
    task_rest(task);
    task_end(task);
}

static void spawned_starts(struct task *task)
{
    task_call(task, spawned_ends);
}

static int spawn(lua_State *lua)
{
    static const char *const kinds[] = {"watchdog", NULL};
    const struct task *parent = task_of(lua);
    struct script *script = parent->script;
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    bool watchdog = !lua_isnoneornil(lua, 2) && luaL_checkoption(lua, 2, NULL, kinds) == 0;
    vm_charge(lua, 100); /* a short task never runs enough instructions to be counted */
    struct task *task =
        task_new(script, (struct part){watchdog ? PART_WATCHDOG : PART_PROCESS, 0}, -1);
    task->free_running = true;
    task->purpose.first = true;
    if (!watchdog) {
        /* Until it first sleeps it helps with its parent's operation, as in a parallel Redlock. */
        task->purpose = parent->purpose;
    }
    script->has_spawned = true;
    lua_settop(lua, 1);
    lua_xmove(lua, task->lua, 1);
    task_at(task, 0, spawned_starts);
    return 0;
}

static int now_ms(lua_State *lua)
{
    lua_pushinteger(lua, script_now_us(task_of(lua)->script) / MILLISECOND);
    return 1;
}

static int wall_ms(lua_State *lua)
{
    struct host *host = task_of(lua)->script->host;
    lua_pushinteger(lua, host->ops->wall_us(host) / MILLISECOND);
    return 1;
}

static int random_id(lua_State *lua)
{
    char digits[32];
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof digits; i++, bits >>= 4) {
        bits = i % 16 == 0 ? rng_next(&task_of(lua)->script->host->rng) : bits;
        digits[i] = "0123456789abcdef"[bits & 15];
    }
    lua_pushlstring(lua, digits, sizeof digits);
    return 1;
}

/* The script's own output, for debugging it. */
static int print(lua_State *lua)
{
    const struct script *script = task_of(lua)->script;
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addchar(&line, i == 1 ? ' ' : '\t');
        library_push_text(lua, i);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    vm_charge(lua, 10000 + 10 * (int64_t)lua_rawlen(lua, -1));
    fprintf(stderr, "[%s at %" PRId64 " ms]%s\n",
            script->host->scenario->clients[script->host->client].name,
            script_now_us(script) / MILLISECOND, lua_tostring(lua, -1));
    return 0;
}

const luaL_Reg task_functions[] = {
    {"sleep", sleep_for},     {"spawn", spawn}, {"now_ms", now_ms}, {"wall_ms", wall_ms},
    {"random_id", random_id}, {"print", print}, {NULL, NULL},
};
