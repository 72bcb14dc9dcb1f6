/* A private redis-server: a child process in an empty folder of its own, reached through a Unix
 * socket there. It dies with the process that started it. */
#pragma once

#include <sys/types.h>

#include "sim/base/error.h"

struct server;

/* Makes the folder, and starts nothing. */
struct server *server_new(const char *program, GError **error);
/* Kills it, and removes the folder. */
void server_free(struct server *server);

/* Starts it in its folder, and returns once it answers. `arguments` come after the defaults (no TCP
 * port, nothing saved) and override them; a first one that is no option names a configuration file.
 * `environment` adds NAME=VALUE entries. Both end in NULL, and may be NULL. */
bool server_start(struct server *server, const char *const *arguments,
                  const char *const *environment, GError **error);
/* SIGKILL. Its files stay. */
void server_kill(struct server *server);
/* Deletes the data that a killed server left. */
void server_wipe(struct server *server);

/* A connected, blocking socket, or -1. */
int server_connect(const struct server *server, GError **error);
const char *server_folder(const struct server *server);
pid_t server_pid(const struct server *server); /* 0 while it isn't running */

struct server_version {
    char text[64]; /* such as "Redis 7.0.15" or "Valkey 9.1.0" */
    int major;
    int minor;
};

/* Asks the program, and refuses one that is missing or too old. */
bool server_version(const char *program, struct server_version *version, GError **error);
