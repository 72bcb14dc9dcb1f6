/* Reads struct wl_options, in which zero stands for the default. */
#include "lib/runtime/settings.h"

#include <errno.h>
#include <sys/random.h>

#include "lib/runtime/failure.h"

static enum wl_code read_durations(const struct wl_options *options, struct wl_core_settings *core,
                                   struct wl_error *error)
{
    const struct {
        const char *name;
        int64_t value_ms;
        int64_t *setting_us;
    } durations[] = {
        {"lease_ms", options->lease_ms, &core->lease_us},
        {"renew_every_ms", options->renew_every_ms, &core->renew_every_us},
        {"timeout_ms", options->timeout_ms, &core->timeout_us},
        {"max_hold_ms", options->max_hold_ms, &core->max_hold_us},
    };
    for (size_t i = 0; i < sizeof durations / sizeof *durations; i++) {
        if (durations[i].value_ms < 0) {
            return wl_fail(error, WL_INVALID, "cannot open a client: %s is negative",
                           durations[i].name);
        }
        if (durations[i].value_ms > 0) {
            *durations[i].setting_us = wl_us_of_ms(durations[i].value_ms);
        }
    }
    return WL_OK;
}

static const char *read_url(const struct wl_options *options, struct wl_settings *settings)
{
    const struct wl_url *url = &settings->url;
    const char *complaint = wl_url_parse(options->url, &settings->url);
    if (complaint != NULL) {
        return complaint;
    }
    if (!url->tls && (options->tls_ca_file != NULL || options->tls_cert_file != NULL ||
                      options->tls_key_file != NULL || options->tls_server_name != NULL)) {
        return "the tls_ options are set, so it must start with rediss";
    }
    for (int i = 0; i < url->host_count; i++) {
        settings->servers[i] =
            (struct wl_server_settings){url->hosts[i], url->user, url->password, url->database};
    }
    settings->core.topology = url->topology;
    settings->core.servers = settings->servers;
    settings->core.server_count = url->host_count;
    settings->core.sentinel_master = url->master;
    settings->core.sentinel_username = url->sentinel_user;
    settings->core.sentinel_password = url->sentinel_password;
    return NULL;
}

enum wl_code wl_settings_read(const struct wl_options *options, struct wl_settings *settings,
                              struct wl_error *error)
{
    struct wl_core_settings *core = &settings->core;
    *core = wl_core_defaults();
    if (options == NULL || options->url == NULL) {
        return wl_fail(error, WL_INVALID, "cannot open a client: the options have no url");
    }
    const char *complaint = read_url(options, settings);
    if (complaint != NULL) {
        return wl_fail(error, WL_INVALID, "cannot use the URL: %s", complaint);
    }
    if (options->replica_acks < WL_NO_ACKS) {
        return wl_fail(error, WL_INVALID, "cannot open a client: replica_acks is negative");
    }
    if (options->replica_acks != 0) {
        core->replica_acks = options->replica_acks == WL_NO_ACKS ? 0 : options->replica_acks;
    }
    if (options->drift != 0) {
        core->drift = options->drift;
    }
    if (getrandom(core->id, sizeof core->id, 0) != sizeof core->id) {
        return wl_fail(error, WL_SYSTEM, "cannot draw a client id: %s", wl_system_reason(errno));
    }
    return read_durations(options, core, error);
}
