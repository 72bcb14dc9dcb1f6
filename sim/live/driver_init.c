/* How a driver is started, and what it is told first. */
#include "sim/base/paths.h"
#include "sim/live/driver.h"
#include "sim/live/proxy.h"
#include "sim/scenario/load.h"
#include "sim/scenario/names.h"

char **driver_command_line(const struct lock_settings *lock)
{
    if (lock->kind == LOCK_DRIVER) {
        return g_strdupv(lock->driver);
    }
    g_autofree char *locksim = paths_executable();
    return g_strdupv(
        (char *[]){locksim, lock->kind == LOCK_LUA ? "lua-driver" : "watchlock-driver", NULL});
}

static json_t *addresses(const struct driver *driver, enum service service)
{
    json_t *list = json_array();
    for (int node = 0; node < driver->live->scenario->redis.nodes; node++) {
        json_array_append_new(
            list, json_string(proxy_address(driver->live->proxy, driver->client, node, service)));
    }
    return list;
}

static const char *primary_address(const struct driver *driver)
{
    return proxy_address(driver->live->proxy, driver->client, NODE_PRIMARY, SERVICE_REDIS);
}

static json_t *entry_points(const struct driver *driver)
{
    switch (driver->live->scenario->redis.topology) {
    case TOPOLOGY_REPLICATED:
        return json_pack("[s]", primary_address(driver));
    case TOPOLOGY_SENTINEL:
        return addresses(driver, SERVICE_SENTINEL);
    default:
        return addresses(driver, SERVICE_REDIS);
    }
}

/* Rounds down, so that a lease is never longer than the scenario says. */
static json_t *in_ms(int64_t duration_us)
{
    return duration_us < FOREVER ? json_integer(MAX(duration_us / MILLISECOND, 1)) : json_null();
}

static json_t *for_lua(const struct driver *driver)
{
    const struct live *live = driver->live;
    g_autofree char *stored = scenario_store(live->scenario);
    struct rng rng = driver->host != NULL
                         ? driver->host->rng
                         : rng_split((struct rng){(uint64_t)live->seed}, (uint64_t)driver->client);
    return json_pack("{sssisIss}", "scenario", stored, "client", driver->client, "seed",
                     (json_int_t)rng.state, "primary", primary_address(driver));
}

json_t *driver_init_request(const struct driver *driver)
{
    const struct scenario *scenario = driver->live->scenario;
    const struct lock_settings *lock = &driver->group->lock;
    bool has_sentinels = scenario->redis.topology == TOPOLOGY_SENTINEL;
    const struct {
        const char *name;
        json_t *value; /* NULL leaves it out */
    } fields[] = {
        {"op", json_string("init")},
        {"redis", entry_points(driver)},
        {"password", json_string(driver->live->password)},
        {"topology", json_string(topology_names[scenario->redis.topology])},
        {"lease_ms", in_ms(lock->lease_us)},
        {"renew_every_ms", in_ms(lock->renew_every_us)},
        {"timeout_ms", in_ms(lock->timeout_us)},
        {"retry_every_ms", in_ms(lock->retry_every_us)},
        {"options", json_incref(lock->options)},
        {"key_prefix", json_string(lock->key_prefix)},
        {"client", json_string(scenario->clients[driver->client].name)},
        {"threads", json_integer(driver->group->threads)},
        {"speed", json_real(scenario->speed)},
        {"nodes", addresses(driver, SERVICE_REDIS)},
        {"master_name", has_sentinels ? json_string(SENTINEL_MASTER_NAME) : NULL},
        {"lua", lock->kind == LOCK_LUA ? for_lua(driver) : NULL},
    };
    json_t *request = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        json_object_set_new(request, fields[i].name, fields[i].value);
    }
    return request;
}
