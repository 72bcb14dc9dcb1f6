/* Where the proxy listens: once for each client and server that it may reach, and once for each
 * address that a server announces. */
#pragma once

#include "sim/live/back.h"

/* Also chooses the machines' ports. */
struct proxy *proxy_open(struct live *live, GError **error);
/* Takes NULL. */
void proxy_close(struct proxy *proxy);

/* "IP:PORT" for this client, which belongs to the proxy. The node may be NODE_PRIMARY. */
const char *proxy_address(const struct proxy *proxy, int client, int node, enum service service);
