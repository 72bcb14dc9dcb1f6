/* Who owned each value that a lock's key has had. Replication and slot moves carry keys from server
 * to server without their owners, so a key that turns up elsewhere is known by its value and, among
 * equal values, by its deadline. */
#pragma once

#include "sim/servers/observer.h"

struct owners *owners_new(int lock_count);
/* Takes NULL. */
void owners_free(struct owners *owners);

/* `value_hash` is that of the reply to DUMP. */
void owners_note(struct owners *owners, const struct probe *probe, guint value_hash,
                 struct sender owner);
/* Leaves *owner alone if the value is new. */
bool owners_find(const struct owners *owners, const struct probe *probe, guint value_hash,
                 struct sender *owner);
