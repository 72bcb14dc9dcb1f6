/* Subscriptions to the channels on which releases are announced. Whenever an announcement may have
 * been missed, the waiters are woken as if it had come: when a subscription starts, and when it
 * ends or fails. Two names can share a channel, as "a" and "{a}" do. */
#pragma once

#include "lib/core/task.h"

bool wl_channels_init(struct wl_core *core);
void wl_channels_free(struct wl_core *core);

/* Has the queue woken by releases on these legs, whose servers are ready. */
void wl_channel_listen(struct wl_core *core, struct wl_queue *queue, const struct wl_task *waiter,
                       wl_legs legs);
void wl_channel_leave(struct wl_core *core, struct wl_queue *queue);

/* Takes what a subscriber link has received, unless it answers the link's oldest request. */
bool wl_channel_take_push(struct wl_core *core, const struct wl_answer *answer);
/* The node's links have closed. */
void wl_channels_forget(struct wl_core *core, const struct wl_node *node);
void wl_channels_wake(struct wl_core *core);
