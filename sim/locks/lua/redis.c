#include "sim/locks/lua/redis.h"

#include <stdlib.h>
#include <string.h>

#include "sim/locks/lua/command.h"
#include "sim/locks/lua/handle.h"

struct connection {
    struct task *task;
    struct link *link;
    int unanswered;   /* requests; all but the last were cancelled */
    int64_t block_us; /* how long the last may block in Redis */
    bool was_first;   /* the last was its operation's first */
    bool in_transaction;
    /* It closed in a transaction while no call waited. Reconnecting unseen, as otherwise, would
     * run the rest of the transaction unguarded. */
    bool owes_error;
};

/* One for each node, and a last one for NODE_PRIMARY. */
static int connection_count(const struct task *task)
{
    return task->script->host->scenario->redis.nodes + 1;
}

static void disconnect(struct connection *connection)
{
    if (connection->link != NULL) {
        connection->task->script->host->ops->close(connection->link);
    }
    *connection = (struct connection){.task = connection->task};
}

void connections_free(struct task *task)
{
    for (int i = 0; task->connections != NULL && i < connection_count(task); i++) {
        disconnect(&task->connections[i]);
    }
    g_free(task->connections);
}

void connections_drop_transactions(struct task *task)
{
    for (int i = 0; task->connections != NULL && i < connection_count(task); i++) {
        if (task->connections[i].in_transaction || task->connections[i].owes_error) {
            disconnect(&task->connections[i]);
        }
    }
}

static bool is_awaited(const struct connection *connection)
{
    return connection->task->awaited == connection && !connection->task->script->failed;
}

static void time_out(struct task *task)
{
    disconnect(task->awaited);
    task_raise(task, "timeout");
}

static void request_left(void *context)
{
    struct connection *connection = context;
    const struct script *script = connection->task->script;
    if (is_awaited(connection)) {
        task_at(connection->task,
                script_now_us(script) + connection->block_us + script->settings->timeout_us,
                time_out);
    }
}

static void connection_closed(void *context)
{
    struct connection *connection = context;
    bool in_transaction = connection->in_transaction;
    disconnect(connection);
    if (is_awaited(connection)) {
        task_raise(connection->task, "closed");
    } else {
        connection->owes_error = in_transaction;
    }
}

/* Pushes the reply that starts at `bytes`, which is whole RESP2, and returns its end. Inside a list
 * a null is false, so that `#` and `ipairs` see every item, and an error is {err = text}. */
static const char *push_reply(lua_State *lua, const char *bytes, bool nested)
{
    const char *line_end = rawmemchr(bytes, '\r');
    const char *rest = line_end + 2;
    lua_Integer number = strtoll(bytes + 1, NULL, 10);
    if (*bytes == ':') {
        lua_pushinteger(lua, number);
    } else if (*bytes == '+') {
        lua_pushlstring(lua, bytes + 1, (size_t)(line_end - bytes - 1));
    } else if (*bytes == '-') {
        lua_newtable(lua);
        lua_pushlstring(lua, bytes + 1, (size_t)(line_end - bytes - 1));
        lua_setfield(lua, -2, "err");
    } else if (*bytes == '$' && number >= 0) {
        lua_pushlstring(lua, rest, (size_t)number);
        rest += number + 2;
    } else if (*bytes == '*' && number >= 0 && lua_checkstack(lua, 4)) {
        lua_createtable(lua, (int)number, 0);
        for (lua_Integer i = 1; i <= number; i++) {
            rest = push_reply(lua, rest, true);
            lua_rawseti(lua, -2, i);
        }
    } else if (nested) {
        lua_pushboolean(lua, false);
    } else {
        lua_pushnil(lua);
    }
    return rest;
}

static void reply_came(void *context, const char *bytes, size_t size)
{
    struct connection *connection = context;
    struct task *task = connection->task;
    if (--connection->unanswered > 0 || !is_awaited(connection)) {
        return;
    }
    if (bytes[0] == '-') {
        g_autofree char *text = g_strndup(bytes + 1, size - 3);
        task->purpose.first |= connection->was_first && g_str_has_prefix(text, "NOSCRIPT");
        task_raise(task, text);
    } else {
        push_reply(task->lua, bytes, false);
        task_return(task);
    }
}

/* After a cancel the connection stays, so that a clean-up cannot overtake the request. But nothing
 * could follow a command that blocks. */
static void stop_waiting(struct task *task)
{
    struct connection *connection = task->awaited;
    if (connection->unanswered > 0 && connection->block_us > 0) {
        disconnect(connection);
    }
}

static struct connection *connection_to(struct task *task, int node)
{
    static const struct link_handler handler = {request_left, reply_came, connection_closed};
    struct host *host = task->script->host;
    if (task->connections == NULL) {
        task->connections = g_new0(struct connection, connection_count(task));
    }
    struct connection *connection =
        &task->connections[node == NODE_PRIMARY ? connection_count(task) - 1 : node];
    if (connection->link == NULL) {
        connection->task = task;
        connection->link =
            host->ops->connect(host, node, task->part, task->part, &handler, connection);
    }
    return connection;
}

/* As for drivers: outside an acquire or a release, a command that names a held key renews it. */
static void notice_renewal(struct task *task, const struct command_words *words)
{
    enum operation operation = task->purpose.operation;
    for (size_t i = 1; i < words->count && (operation == OP_NONE || operation == OP_RENEW); i++) {
        struct handle *handle = g_hash_table_lookup(task->script->held, &words->items[i]);
        if (handle != NULL && handle != task->renewing) {
            task_rest(task);
            task->purpose.operation = OP_RENEW;
            task->renewing = handle;
            task->renewal_began_us = script_now_us(task->script);
            return;
        }
    }
}

static int call_redis(lua_State *lua, int node, int first_word)
{
    struct task *task = task_about_to_wait(lua);
    struct script *script = task->script;
    struct command_words words;
    struct command_traits traits = command_check(lua, first_word, &words, script->command);
    struct connection *connection = connection_to(task, node);
    if (connection->owes_error) {
        connection->owes_error = false;
        return task_raise_now(task, "closed");
    }
    if (task->free_running) {
        notice_renewal(task, &words);
    }
    struct purpose purpose = task->purpose;
    purpose.overhead = traits.overhead;
    purpose.first &= !traits.overhead;
    task->purpose.first &= traits.overhead;
    connection->was_first = purpose.first;
    connection->block_us = traits.block_us;
    connection->in_transaction =
        traits.begins_transaction || (connection->in_transaction && !traits.ends_transaction);
    connection->unanswered++;
    script->host->ops->send(connection->link, script->command->str, script->command->len, &purpose);
    return task_wait(task, connection, stop_waiting);
}

static int redis(lua_State *lua)
{
    return call_redis(lua, NODE_PRIMARY, 1);
}

static int node_count(lua_State *lua)
{
    lua_pushinteger(lua, task_of(lua)->script->host->scenario->redis.nodes);
    return 1;
}

int check_node(lua_State *lua, int index)
{
    int count = task_of(lua)->script->host->scenario->redis.nodes;
    lua_Integer node = luaL_checkinteger(lua, index);
    if (node < 1 || node > count) {
        luaL_argerror(lua, index, lua_pushfstring(lua, "nodes are numbered 1 to %d", count));
    }
    return (int)node - 1;
}

static int redis_at(lua_State *lua)
{
    return call_redis(lua, check_node(lua, 1), 2);
}

const luaL_Reg redis_functions[] = {
    {"redis", redis}, {"redis_at", redis_at}, {"node_count", node_count}, {NULL, NULL}};
