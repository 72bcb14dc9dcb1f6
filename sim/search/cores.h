/* The cores that this process may use. */
#pragma once

int cores_allowed(void);

/* Confines this process, and those that it starts, to the core that the fewest runners of any
 * locksim on this machine have claimed. A runner and its server take turns, which is about three
 * times faster on one core than across two. */
void cores_claim_one(void);
