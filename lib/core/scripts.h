/* What watchlock keeps in Redis: the names of its keys and channels, and the scripts that change
 * them. The wl_script_ functions write core->command, for the given server. */
#pragma once

#include "lib/core/claim.h"
#include "lib/core/node.h"

/* No lock's name may start so. */
#define WL_OWN_PREFIX "watchlock__"

extern const char *const wl_scripts[WL_SCRIPT_COUNT];

/* A channel's name, in parts that may lie in `digits`. */
struct wl_channel_name {
    struct wl_text parts[4];
    size_t count;
    struct wl_digits digits;
};

void wl_channel_name(const struct wl_core *core, const struct wl_lock *lock,
                     struct wl_channel_name *name);

/* Replies with the token; or -2 less the PTTL of another's key; or, if it came after `not_after_us`
 * on the server's clock or after its own release, with that clock as TIME gives it. */
void wl_script_acquire(struct wl_core *core, struct wl_node *node, const struct wl_claim *claim,
                       int64_t not_after_us);
/* Replies with the places, from 1, of the claims whose key is not theirs. They share a lease. */
void wl_script_renew(struct wl_core *core, struct wl_node *node, struct wl_claim *const *claims,
                     size_t count);
/* Replies 1 if the key was the claim's. With `void_until_us` above 0, it also voids the claim's
 * acquires until that time on the server's clock. */
void wl_script_release(struct wl_core *core, struct wl_node *node, const struct wl_claim *claim,
                       int64_t void_until_us);
/* Replies 1 if the key is the claim's, after raising the server's counter to the claim's token. */
void wl_script_raise(struct wl_core *core, struct wl_node *node, const struct wl_claim *claim);
/* Replies 1 if there was a key. */
void wl_script_force(struct wl_core *core, struct wl_node *node, const struct wl_lock *lock);
