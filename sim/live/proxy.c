#include "sim/live/proxy.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "sim/live/front.h"
#include "sim/live/gate.h"
#include "sim/live/machine.h"

/* A cluster's bus is 10000 ports up, and all of them lie below those that the kernel hands out. */
#define LOWEST_PORT 10000
#define PORT_SPACING 10000
#define SENTINEL_PORT_OFFSET 5000
#define PORT_ATTEMPTS 100

struct door {
    struct live *live;
    int client; /* or -1, for servers */
    struct route route;
    struct gate *gate;
    char *address;
};

struct proxy {
    struct live *live;
    GPtrArray *server_doors;
    GPtrArray *client_doors; /* equally many for each client, in order */
};

static struct caller caller_at(const struct live *live, const char *ip)
{
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        bool is_sentinel = strcmp(ip, ip_of_sentinel(node).text) == 0;
        if (is_sentinel || strcmp(ip, ip_of_server(node).text) == 0) {
            return (struct caller){-1, node, is_sentinel};
        }
    }
    return (struct caller){-1, -1, false};
}

static void on_accepted(void *context, int fd, const char *peer_ip)
{
    const struct door *door = context;
    struct live *live = door->live;
    if (fd < 0) {
        live_fail(live, error_new(ERROR_RUN, "cannot accept a connection: %s", g_strerror(errno)));
        return;
    }
    struct caller caller =
        door->client >= 0 ? (struct caller){door->client, -1, false} : caller_at(live, peer_ip);
    struct route route = door->route;
    route.node = route.node == NODE_PRIMARY ? world_primary(live->world) : route.node;
    if (caller.client >= 0 ? live->drivers[caller.client] != NULL : caller.node >= 0) {
        front_open(live, fd, caller, route);
    } else {
        close(fd);
    }
}

static void door_free(void *context)
{
    struct door *door = context;
    gate_close(door->gate);
    g_free(door->address);
    g_free(door);
}

static bool open_door(struct proxy *proxy, int client, struct route route, const char *ip, int port,
                      GError **error)
{
    struct door *door = g_new(struct door, 1);
    *door = (struct door){.live = proxy->live, .client = client, .route = route};
    g_ptr_array_add(client >= 0 ? proxy->client_doors : proxy->server_doors, door);
    door->gate = gate_open(&proxy->live->loop, ip, port, on_accepted, door, error);
    if (door->gate != NULL) {
        door->address = g_strdup_printf("%s:%d", ip, gate_port(door->gate));
    }
    return door->gate != NULL;
}

static bool offers(const struct scenario *scenario, enum service service)
{
    return service == SERVICE_REDIS ||
           scenario->redis.topology ==
               (service == SERVICE_BUS ? TOPOLOGY_CLUSTER : TOPOLOGY_SENTINEL);
}

/* Every run listens at ANNOUNCED_IP first, so a port that is free there is free at the others. */
static bool try_ports(struct proxy *proxy, struct machine *machine, GError **error)
{
    int port = LOWEST_PORT + g_random_int_range(0, SENTINEL_PORT_OFFSET);
    machine->ports[SERVICE_REDIS] = port;
    machine->ports[SERVICE_BUS] = port + PORT_SPACING;
    machine->ports[SERVICE_SENTINEL] = port + SENTINEL_PORT_OFFSET;
    guint before = proxy->server_doors->len;
    for (int service = 0; service < SERVICE_COUNT; service++) {
        if (offers(proxy->live->scenario, service) &&
            !open_door(proxy, -1, (struct route){machine->node, service, true}, ANNOUNCED_IP,
                       machine->ports[service], error)) {
            g_ptr_array_set_size(proxy->server_doors, (int)before);
            return false;
        }
    }
    return true;
}

static bool choose_ports(struct proxy *proxy, struct machine *machine, GError **error)
{
    for (int attempt = 1; attempt < PORT_ATTEMPTS; attempt++) {
        if (try_ports(proxy, machine, NULL)) {
            return true;
        }
    }
    return try_ports(proxy, machine, error);
}

static bool open_client_doors(struct proxy *proxy, int client, GError **error)
{
    const struct live *live = proxy->live;
    bool linked = topology_is_linked(live->scenario);
    struct ip own_ip = ip_of_client(client);
    bool opened = !linked || open_door(proxy, client, (struct route){.node = NODE_PRIMARY},
                                       PLAIN_IP, 0, error);
    for (int node = 0; node < live->scenario->redis.nodes; node++) {
        for (int service = 0; service < SERVICE_COUNT && opened; service++) {
            opened = service == SERVICE_BUS || !offers(live->scenario, service) ||
                     open_door(proxy, client, (struct route){node, service, false},
                               linked ? own_ip.text : PLAIN_IP, live->machines[node].ports[service],
                               error);
        }
    }
    return opened;
}

struct proxy *proxy_open(struct live *live, GError **error)
{
    const struct scenario *scenario = live->scenario;
    struct proxy *proxy = g_new(struct proxy, 1);
    *proxy = (struct proxy){live, g_ptr_array_new_with_free_func(door_free),
                            g_ptr_array_new_with_free_func(door_free)};
    bool opened = true;
    for (int node = 0; node < scenario->redis.nodes && topology_is_linked(scenario); node++) {
        opened = opened && choose_ports(proxy, &live->machines[node], error);
    }
    for (int client = 0; client < scenario->client_count; client++) {
        opened = opened && open_client_doors(proxy, client, error);
    }
    if (!opened) {
        g_clear_pointer(&proxy, proxy_close);
    }
    return proxy;
}

void proxy_close(struct proxy *proxy)
{
    if (proxy != NULL) {
        g_ptr_array_unref(proxy->client_doors);
        g_ptr_array_unref(proxy->server_doors);
        g_free(proxy);
    }
}

const char *proxy_address(const struct proxy *proxy, int client, int node, enum service service)
{
    const struct scenario *scenario = proxy->live->scenario;
    guint each = proxy->client_doors->len / (guint)scenario->client_count;
    node = node == NODE_PRIMARY && !topology_is_linked(scenario) ? 0 : node;
    for (guint i = 0; i < each; i++) {
        const struct door *door = proxy->client_doors->pdata[(guint)client * each + i];
        if (door->route.node == node && door->route.service == service) {
            return door->address;
        }
    }
    g_return_val_if_reached(NULL);
}
