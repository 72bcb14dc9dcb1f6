/* A Lua file as a lock: the loops that call its acquire, wait, renew, watchdog and release. */
#include "sim/locks/lua/handle.h"
#include "sim/locks/lua/library.h"
#include "sim/locks/lua/redis.h"
#include "sim/locks/lua/subscription.h"

/* One life of a worker. */
struct caller {
    struct task *task;   /* NULL before its first call */
    GHashTable *handles; /* by lock */
    struct call call;
    enum report_kind answer;
    void (*begin)(struct task *task); /* while the call waits for the file to load */
    int64_t gives_up_us;
    enum outcome last_attempt;
    bool cancelled;
};

static struct caller *caller_of(const struct task *task)
{
    return &task->script->callers[task->part.thread - 1];
}

/* Leaves the global alone on the task's stack, without running the script's metamethods. */
static bool push_function(struct task *task, const char *name)
{
    lua_settop(task->lua, 0);
    lua_pushglobaltable(task->lua);
    lua_pushstring(task->lua, name);
    int type = lua_rawget(task->lua, 1);
    lua_remove(task->lua, 1);
    return type == LUA_TFUNCTION;
}

/* Returns false, having failed the run, if the script lacks the function. */
static bool require_function(struct task *task, const char *name)
{
    if (push_function(task, name)) {
        return true;
    }
    script_fail(task->script,
                error_new(ERROR_INPUT, "%s:1: the lock needs a global function %s(lock)",
                          task->script->settings->use, name));
    return false;
}

static void begin_operation(struct task *task, const char *name, enum operation operation,
                            task_done *done)
{
    if (require_function(task, name)) {
        task->purpose.operation = operation;
        task->purpose.first = true;
        handle_push(task->lua, task->handle);
        task_call(task, done);
    }
}

static bool returned_false(const struct task *task)
{
    return lua_isboolean(task->lua, 1) && !lua_toboolean(task->lua, 1);
}

static void renew(struct task *task);

/* Renewals keep to the beat of the grant. Those whose time has passed are left out. */
static void book_renewal(struct task *task)
{
    struct handle *handle = task->handle;
    int64_t every_us = task->script->settings->renew_every_us;
    int64_t late_us = MAX(script_now_us(task->script) - handle->renewal_due_us, 0);
    handle->renewal_due_us += (late_us / every_us + 1) * every_us;
    task_at(task, handle->renewal_due_us, renew);
}

static void renewed(struct task *task, bool returned)
{
    if (returned && returned_false(task)) {
        handle_lost(task->handle);
        return;
    }
    if (returned) {
        handle_renewed(task->handle, task->renewal_began_us);
    }
    book_renewal(task);
}

static void renew(struct task *task)
{
    task->renewal_began_us = script_now_us(task->script);
    begin_operation(task, "renew", OP_RENEW, renewed);
}

static void watchdog_ended(struct task *task, bool returned)
{
    (void)returned;
    task_rest(task);
}

static void run_watchdog(struct task *task)
{
    task->free_running = true;
    begin_operation(task, "watchdog", OP_RENEW, watchdog_ended);
}

/* Returns whether anything is meant to renew the hold. */
static bool begin_hold(struct task *worker)
{
    struct script *script = worker->script;
    struct handle *handle = worker->handle;
    handle_set_held(handle, true);
    if (script->settings->renew_every_us >= FOREVER) {
        return false;
    }
    bool has_watchdog = push_function(worker, "watchdog");
    if (!has_watchdog && !push_function(worker, "renew")) {
        return script->has_spawned;
    }
    struct task *task = task_new(script, (struct part){PART_WATCHDOG, 0}, worker->purpose.actor);
    task->purpose.lock = handle->lock;
    task->handle = handle;
    handle->renewer = task;
    handle->renewal_due_us = script_now_us(script);
    if (has_watchdog) {
        task_at(task, 0, run_watchdog);
    } else {
        book_renewal(task);
    }
    return true;
}

static void end_hold(struct handle *handle)
{
    handle_set_held(handle, false);
    if (handle->renewer != NULL) {
        subscriptions_close(handle->script, handle->renewer);
        task_end(g_steal_pointer(&handle->renewer));
    }
}

static void answer(struct task *task, enum outcome outcome, int64_t token)
{
    struct caller *caller = caller_of(task);
    struct host *host = task->script->host;
    bool granted = caller->answer == REPORT_ACQUIRED && outcome == OUTCOME_OK;
    bool renews = granted && caller->call.depth == 0 && begin_hold(task);
    task_at(task, FOREVER, NULL);
    caller->begin = NULL;
    host->ops->report(host, &(struct report){.kind = caller->answer,
                                             .thread = caller->call.thread,
                                             .lock = caller->call.lock,
                                             .outcome = outcome,
                                             .token = token,
                                             .renews = renews,
                                             .valid_until_us = task->handle->valid_until_us});
}

static void refuse_result(struct task *task, const char *reason)
{
    lua_Debug function = {.linedefined = 1};
    if (push_function(task, "acquire")) {
        lua_getinfo(task->lua, ">S", &function);
    }
    script_fail(task->script, error_new(ERROR_INPUT, "%s:%d: acquire returned %s",
                                        task->script->settings->use, function.linedefined, reason));
}

static void grant(struct task *task)
{
    int is_integer = 0;
    lua_Integer token = lua_tointegerx(task->lua, 2, &is_integer);
    if (lua_type(task->lua, 1) == LUA_TNUMBER && lua_tonumber(task->lua, 1) == 0) {
        refuse_result(task, "0, which is true in Lua: compare the reply, as in `== 1`");
    } else if (lua_toboolean(task->lua, 2) && !is_integer) {
        refuse_result(task, "a token that is not an integer");
    } else {
        answer(task, OUTCOME_OK, is_integer ? token : NO_VALUE);
    }
}

/* Answers the call, and returns true, if its waiting is over. */
static bool stops_trying(struct task *task)
{
    const struct caller *caller = caller_of(task);
    if (caller->cancelled) {
        answer(task, OUTCOME_CANCELLED, NO_VALUE);
    } else if (task->handle->gave_up || script_now_us(task->script) >= caller->gives_up_us) {
        answer(task, caller->last_attempt, NO_VALUE);
    } else {
        return false;
    }
    return true;
}

static void attempt(struct task *task);

static void attempt_again(struct task *task)
{
    if (!stops_trying(task)) {
        attempt(task);
    }
}

static void sleep_before_attempt(struct task *task)
{
    int64_t retry_us = script_now_us(task->script) + task->script->settings->retry_every_us;
    task_at(task, MIN(retry_us, caller_of(task)->gives_up_us), attempt_again);
}

static void waited(struct task *task, bool returned)
{
    if (returned) {
        attempt_again(task);
    } else if (!stops_trying(task)) {
        sleep_before_attempt(task);
    }
}

static void wait_before_attempt(struct task *task)
{
    if (!push_function(task, "wait")) {
        sleep_before_attempt(task);
        return;
    }
    int64_t remaining_us = caller_of(task)->gives_up_us - script_now_us(task->script);
    task->purpose.first = false;
    handle_push(task->lua, task->handle);
    lua_pushinteger(task->lua, (remaining_us + MILLISECOND - 1) / MILLISECOND);
    task_call(task, waited);
}

static void attempted(struct task *task, bool returned)
{
    if (returned && lua_toboolean(task->lua, 1)) {
        grant(task);
        return;
    }
    caller_of(task)->last_attempt = returned ? OUTCOME_REFUSED : OUTCOME_FAILED;
    if (!stops_trying(task)) {
        wait_before_attempt(task);
    }
}

static void attempt(struct task *task)
{
    if (!task->handle->held) {
        task->handle->valid_until_us = NO_VALUE;
    }
    begin_operation(task, "acquire", OP_ACQUIRE, attempted);
}

static void answer_with_result(struct task *task, bool returned)
{
    enum outcome failure = caller_of(task)->cancelled ? OUTCOME_CANCELLED : OUTCOME_FAILED;
    enum outcome result = returned_false(task) ? OUTCOME_REFUSED : OUTCOME_OK;
    answer(task, returned ? result : failure, NO_VALUE);
}

static void begin_extend(struct task *task)
{
    begin_operation(task, "renew", OP_RENEW, answer_with_result);
}

static void begin_release(struct task *task)
{
    if (caller_of(task)->call.depth == 0) {
        end_hold(task->handle);
    }
    begin_operation(task, "release", OP_RELEASE, answer_with_result);
}

static void take_call(struct script *script, const struct call *call, enum report_kind kind,
                      void (*begin)(struct task *task))
{
    struct caller *caller = &script->callers[call->thread - 1];
    if (script->failed) {
        return;
    }
    if (caller->task == NULL) {
        caller->task = task_new(script, (struct part){PART_WORKER, call->thread}, call->actor);
        caller->handles = g_hash_table_new(NULL, NULL);
    }
    struct handle *handle = g_hash_table_lookup(caller->handles, GINT_TO_POINTER(call->lock));
    if (handle == NULL) {
        handle = handle_new(script, call);
        g_hash_table_insert(caller->handles, GINT_TO_POINTER(call->lock), handle);
    }
    handle->gave_up = false;
    caller->task->handle = handle;
    caller->task->purpose.lock = call->lock;
    caller->call = *call;
    caller->answer = kind;
    caller->cancelled = false;
    caller->gives_up_us = MIN(script_now_us(script) + call->wait_us, FOREVER);
    if (script->loaded) {
        begin(caller->task);
    } else {
        caller->begin = begin;
    }
}

static void acquire(void *state, const struct call *call)
{
    take_call(state, call, REPORT_ACQUIRED, attempt);
}

static void extend(void *state, const struct call *call)
{
    take_call(state, call, REPORT_EXTENDED, begin_extend);
}

static void release(void *state, const struct call *call)
{
    take_call(state, call, REPORT_RELEASED, begin_release);
}

static void cancel(void *state, int thread)
{
    struct script *script = state;
    struct caller *caller = &script->callers[thread - 1];
    if (script->failed) {
        return;
    }
    caller->cancelled = true;
    if (caller->task->suspended) {
        task_raise(caller->task, "cancelled");
    } else {
        answer(caller->task, OUTCOME_CANCELLED, NO_VALUE);
    }
}

static void worker_died(void *state, int thread)
{
    struct caller *caller = &((struct script *)state)->callers[thread - 1];
    if (caller->task == NULL) {
        return;
    }
    end_hold(caller->task->handle);
    GHashTableIter handles;
    g_hash_table_iter_init(&handles, caller->handles);
    for (void *handle; g_hash_table_iter_next(&handles, NULL, &handle);) {
        ((struct handle *)handle)->alive = false;
    }
    g_hash_table_unref(caller->handles);
    task_end(caller->task);
    *caller = (struct caller){0};
}

static void load_file(struct task *task);

/* The file itself may call Redis. If that fails it runs again, as an application would restart. */
static void file_ran(struct task *task, bool returned)
{
    struct script *script = task->script;
    if (!returned) {
        task_at(task, script_now_us(script) + script->settings->retry_every_us, load_file);
        return;
    }
    script->loaded = require_function(task, "acquire") && require_function(task, "release");
    for (int i = 0; i < script->host->group->threads; i++) {
        const struct caller *caller = &script->callers[i];
        if (caller->begin != NULL) {
            task_at(caller->task, 0, caller->begin);
        }
    }
    task_end(task);
}

static void load_file(struct task *task)
{
    GError *error = NULL;
    lua_settop(task->lua, 0);
    if (vm_load(task->lua, task->script->settings->script, &error)) {
        task_call(task, file_ran);
    } else {
        script_fail(task->script, error);
    }
}

static void stop(void *state)
{
    struct script *script = state;
    for (int thread = 1; thread <= script->host->group->threads; thread++) {
        worker_died(script, thread);
    }
    while (script->tasks.length > 0) {
        task_end(g_queue_peek_head(&script->tasks));
    }
    subscriptions_close(script, NULL);
    g_hash_table_unref(script->subscribed);
    vm_free(script->vm);
    g_hash_table_unref(script->held);
    g_hash_table_unref(script->handles);
    g_hash_table_unref(script->raised);
    g_string_free(script->command, true);
    g_free(script->callers);
    g_free(script);
}

static void *start(struct host *host)
{
    struct script *script = g_new(struct script, 1);
    *script = (struct script){
        .host = host,
        .settings = &host->group->lock,
        .owners = {rng_next(&host->rng)},
        .vm = vm_new(host->group->lock.use, host->group->threads),
        .callers = g_new0(struct caller, host->group->threads),
        .handles = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .held = g_hash_table_new(slice_hash, slice_equal),
        .raised = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .subscribed = g_hash_table_new(NULL, NULL),
        .command = g_string_new(NULL),
    };
    lua_State *lua = script->lua = vm_state(script->vm);
    library_open(lua, rng_next(&host->rng));
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, task_functions, 0);
    luaL_setfuncs(lua, handle_functions, 0);
    luaL_setfuncs(lua, redis_functions, 0);
    luaL_setfuncs(lua, subscription_functions, 0);
    lua_pop(lua, 1);
    load_file(task_new(script, (struct part){PART_PROCESS, 0}, -1));
    if (script->failed) {
        g_clear_pointer(&script, stop);
    }
    return script;
}

const struct lock_type lua_lock = {.start = start,
                                   .stop = stop,
                                   .acquire = acquire,
                                   .extend = extend,
                                   .release = release,
                                   .cancel = cancel,
                                   .worker_died = worker_died};
