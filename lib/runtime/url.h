/* A Redis URL, taken apart. No message quotes any of it, since a mistyped URL can put a password
 * anywhere. */
#pragma once

#include <stddef.h>

#include "lib/core/core.h"

#define WL_URL_MAX_BYTES 8192
#define WL_URL_MAX_HOSTS 64

/* The strings point into `text`, and are NULL if they weren't given. */
struct wl_url {
    enum wl_topology topology;
    bool tls;
    struct wl_address hosts[WL_URL_MAX_HOSTS];
    int host_count;
    int database;
    bool names_database;
    const char *user;
    const char *password;
    const char *master;
    const char *sentinel_user;
    const char *sentinel_password;
    char text[WL_URL_MAX_BYTES];
};

/* Returns NULL, or what is wrong with `text`. */
const char *wl_url_parse(const char *text, struct wl_url *url);
