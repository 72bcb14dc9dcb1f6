#include "lib/core/cluster.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/claim.h"
#include "lib/core/route.h"

#define SLOT_COUNT 16384
#define GUIDES_PER_ROUND 3

struct wl_map {
    struct wl_node *nodes[SLOT_COUNT];
    uint32_t tags[SLOT_COUNT];
};

/* CRC-16/XMODEM, a byte at a time. */
static int slot_of_bytes(const char *bytes, size_t size)
{
    uint16_t crc = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned top = (crc >> 8) ^ (unsigned char)bytes[i];
        top ^= top >> 4;
        crc = (uint16_t)((crc << 8) ^ (top << 12) ^ (top << 5) ^ top);
    }
    return crc % SLOT_COUNT;
}

int wl_cluster_slot(struct wl_text key)
{
    const char *open = memchr(key.bytes, '{', key.size);
    const char *close = open != NULL ? memchr(open, '}', key.size - (open - key.bytes)) : NULL;
    return close != NULL && close > open + 1 ? slot_of_bytes(open + 1, close - open - 1)
                                             : slot_of_bytes(key.bytes, key.size);
}

int64_t wl_cluster_tag(const struct wl_core *core, int slot)
{
    return core->discovery->map->tags[slot];
}

struct wl_node *wl_cluster_node(const struct wl_core *core, int slot)
{
    return core->discovery->map->nodes[slot];
}

/* The smallest number above 0 for each slot, so that every client finds the same. */
static void find_tags(struct wl_map *map)
{
    for (uint32_t number = 1, found = 0; found < SLOT_COUNT; number++) {
        struct wl_digits digits;
        struct wl_text text = wl_text_of_number(&digits, number);
        uint32_t *tag = &map->tags[slot_of_bytes(text.bytes, text.size)];
        if (*tag == 0) {
            *tag = number;
            found++;
        }
    }
}

bool wl_cluster_init(struct wl_core *core, const struct wl_core_settings *settings)
{
    core->discovery->map = calloc(1, sizeof(struct wl_map));
    if (core->discovery->map == NULL) {
        return false;
    }
    find_tags(core->discovery->map);
    for (size_t i = 0; i < settings->server_count; i++) {
        if (wl_node_new(core, &settings->servers[i]) == NULL) {
            return false;
        }
    }
    return true;
}

/* The node that `speaker` means. One that doesn't know its own address leaves the host out. */
static struct wl_node *node_named(struct wl_core *core, const struct wl_node *speaker,
                                  const char *host, long long port)
{
    host = host != NULL && host[0] != '\0' ? host : speaker->host;
    if (port < 1 || port > UINT16_MAX || strcmp(host, "?") == 0) {
        return NULL;
    }
    WL_LIST_EACH(member, &core->nodes)
    {
        if (wl_node_is_at(WL_NODE_AT(member), host, (int)port)) {
            WL_NODE_AT(member)->forgotten = false;
            return WL_NODE_AT(member);
        }
    }
    const struct wl_login *login = &WL_NODE_AT(core->nodes.next)->login;
    return wl_node_new(core, &(struct wl_server_settings){.address = {host, (int)port},
                                                          .username = login->username,
                                                          .password = login->password});
}

/* What hangs on a node that has lost its last slot must go to its successor at once. */
static void follow_map(struct wl_core *core)
{
    struct wl_node *const *nodes = core->discovery->map->nodes;
    bool deposed = false;
    WL_LIST_EACH(member, &core->nodes)
    {
        struct wl_node *node = WL_NODE_AT(member);
        bool served = node->serves;
        node->serves = false;
        for (int slot = 0; slot < SLOT_COUNT && !node->serves; slot++) {
            node->serves = nodes[slot] == node;
        }
        if (served && !node->serves) {
            wl_node_fail(core, node, WL_UNAVAILABLE, "the node no longer serves any slot");
            deposed = true;
        } else if (!served) {
            node->counted_us = WL_LONG_AGO_US;
        }
    }
    wl_route_changed(core);
    if (deposed) {
        wl_holds_review(core, true);
    }
}

void wl_cluster_redirect(struct wl_core *core, struct wl_answer *answer)
{
    const char *after_word = strchr(answer->reply->str, ' ');
    char *address = NULL;
    long slot = strtol(after_word, &address, 10);
    const char *colon = strrchr(address, ':');
    if (core->settings.topology != WL_TOPOLOGY_CLUSTER || slot < 0 || slot >= SLOT_COUNT ||
        *address != ' ' || colon == NULL) {
        answer->result = WL_RESULT_ERROR;
        answer->code = WL_REFUSED;
        return;
    }
    char *host = strndup(address + 1, colon - address - 1);
    struct wl_node *node =
        host != NULL ? node_named(core, answer->link->node, host, strtol(colon + 1, NULL, 10))
                     : NULL;
    free(host);
    if (wl_reply_is(answer->reply, "ASK ")) {
        answer->importer = node;
    } else if (node != NULL && wl_cluster_node(core, (int)slot) != node) {
        /* One slot seldom moves alone. */
        wl_route_doubt(core, answer->link->node);
        core->discovery->map->nodes[slot] = node;
        node->serves = true;
        node->counted_us = WL_LONG_AGO_US;
        wl_agenda_unpark(&core->agenda);
    }
}

static struct wl_node *node_listed(struct wl_core *core, const struct wl_node *guide,
                                   const redisReply *listed)
{
    return listed->type == REDIS_REPLY_ARRAY && listed->elements >= 2
               ? node_named(core, guide, listed->element[0]->str, listed->element[1]->integer)
               : NULL;
}

/* One entry of CLUSTER SLOTS: the first slot, the last, the primary and its replicas. Returns
 * whether it changes the map. */
static bool take_range(struct wl_core *core, const struct wl_answer *answer,
                       const redisReply *range)
{
    struct wl_node *guide = answer->link->node;
    if (range->type != REDIS_REPLY_ARRAY || range->elements < 3) {
        return false;
    }
    for (size_t i = 3; i < range->elements; i++) {
        node_listed(core, guide, range->element[i]); /* one more guide */
    }
    struct wl_node *primary = node_listed(core, guide, range->element[2]);
    if (primary == NULL) {
        return false;
    }
    if (primary != guide || answer->reply->elements == 1) {
        primary->vouched_us = answer->request->sent_us;
    }
    bool changed = false;
    long long last = MIN(range->element[1]->integer, SLOT_COUNT - 1);
    for (long long slot = MAX(range->element[0]->integer, 0); slot <= last; slot++) {
        changed |= core->discovery->map->nodes[slot] != primary;
        core->discovery->map->nodes[slot] = primary;
    }
    return changed;
}

/* A primary that has been replaced may be the last to know. */
static bool is_doubted(const struct wl_core *core, const struct wl_node *node)
{
    return core->now_us - node->doubted_us < core->settings.timeout_us;
}

static void answered(struct wl_core *core, const struct wl_answer *answer)
{
    struct wl_node *guide = answer->link->node;
    if (!wl_route_heard(core, answer) || (!core->discovery->open && is_doubted(core, guide))) {
        return;
    }
    if (answer->reply->type != REDIS_REPLY_ARRAY || answer->reply->elements == 0) {
        wl_node_fail(core, guide, WL_UNAVAILABLE, "the node knows of no slots");
        return;
    }
    /* The nodes that the user gave come first, and are always worth asking. */
    size_t place = 0;
    WL_LIST_EACH(member, &core->nodes)
    {
        WL_NODE_AT(member)->forgotten = place++ >= core->settings.server_count;
    }
    bool changed = false;
    for (size_t i = 0; i < answer->reply->elements; i++) {
        changed |= take_range(core, answer, answer->reply->element[i]);
    }
    core->discovery->open &= is_doubted(core, guide);
    if (changed) {
        follow_map(core);
    }
}

void wl_cluster_ask(struct wl_core *core)
{
    size_t count = 0;
    bool served = wl_route_is_known(core);
    WL_LIST_EACH(member, &core->nodes)
    {
        count += !WL_NODE_AT(member)->forgotten;
    }
    wl_command_set(&core->command, (const char *[]){"CLUSTER", "SLOTS", NULL});
    size_t place = core->discovery->guide_cursor * GUIDES_PER_ROUND;
    WL_LIST_EACH(member, &core->nodes)
    {
        if (!WL_NODE_AT(member)->forgotten &&
            (!served || place++ % MAX(count, 1) < GUIDES_PER_ROUND)) {
            wl_route_ask(core, WL_NODE_AT(member), answered);
        }
    }
}
