/* subscribe(): a connection of its own, whose messages queue up until a task takes them. It belongs
 * to the process, so any task may use it, and it stays open until one closes it. */
#pragma once

#include "sim/locks/lua/script.h"

void subscriptions_free(struct script *script);

extern const luaL_Reg subscription_functions[];
