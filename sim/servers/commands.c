#include "sim/servers/commands.h"

#include <math.h>

enum timeout_place { NO_TIMEOUT, LAST_S, FIRST_S, LAST_MS, AFTER_BLOCK_MS };

/* The first row that fits counts. Redis's own access rules refuse its administration. */
static const struct rule {
    const char *name;
    const char *argument;
    enum treatment treatment;
    enum timeout_place timeout;
} rules[] = {
    {"EVALSHA", .treatment = TREAT_SCRIPT},
    {"EVAL", .treatment = TREAT_SCRIPT},
    {"SET", .treatment = TREAT_SIMPLE},
    {"SUBSCRIBE", .treatment = TREAT_SUBSCRIPTION},
    {"UNSUBSCRIBE", .treatment = TREAT_SUBSCRIPTION},
    {"PSUBSCRIBE", .treatment = TREAT_SUBSCRIPTION},
    {"PUNSUBSCRIBE", .treatment = TREAT_SUBSCRIPTION},
    {"SSUBSCRIBE", .treatment = TREAT_SUBSCRIPTION},
    {"SUNSUBSCRIBE", .treatment = TREAT_SUBSCRIPTION},
    {"WATCH", .treatment = TREAT_WATCH},
    {"MULTI", .treatment = TREAT_MULTI},
    {"EXEC", .treatment = TREAT_EXEC},
    {"DISCARD", .treatment = TREAT_EXEC},
    {"BLPOP", NULL, TREAT_BLOCKING, LAST_S},
    {"BRPOP", NULL, TREAT_BLOCKING, LAST_S},
    {"BRPOPLPUSH", NULL, TREAT_BLOCKING, LAST_S},
    {"BLMOVE", NULL, TREAT_BLOCKING, LAST_S},
    {"BZPOPMIN", NULL, TREAT_BLOCKING, LAST_S},
    {"BZPOPMAX", NULL, TREAT_BLOCKING, LAST_S},
    {"BLMPOP", NULL, TREAT_BLOCKING, FIRST_S},
    {"BZMPOP", NULL, TREAT_BLOCKING, FIRST_S},
    {"WAIT", NULL, TREAT_BLOCKING, LAST_MS},
    {"XREAD", NULL, TREAT_BLOCKING, AFTER_BLOCK_MS},
    {"XREADGROUP", NULL, TREAT_BLOCKING, AFTER_BLOCK_MS},
    {"SCRIPT", "LOAD", .treatment = TREAT_SIMPLE},
    {"SCRIPT", "EXISTS", .treatment = TREAT_SIMPLE},
    {"SCRIPT", .treatment = TREAT_REFUSE},
    {"CLIENT", "SETNAME", .treatment = TREAT_SIMPLE},
    {"CLIENT", .treatment = TREAT_REFUSE},
    {"SELECT", "0", .treatment = TREAT_SIMPLE},
    {"SELECT", .treatment = TREAT_REFUSE},
    {"DEBUG", .treatment = TREAT_REFUSE},
    {"AUTH", .treatment = TREAT_REFUSE},
    {"HELLO", .treatment = TREAT_REFUSE},
    {"RESET", .treatment = TREAT_REFUSE},
    {"QUIT", .treatment = TREAT_REFUSE},
    {"FUNCTION", .treatment = TREAT_REFUSE},
    {"WAITAOF", .treatment = TREAT_REFUSE}, /* a real disk would decide when it returns */
    {"POST", .treatment = TREAT_REFUSE},    /* Redis takes these two for HTTP, and hangs up */
    {"HOST:", .treatment = TREAT_REFUSE},
};

static const char *const simple_commands[] = {
    "GET",     "DEL",    "PEXPIRE", "PTTL",    "TIME",   "INFO",      "EXPIRE",   "TTL",
    "SETNX",   "EXISTS", "INCR",    "PUBLISH", "HGET",   "HSET",      "HDEL",     "HEXISTS",
    "HINCRBY", "HSETNX", "GETSET",  "SETEX",   "PSETEX", "PEXPIREAT", "EXPIREAT", "UNLINK",
    "INCRBY",  "DECR",   "LPUSH",   "RPUSH",   "PING"};

static int64_t timeout_ms(struct slice arguments, enum timeout_place place)
{
    struct slice found = {"0", 1};
    bool wanted = place != AFTER_BLOCK_MS;
    for (struct slice word; resp_next(&arguments, &word);) {
        found = wanted ? word : found;
        wanted = place == LAST_S || place == LAST_MS ||
                 (place == AFTER_BLOCK_MS && slice_is(word, "BLOCK"));
    }
    g_autofree char *text = g_strndup(found.bytes, found.size);
    double unit_ms = place == LAST_S || place == FIRST_S ? 1000 : 1;
    double length_ms = ceil(g_ascii_strtod(text, NULL) * unit_ms);
    return length_ms > 0 && length_ms < 1e15 ? (int64_t)length_ms : 0;
}

struct command command_classify(struct slice request)
{
    struct slice name;
    if (!resp_next(&request, &name)) {
        return (struct command){TREAT_REFUSE, 0};
    }
    for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        struct slice rest = request;
        struct slice argument;
        if (slice_is(name, rule->name) &&
            (rule->argument == NULL ||
             (resp_next(&rest, &argument) && slice_is(argument, rule->argument)))) {
            return (struct command){rule->treatment, rule->timeout != NO_TIMEOUT
                                                         ? timeout_ms(request, rule->timeout)
                                                         : 0};
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(simple_commands); i++) {
        if (slice_is(name, simple_commands[i])) {
            return (struct command){TREAT_SIMPLE, 0};
        }
    }
    return (struct command){TREAT_PLAINLY, 0};
}
