/* What the proxy needs to know about a command, from its name. */
#pragma once

#include "sim/servers/resp.h"

enum verb_trait {
    VERB_KEYLESS = 1 << 0,   /* its words are never keys to observe */
    VERB_OVERHEAD = 1 << 1,  /* a handshake, a script load or a probe, which triggers skip */
    VERB_BLOCKS = 1 << 2,    /* its reply may take any time */
    VERB_CONFIRMED = 1 << 3, /* (un)subscribes: pushed confirmations stand in for a reply */
    VERB_BEGINS = 1 << 4,    /* MULTI */
    VERB_COMMITS = 1 << 5,   /* EXEC */
    VERB_DISCARDS = 1 << 6,
};

unsigned verb_traits(struct slice name);
/* Whether a message that begins with this word is one that a subscription brings. */
bool verb_is_pushed(struct slice word);
