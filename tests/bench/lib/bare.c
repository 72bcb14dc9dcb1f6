/* The limit for the benchmarks: watchlock's scripts, sent by hiredis with no watchdog, timeout or
 * bookkeeping. `bare` gives each thread a connection; `pipelined` has one thread and one connection
 * carry every name. */
#include <err.h>
#include <hiredis.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "lib/core/scripts.h"
#include "tests/bench/lib/contestant.h"

/* As long as watchlock's own, which is a client's id and a number. */
#define FIELD "0123456789abcdef0123456789abcdef:100000"
#define FAR_FUTURE_US "9000000000000000"

static int server_port;
static char shas[WL_SCRIPT_COUNT][WL_SHA_SIZE + 1];
static pthread_key_t connection_key;
static redisContext *subscriber;

static void free_connection(void *connection)
{
    redisFree(connection);
}

static redisContext *own_connection(void)
{
    if (pthread_getspecific(connection_key) == NULL) {
        pthread_setspecific(connection_key, redisConnect("127.0.0.1", server_port));
    }
    return pthread_getspecific(connection_key);
}

static redisReply *next_reply(redisContext *connection)
{
    redisReply *reply = NULL;
    if (redisGetReply(connection, (void **)&reply) != REDIS_OK ||
        reply->type == REDIS_REPLY_ERROR) {
        errx(1, "Redis failed: %s", reply != NULL ? reply->str : connection->errstr);
    }
    return reply;
}

static long long next_number(redisContext *connection)
{
    redisReply *reply = next_reply(connection);
    long long number = reply->integer;
    freeReplyObject(reply);
    return number;
}

static void open_bare(int port)
{
    server_port = port;
    pthread_key_create(&connection_key, free_connection);
    for (int script = 0; script < WL_SCRIPT_COUNT; script++) {
        redisAppendCommand(own_connection(), "SCRIPT LOAD %s", wl_scripts[script]);
        redisReply *reply = next_reply(own_connection());
        memcpy(shas[script], reply->str, WL_SHA_SIZE);
        freeReplyObject(reply);
    }
}

static void send_acquire(const char *name)
{
    const char *words[] = {"EVALSHA",
                           shas[WL_SCRIPT_ACQUIRE],
                           "3",
                           name,
                           WL_OWN_PREFIX "token",
                           WL_OWN_PREFIX "void:" FIELD,
                           FIELD,
                           "30000",
                           FAR_FUTURE_US};
    redisAppendCommandArgv(own_connection(), sizeof words / sizeof *words, words, NULL);
}

static void send_release(const char *name)
{
    char channel[64];
    snprintf(channel, sizeof channel, "redisson_lock__channel:{%s}", name);
    const char *words[] = {"EVALSHA", shas[WL_SCRIPT_RELEASE], "1", name, FIELD, "publish",
                           channel};
    redisAppendCommandArgv(own_connection(), sizeof words / sizeof *words, words, NULL);
}

/* Only the shared name is ever waited for, so the subscription is made once and kept. */
static void lock_bare(const char *name)
{
    for (send_acquire(name); next_number(own_connection()) <= 0; send_acquire(name)) {
        if (subscriber == NULL) {
            subscriber = redisConnect("127.0.0.1", server_port);
            redisAppendCommand(subscriber, "SUBSCRIBE redisson_lock__channel:{%s}", name);
        }
        freeReplyObject(next_reply(subscriber));
    }
}

static void unlock_bare(const char *name)
{
    send_release(name);
    if (next_number(own_connection()) != 1) {
        errx(1, "%s was not held", name);
    }
}

static void send_together(void (*send_one)(const char *), char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        send_one(names[i]);
    }
    for (int i = 0; i < count; i++) {
        if (next_number(own_connection()) <= 0) {
            errx(1, "%s was refused", names[i]);
        }
    }
}

static void cycle_together(char *const *names, int count)
{
    send_together(send_acquire, names, count);
    send_together(send_release, names, count);
}

const struct lock_library bare_library = {open_bare, lock_bare, unlock_bare, NULL};
const struct lock_library pipelined_library = {open_bare, lock_bare, unlock_bare, cycle_together};
