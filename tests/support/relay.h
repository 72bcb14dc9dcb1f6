/* A TCP relay in front of one server, which holds back or loses what passes through it. Held bytes
 * are delivered later even if their sender has closed meanwhile, as a healed network does. */
#pragma once

enum relay_hold { HOLD_NOTHING = 0, HOLD_REQUESTS = 1, HOLD_REPLIES = 2, HOLD_BOTH = 3 };

struct relay *relay_new(int server_port);
void relay_free(struct relay *relay);
int relay_port(const struct relay *relay);

/* For every connection, now and to come. */
void relay_hold(struct relay *relay, enum relay_hold hold);
/* Connections to come pass freely, while the open ones stay as they are. */
void relay_admit(struct relay *relay);
/* Closes every connection, and loses what was held. */
void relay_cut(struct relay *relay);
/* How many connections have a request waiting. */
int relay_held_requests(struct relay *relay);
/* How many connections are open to the server. */
int relay_connections(struct relay *relay);
