#include "sim/locks/lua/subscription.h"

#include "sim/locks/lua/redis.h"
#include "sim/servers/resp.h"

/* For each process, and ten more for each of its threads. */
#define MAX_OPEN 1000
/* Redis, too, drops a subscriber that falls far behind. */
#define MAX_UNREAD 10000

struct subscription {
    struct script *script;
    GList entry;
    struct link *link;           /* NULL once it has closed */
    const struct task *watchdog; /* the hold's watchdog that opened it, or NULL */
    const void *object;          /* its Lua table, once confirmed */
    int reference;
    bool confirmed;
    GQueue messages; /* of GBytes */
    GQueue waiters;  /* tasks */
};

static void hang_up(struct subscription *subscription)
{
    if (subscription->link != NULL) {
        subscription->script->host->ops->close(g_steal_pointer(&subscription->link));
    }
}

static void push_message(lua_State *lua, struct subscription *subscription)
{
    GBytes *message = g_queue_pop_head(&subscription->messages);
    lua_pushlstring(lua, g_bytes_get_data(message, NULL), g_bytes_get_size(message));
    g_bytes_unref(message);
}

static void raise_closed(struct task *task)
{
    task_raise(task, "closed");
}

static void return_message(struct task *task)
{
    struct subscription *subscription = task->awaited;
    if (subscription->messages.length > 0) {
        push_message(task->lua, subscription);
    } else {
        lua_pushnil(task->lua);
    }
    task_return(task);
}

/* Waiters continue by their own alarms, since each may be paused. */
static void dismiss_waiters(struct subscription *subscription)
{
    for (struct task *task; (task = g_queue_pop_head(&subscription->waiters)) != NULL;) {
        task->awaited = NULL;
        task->stop_waiting = NULL;
        task_at(task, 0, raise_closed);
    }
}

static void subscription_free(struct subscription *subscription)
{
    struct script *script = subscription->script;
    hang_up(subscription);
    dismiss_waiters(subscription);
    g_hash_table_remove(script->subscribed, subscription->object);
    if (!script->failed) {
        luaL_unref(script->lua, LUA_REGISTRYINDEX, subscription->reference);
    }
    g_queue_clear_full(&subscription->messages, (GDestroyNotify)g_bytes_unref);
    g_queue_unlink(&script->subscriptions, &subscription->entry);
    g_free(subscription);
}

void subscriptions_close(struct script *script, const struct task *watchdog)
{
    for (GList *entry = script->subscriptions.head; entry != NULL;) {
        struct subscription *subscription = entry->data;
        entry = entry->next;
        if (watchdog == NULL || subscription->watchdog == watchdog) {
            subscription_free(subscription);
        }
    }
}

static void stop_reading(struct task *task)
{
    g_queue_remove(&((struct subscription *)task->awaited)->waiters, task);
}

/* NULL means that the script has closed it. */
static struct subscription *look_up(lua_State *lua)
{
    luaL_argexpected(lua, lua_istable(lua, 1), 1, "subscription");
    return g_hash_table_lookup(task_of(lua)->script->subscribed, lua_topointer(lua, 1));
}

static int next_message(lua_State *lua)
{
    struct task *task = task_about_to_wait(lua);
    lua_settop(lua, 2);
    struct subscription *subscription = look_up(lua);
    int64_t timeout_us = lua_isnil(lua, 2) ? FOREVER : check_milliseconds(lua, 2);
    task_rest(task);
    if (subscription != NULL && subscription->messages.length > subscription->waiters.length) {
        push_message(lua, subscription);
        return 1;
    }
    if (subscription == NULL || subscription->link == NULL) {
        return task_raise_now(task, "closed");
    }
    g_queue_push_tail(&subscription->waiters, task);
    task_at(task, script_now_us(task->script) + timeout_us, return_message);
    return task_wait(task, subscription, stop_reading);
}

static int close_subscription(lua_State *lua)
{
    struct subscription *subscription = look_up(lua);
    if (subscription != NULL) {
        subscription_free(subscription);
    }
    return 0;
}

static void return_object(struct task *task)
{
    static const luaL_Reg methods[] = {{"next", next_message},
                                       {"close", close_subscription},
                                       {"__close", close_subscription},
                                       {NULL, NULL}};
    lua_State *lua = task->lua;
    lua_newtable(lua);
    if (luaL_newmetatable(lua, "subscription")) {
        luaL_setfuncs(lua, methods, 0);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -2, "__index");
    }
    lua_setmetatable(lua, -2);
    struct subscription *subscription = task->awaited;
    subscription->object = lua_topointer(lua, -1);
    g_hash_table_insert(task->script->subscribed, (void *)subscription->object, subscription);
    lua_pushvalue(lua, -1);
    subscription->reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    task->stop_waiting = stop_reading;
    task_return(task);
}

/* Until the script has the object, nobody else could close the subscription. */
static void stop_subscribing(struct task *task)
{
    stop_reading(task);
    subscription_free(task->awaited);
}

static void raise_refusal(struct task *task)
{
    struct subscription *subscription = task->awaited;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(g_queue_peek_head(&subscription->messages), &size);
    g_autofree char *text = g_strndup(bytes, size);
    task_raise(task, text);
}

static void message_came(void *context, const char *bytes, size_t size)
{
    struct subscription *subscription = context;
    struct slice rest = {bytes, size};
    struct slice last = {"", 0};
    while (resp_next(&rest, &last)) {
    }
    bool refused = bytes[0] == '-';
    if (subscription->confirmed || refused) {
        g_queue_push_tail(&subscription->messages, g_bytes_new(last.bytes, last.size));
    }
    if (!subscription->confirmed) {
        subscription->confirmed = !refused;
        task_at(g_queue_peek_head(&subscription->waiters), 0,
                refused ? raise_refusal : return_object);
        return;
    }
    /* The nth unread message is for the nth waiter. */
    struct task *task = g_queue_peek_nth(&subscription->waiters, subscription->messages.length - 1);
    if (task != NULL && task->stop_waiting == stop_reading) {
        task_at(task, 0, return_message);
    } else if (subscription->messages.length > MAX_UNREAD) {
        hang_up(subscription);
    }
}

static void link_closed(void *context)
{
    struct subscription *subscription = context;
    struct task *task = g_queue_peek_head(&subscription->waiters);
    hang_up(subscription);
    if (task != NULL && task->stop_waiting == stop_subscribing) {
        task_at(task, 0, raise_closed);
    } else {
        dismiss_waiters(subscription);
    }
}

static void time_out(struct task *task)
{
    task_raise(task, "timeout");
}

static void request_left(void *context)
{
    struct subscription *subscription = context;
    const struct script *script = subscription->script;
    task_at(g_queue_peek_head(&subscription->waiters),
            script_now_us(script) + script->settings->timeout_us, time_out);
}

static int subscribe(lua_State *lua)
{
    static const struct link_handler handler = {request_left, message_came, link_closed};
    struct task *task = task_about_to_wait(lua);
    struct script *script = task->script;
    struct host *host = script->host;
    struct slice words[2] = {slice_of("SUBSCRIBE")};
    words[1].bytes = luaL_checklstring(lua, 1, &words[1].size);
    int node = lua_isnoneornil(lua, 2) ? NODE_PRIMARY : check_node(lua, 2);
    if (script->subscriptions.length >= MAX_OPEN + 10 * (guint)host->group->threads) {
        vm_abort(lua, "too many subscriptions: one client has opened %u and not closed them",
                 script->subscriptions.length);
    }
    struct subscription *subscription = g_new(struct subscription, 1);
    *subscription = (struct subscription){
        .script = script,
        .entry = {.data = subscription},
        .watchdog = task->part.kind == PART_WATCHDOG && task->handle != NULL ? task : NULL,
        .reference = LUA_NOREF};
    g_queue_push_tail_link(&script->subscriptions, &subscription->entry);
    g_queue_push_tail(&subscription->waiters, task);
    subscription->link = host->ops->connect(host, node, task->part, (struct part){PART_PROCESS, 0},
                                            &handler, subscription);
    struct purpose purpose = task->purpose;
    purpose.first = false;
    resp_append(g_string_truncate(script->command, 0), words, 2);
    host->ops->send(subscription->link, script->command->str, script->command->len, &purpose);
    return task_wait(task, subscription, stop_subscribing);
}

const luaL_Reg subscription_functions[] = {{"subscribe", subscribe}, {NULL, NULL}};
