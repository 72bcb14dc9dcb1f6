/* Makes a write count only once the primary's replicas have it.
 *
 * By default that means every replica that is online, since any of them may be promoted. A replica
 * that leaves may have died or may have been promoted, and the primary can't tell which. So it is
 * waited for until, a timeout later, something else still calls this server the primary. */
#pragma once

#include "lib/core/node.h"

/* Takes the replication section of INFO. */
void wl_replicas_read(struct wl_core *core, struct wl_node *node, const char *info);
/* Before a write: counts the replicas again, if the count is old. Overwrites core->command. */
void wl_replicas_recount(struct wl_core *core, struct wl_link *link);

/* Whether the address should be tried afresh before the next write. A primary that has lost its
 * replicas can be replaced without any WAIT falling short. */
bool wl_replicas_want_new_link(const struct wl_core *core, const struct wl_node *node);

/* From the handler of a write that has run. Calls `confirmed` for the same request, now or later,
 * with WL_RESULT_REPLY if enough replicas have the write. */
void wl_replicas_confirm(struct wl_core *core, const struct wl_answer *answer,
                         wl_handler *confirmed);
/* Sends one WAIT for all the writes that the link has to confirm, unless one is out. */
void wl_replicas_ask(struct wl_core *core, struct wl_link *link);
