#include "sim/servers/observer.h"

#define PTTL_NO_KEY (-2)

enum notice {
    NOTICE_EXPIRED = 1 << 0,
    NOTICE_EVICTED = 1 << 1,
    NOTICE_DELETED = 1 << 2,
    NOTICE_REPLACED = 1 << 3, /* a whole new value */
    NOTICE_DEADLINE = 1 << 4,
    NOTICE_EDITED = 1 << 5, /* such as a hash's field */
};

static const struct {
    const char *name;
    enum notice notice;
} notices[] = {
    {"expire", NOTICE_DEADLINE},    {"del", NOTICE_DELETED},      {"set", NOTICE_REPLACED},
    {"expired", NOTICE_EXPIRED},    {"evicted", NOTICE_EVICTED},  {"persist", NOTICE_DEADLINE},
    {"rename_to", NOTICE_REPLACED}, {"restore", NOTICE_REPLACED}, {"copy_to", NOTICE_REPLACED},
};

struct observer {
    const struct scenario *scenario;
    struct journal *journal;
    struct slice *names;
    size_t longest_name;
    GHashTable *locks; /* a name, to its own place in `names` */
    struct key_state *keys;
    int *speakers; /* for each lock, the node that speaks for it */
};

static const struct key_state no_key = {.owner = {-1, 0, -1}, .expires_ms = NO_VALUE};

struct observer *observer_new(const struct scenario *scenario, struct journal *journal)
{
    struct observer *observer = g_new0(struct observer, 1);
    size_t key_count = (size_t)scenario->lock_count * (size_t)scenario->redis.nodes;
    observer->scenario = scenario;
    observer->journal = journal;
    observer->names = g_new(struct slice, scenario->lock_count);
    observer->locks = g_hash_table_new(slice_hash, slice_equal);
    observer->keys = g_new(struct key_state, key_count);
    observer->speakers = g_new0(int, scenario->lock_count);
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        observer->names[lock] = slice_of(scenario->locks[lock].key);
        observer->longest_name = MAX(observer->longest_name, observer->names[lock].size);
        g_hash_table_add(observer->locks, &observer->names[lock]);
    }
    for (size_t i = 0; i < key_count; i++) {
        observer->keys[i] = no_key;
    }
    return observer;
}

void observer_free(struct observer *observer)
{
    g_hash_table_unref(observer->locks);
    g_free(observer->names);
    g_free(observer->keys);
    g_free(observer->speakers);
    g_free(observer);
}

int observer_lock_of(const struct observer *observer, struct slice key)
{
    const struct slice *name =
        key.size <= observer->longest_name ? g_hash_table_lookup(observer->locks, &key) : NULL;
    return name != NULL ? (int)(name - observer->names) : -1;
}

struct key_state *observer_key(struct observer *observer, int node, int lock)
{
    return &observer->keys[(size_t)lock * (size_t)observer->scenario->redis.nodes + (size_t)node];
}

void observer_notice(struct observer *observer, int node, int lock, struct slice what)
{
    enum notice notice = NOTICE_EDITED;
    for (size_t i = 0; i < G_N_ELEMENTS(notices); i++) {
        if (slice_is(what, notices[i].name)) {
            notice = notices[i].notice;
            break;
        }
    }
    observer_key(observer, node, lock)->notices |= notice;
}

static bool speaks(const struct observer *observer, const struct probe *probe)
{
    return observer->scenario->redis.topology == TOPOLOGY_QUORUM ||
           observer->speakers[probe->lock] == probe->node;
}

static struct event event_about(const struct probe *probe, enum event_kind kind, struct sender who)
{
    struct event event = event_at(probe->t_us, kind);
    event.client = who.client;
    event.thread = who.thread;
    event.actor = who.actor;
    event.lock = probe->lock;
    event.node = probe->node;
    return event;
}

static void describe_ttl(struct event *event, const struct probe *probe)
{
    if (probe->pttl_ms != PTTL_NO_KEY) {
        event->value = probe->pttl_ms;
    }
    if (probe->pttl_ms >= 0) {
        event->deadline_us = probe->deadline_us;
    }
}

static void record_command(struct observer *observer, const struct probe *probe,
                           enum event_kind kind)
{
    const struct request *request = probe->request;
    if (request->sender.client < 0) {
        return;
    }
    struct event event = event_about(probe, kind, request->sender);
    if (!speaks(observer, probe)) {
        event.kind = EVENT_COMMAND;
    }
    event.detail = (uint16_t)request->purpose.operation;
    event.since_us = request->sent_us;
    describe_ttl(&event, probe);
    journal_insert(observer->journal, &event, probe->ticket);
}

static void record_end(struct observer *observer, const struct probe *probe,
                       const struct key_state *key, enum event_kind kind, enum fault_kind cause)
{
    if (speaks(observer, probe)) {
        struct event event = event_about(probe, kind, key->owner);
        event.detail = kind == EVENT_VANISH ? (uint16_t)cause : 0;
        journal_insert(observer->journal, &event, probe->ticket);
    }
}

/* Records an end that no client's command brought about. Valkey also says "expired" for a
 * PEXPIRE 0, which is a release, so the deadline has the last word. */
static bool ended_by_itself(struct observer *observer, const struct probe *probe,
                            const struct key_state *key)
{
    bool gone = probe->pttl_ms == PTTL_NO_KEY;
    bool due = key->expires_ms != NO_VALUE && probe->clock_ms >= key->expires_ms;
    bool expired = (key->notices & NOTICE_EXPIRED) != 0;
    if ((key->notices & NOTICE_EVICTED) != 0) {
        record_end(observer, probe, key, EVENT_VANISH, FAULT_EVICT);
    } else if (probe->request != NULL ? expired && due : gone && (expired || due)) {
        record_end(observer, probe, key, EVENT_EXPIRE, 0);
    } else if (probe->request == NULL && gone) {
        record_end(observer, probe, key, EVENT_VANISH, probe->cause);
    } else {
        return false;
    }
    return true;
}

static enum event_kind effect_of(const struct probe *probe, const struct key_state *key)
{
    const struct request *request = probe->request;
    bool acquiring = request->purpose.operation == OP_ACQUIRE;
    bool own = key->owner.actor == request->sender.actor;
    bool overwritten = (key->notices & (NOTICE_REPLACED | NOTICE_DELETED)) != 0;
    if (probe->pttl_ms == PTTL_NO_KEY) {
        return key->exists ? EVENT_RELEASE : EVENT_COMMAND;
    }
    if (!key->exists) {
        return EVENT_ACQUIRE;
    }
    if (overwritten) {
        /* A process's watchdog that rewrites its worker's key renews it. */
        bool renews =
            own || (request->sender.thread == 0 && request->sender.client == key->owner.client &&
                    request->sender.actor < key->owner.actor);
        return renews && !acquiring ? EVENT_RENEW : EVENT_ACQUIRE;
    }
    if (own && acquiring && (key->notices & NOTICE_EDITED) != 0) {
        return EVENT_ACQUIRE;
    }
    if ((key->notices & NOTICE_DEADLINE) != 0) {
        return EVENT_RENEW;
    }
    return acquiring && !own ? EVENT_REFUSE : EVENT_COMMAND;
}

static void remember(struct key_state *key, const struct probe *probe)
{
    key->exists = probe->pttl_ms != PTTL_NO_KEY;
    key->expires_ms = probe->pttl_ms >= 0 ? probe->clock_ms + probe->pttl_ms : NO_VALUE;
    key->notices = 0;
}

bool observer_probe(struct observer *observer, const struct probe *probe)
{
    struct key_state *key = observer_key(observer, probe->node, probe->lock);
    if (key->exists && ended_by_itself(observer, probe, key)) {
        key->exists = false;
    }
    bool acquired = false;
    if (probe->request != NULL) {
        enum event_kind effect = effect_of(probe, key);
        record_command(observer, probe, effect);
        acquired = effect == EVENT_ACQUIRE;
        if (acquired) {
            key->owner = probe->request->sender;
        }
    }
    remember(key, probe);
    return acquired;
}

void observer_adopt(struct observer *observer, const struct probe *probe)
{
    bool quorum = observer->scenario->redis.topology == TOPOLOGY_QUORUM;
    int previous = quorum ? probe->node : observer->speakers[probe->lock];
    const struct key_state *known = observer_key(observer, previous, probe->lock);
    struct key_state *key = observer_key(observer, probe->node, probe->lock);
    observer->speakers[probe->lock] = probe->node;
    if (probe->pttl_ms != PTTL_NO_KEY) {
        struct event event = event_about(probe, EVENT_INHERIT, key->owner);
        describe_ttl(&event, probe);
        journal_insert(observer->journal, &event, probe->ticket);
    } else if (known->exists) {
        bool due = previous == probe->node && known->expires_ms != NO_VALUE &&
                   probe->clock_ms > known->expires_ms;
        record_end(observer, probe, known, due ? EVENT_EXPIRE : EVENT_VANISH, probe->cause);
    }
    remember(key, probe);
}
