#include "sim/servers/settings.h"

#include <string.h>

const char *settings_value(const struct redis_settings *settings, const char *name,
                           const char *otherwise)
{
    for (char **pair = settings->config; pair != NULL && *pair != NULL; pair += 2) {
        if (strcmp(pair[0], name) == 0) {
            return pair[1];
        }
    }
    return otherwise;
}

struct memory_settings settings_for_memory(const struct redis_settings *settings, bool filled)
{
    if (filled) {
        return (struct memory_settings){{{"maxmemory-policy", "noeviction"}, {"maxmemory", "1"}}};
    }
    return (struct memory_settings){
        {{"maxmemory", settings_value(settings, "maxmemory", "0")},
         {"maxmemory-policy", settings_value(settings, "maxmemory-policy", "noeviction")}}};
}
