/* locksim's own connection to a server, which no fault of the network touches. It speaks RESP3, so
 * replies and keyspace notifications come in the order in which they happened. */
#pragma once

#include "sim/live/live.h"

/* How long a server that should answer at once is waited for, while everything else stands still.
 */
#define SERVER_PATIENCE_MS 5000

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct console;

/* Gets one whole message; an empty one if the connection closed first. */
typedef void console_handler(void *context, struct slice message);

console_handler console_ignore;

/* `pushed` gets what no command asked for. */
struct console *console_open(struct live *live, const struct server *server,
                             console_handler *pushed, void *context, GError **error);
/* Takes NULL. */
void console_close(struct console *console);

/* For a command that has no reply. */
void console_tell(struct console *console, const char *const *words);
/* With no handler, an error reply ends the run. */
void console_send(struct console *console, const char *const *words, console_handler *handler,
                  void *context);
/* Waits for every reply. Returns whether there was any to wait for. Not for a console's handlers.
 */
bool console_drain(struct console *console);
/* Sends and drains. The caller frees the reply, which is empty if none came. */
GString *console_ask(struct console *console, const char *const *words);
/* The server was stopped on purpose until now, so its slowness so far is no stall. */
void console_excuse(struct console *console);
