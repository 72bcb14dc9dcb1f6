/* subscribe(): a connection of its own, whose messages queue up until a task takes them. It belongs
 * to the process, so any task may use it, and it stays open until one closes it. */
#pragma once

#include "sim/locks/lua/script.h"

struct task;

/* Those that a hold's watchdog opened, since it is stopped with no chance to; or, with NULL, all.
 */
void subscriptions_close(struct script *script, const struct task *watchdog);

extern const luaL_Reg subscription_functions[];
