#include "sim/locks/watchlock_settings.h"

#include "sim/scenario/duration.h"

static bool is_word(const json_t *value, const char *word)
{
    return g_strcmp0(json_string_value(value), word) == 0;
}

/* Returns NULL, or what the option must be. */
static const char *read_option(const char *name, const json_t *value, double speed,
                               struct wl_core_settings *settings)
{
    if (g_str_equal(name, "drift")) {
        settings->drift = json_number_value(value);
        return json_is_number(value) ? NULL : "must be a share of the lease, such as 0.01";
    }
    if (g_str_equal(name, "replica-acks")) {
        json_int_t count = json_is_integer(value) ? json_integer_value(value) : WL_CORE_ACKS_AUTO;
        settings->replica_acks = (int)count;
        return is_word(value, "auto") || (count >= 0 && count <= G_MAXINT16)
                   ? NULL
                   : "must be a number of replicas, or auto";
    }
    if (g_str_equal(name, "max-hold")) {
        int64_t cap_us = FOREVER;
        bool valid =
            is_word(value, "never") ||
            (json_is_string(value) && duration_parse(json_string_value(value), &cap_us, NULL));
        settings->max_hold_us = cap_us == FOREVER ? WL_NEVER_US : (int64_t)((double)cap_us / speed);
        return valid ? NULL : "must be a duration such as 5m, or never";
    }
    return "is unknown; watchlock has drift, max-hold and replica-acks";
}

bool watchlock_options_read(const json_t *options, double speed, struct wl_core_settings *settings,
                            GError **error)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)options, name, value)
    {
        const char *complaint = read_option(name, value, speed, settings);
        if (complaint != NULL) {
            return error_set(error, ERROR_INPUT, "the lock option '%s' %s", name, complaint);
        }
    }
    return true;
}
