#include "sim/live/verb.h"

#define OVERHEAD (VERB_KEYLESS | VERB_OVERHEAD)
#define BLOCKING (VERB_KEYLESS | VERB_BLOCKS)
#define CONFIRMED (VERB_KEYLESS | VERB_CONFIRMED)
#define VERB(name, traits)                                                                         \
    {                                                                                              \
        {name, sizeof(name) - 1}, traits                                                           \
    }

static const struct {
    struct slice name;
    unsigned traits;
} verbs[] = {
    VERB("AUTH", OVERHEAD),
    VERB("HELLO", OVERHEAD),
    VERB("CLIENT", OVERHEAD),
    VERB("SELECT", OVERHEAD),
    VERB("PING", OVERHEAD),
    VERB("SCRIPT", OVERHEAD),
    VERB("FUNCTION", OVERHEAD),
    VERB("COMMAND", OVERHEAD),
    VERB("INFO", OVERHEAD),
    VERB("ROLE", OVERHEAD),
    VERB("CLUSTER", OVERHEAD),
    VERB("SENTINEL", OVERHEAD),
    VERB("ASKING", OVERHEAD),
    VERB("READONLY", OVERHEAD),
    VERB("ECHO", VERB_KEYLESS),
    VERB("PUBLISH", VERB_KEYLESS),
    VERB("SPUBLISH", VERB_KEYLESS),
    VERB("WAIT", BLOCKING),
    VERB("WAITAOF", BLOCKING),
    VERB("BLPOP", BLOCKING),
    VERB("BRPOP", BLOCKING),
    VERB("BLMPOP", BLOCKING),
    VERB("BLMOVE", BLOCKING),
    VERB("BRPOPLPUSH", BLOCKING),
    VERB("BZPOPMIN", BLOCKING),
    VERB("BZPOPMAX", BLOCKING),
    VERB("BZMPOP", BLOCKING),
    VERB("XREAD", BLOCKING),
    VERB("XREADGROUP", BLOCKING),
    VERB("SUBSCRIBE", CONFIRMED),
    VERB("PSUBSCRIBE", CONFIRMED),
    VERB("SSUBSCRIBE", CONFIRMED),
    VERB("UNSUBSCRIBE", CONFIRMED),
    VERB("PUNSUBSCRIBE", CONFIRMED),
    VERB("SUNSUBSCRIBE", CONFIRMED),
    VERB("MULTI", VERB_BEGINS),
    VERB("EXEC", VERB_COMMITS),
    VERB("DISCARD", VERB_DISCARDS),
    VERB("RESET", VERB_DISCARDS | VERB_OVERHEAD),
};

unsigned verb_traits(struct slice name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (name.size == verbs[i].name.size && slice_is(name, verbs[i].name.bytes)) {
            return verbs[i].traits;
        }
    }
    return 0;
}

bool verb_is_pushed(struct slice word)
{
    return slice_is(word, "message") || slice_is(word, "pmessage") || slice_is(word, "smessage") ||
           (verb_traits(word) & VERB_CONFIRMED) != 0;
}
