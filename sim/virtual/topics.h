/* Subscriptions. The tap subscribes for every client, so messages are heard in the order of the
 * commands that published them, and each is copied to the subscribers' links. Further connections
 * subscribe only so that Redis counts as many subscribers as there are. */
#pragma once

#include "sim/virtual/run.h"

struct topics *topics_new(struct virtual_node *node);
/* Every link has left by then. */
void topics_free(struct topics *topics);
/* The server has died, and its subscriptions with it. */
void topics_reset(struct topics *topics);

/* Whether serving this (un)subscribe command leaves Redis's subscriptions as they are. */
bool topics_cover(const struct topics *topics, const struct request *request);
/* Answers one. Unless they cover it, no step may be unsettled. */
void topics_serve(struct topics *topics, struct request *request, int64_t t_us);
bool topics_include(const struct topics *topics, const struct link *link);
void topics_leave(struct topics *topics, struct link *link);

/* Whether the scenario lets clients hear the keyspace notifications that the observer needs. */
bool topics_pass_notices(const struct topics *topics);
/* Takes a message that the tap has heard. */
void topics_deliver(struct topics *topics, struct slice message, int64_t t_us);
