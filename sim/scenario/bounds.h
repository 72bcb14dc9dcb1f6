/* How large a scenario may be. Each is far above real use, and docs/scenarios.md states it. */
#pragma once

enum {
    MAX_FILE_BYTES = 4 << 20, /* a scenario or a Lua script */
    MAX_NESTING = 32,
    MAX_VALUES = 1000000, /* once aliases are expanded */
    MAX_TEXT_BYTES = 16 << 20,
    MAX_NAME_BYTES = 1024,
    MAX_FLEET_BYTES = 32 << 20, /* names, keys and lock settings, added up over the groups */
    MAX_CLIENTS = 100000,
    MAX_THREADS = 10000,
    MAX_WORKERS = 1000000,
    MAX_LOCKS = 1000000, /* added up over the groups */
    MAX_REENTRIES = 1000,
    MAX_NODES = 15,
    MAX_TRIGGERS = 1000000, /* each fault counts once for each member of its target */
};
