/* What a client's command needs of an engine, beyond being passed on. */
#pragma once

#include "sim/servers/resp.h"

enum treatment {
    TREAT_PLAINLY,
    TREAT_SIMPLE, /* its reply is written in one piece, and resp_downgrade() undoes RESP3 for it */
    TREAT_SCRIPT, /* simple too, but it may reach keys that it doesn't name */
    TREAT_REFUSE, /* it would reach the simulator's clock, or change the shared connection */
    TREAT_SUBSCRIPTION,
    TREAT_WATCH,
    TREAT_MULTI,
    TREAT_EXEC, /* or DISCARD */
    TREAT_BLOCKING,
};

struct command {
    enum treatment treatment;
    int64_t timeout_ms; /* of a blocking command; 0 for none */
};

struct command command_classify(struct slice request);
