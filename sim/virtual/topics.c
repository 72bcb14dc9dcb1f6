#include "sim/virtual/topics.h"

#include <string.h>

/* PUBLISH and PUBSUB count no more subscribers than this to one channel. */
#define MAX_COUNTED 64
#define DRAIN_EVERY 1000

struct kind {
    const char *subscribe;
    const char *unsubscribe;
    const char *message;
};

static const struct kind kinds[] = {
    {"subscribe", "unsubscribe", "message"},
    {"psubscribe", "punsubscribe", "pmessage"},
    {"ssubscribe", "sunsubscribe", "smessage"},
};

struct topic {
    struct slice name; /* first, for the table */
    const struct kind *kind;
    GQueue memberships;
    guint listeners; /* the connections that are subscribed to it */
    char bytes[];
};

struct membership {
    struct topic *topic;
    struct link *link;
    GList in_topic;
};

struct topics {
    struct virtual_node *node;
    GHashTable *tables[G_N_ELEMENTS(kinds)];
    GHashTable *links;  /* a subscribed link, to a GPtrArray of its memberships */
    GPtrArray *ballast; /* the listeners after the tap */
    int undrained;
    GString *message;          /* the one being delivered */
    const char *notifications; /* those that the scenario asks for */
};

struct topics *topics_new(struct virtual_node *node)
{
    struct topics *topics = g_new0(struct topics, 1);
    topics->node = node;
    topics->message = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        topics->tables[i] = g_hash_table_new_full(slice_hash, slice_equal, g_free, NULL);
    }
    topics->links = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    topics->ballast = g_ptr_array_new_with_free_func((GDestroyNotify)connection_close);
    topics->notifications =
        settings_value(&node->run->scenario->redis, "notify-keyspace-events", "");
    return topics;
}

static struct connection *listener(struct topics *topics, guint index)
{
    struct instance *instance = topics->node->instance;
    if (index > topics->ballast->len) {
        g_ptr_array_add(topics->ballast, connection_open(&instance->peer, -1));
    }
    return index == 0 ? instance->tap : topics->ballast->pdata[index - 1];
}

static const struct kind *kind_of_message(struct slice first_word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (slice_is(first_word, kinds[i].message)) {
            return &kinds[i];
        }
    }
    return NULL;
}

/* Returns Redis's reply, past any messages that came before it. */
static struct slice tell(struct connection *connection, const char *command, struct slice name)
{
    resp_append(connection->out, (struct slice[]){slice_of(command), name}, 2);
    for (;;) {
        struct slice reply = connection_read(connection);
        struct slice rest = reply;
        struct slice word;
        if (!resp_next(&rest, &word) || kind_of_message(word) == NULL) {
            return reply;
        }
    }
}

/* Returns Redis's refusal, or nothing. */
static struct slice listen_with(struct topics *topics, struct topic *topic, guint wanted)
{
    for (; topic->listeners < wanted; topic->listeners++) {
        struct slice reply =
            tell(listener(topics, topic->listeners), topic->kind->subscribe, topic->name);
        if (slice_starts_with(reply, "-")) {
            return reply;
        }
    }
    while (topic->listeners > wanted) {
        /* The observer may still need the tap's subscription. */
        if (--topic->listeners > 0 || topic->kind != &kinds[0] ||
            !slice_starts_with(topic->name, OBSERVER_CHANNEL_PREFIX)) {
            tell(listener(topics, topic->listeners), topic->kind->unsubscribe, topic->name);
        }
    }
    return slice_of("");
}

/* Where nobody counts, the tap stays subscribed, which saves two round trips in each wait. */
static struct slice listen_for(struct topics *topics, struct topic *topic, guint members)
{
    return listen_with(topics, topic,
                       topics->node->run->counts_subscribers ? MIN(members, MAX_COUNTED) : 1);
}

void topics_reset(struct topics *topics)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_hash_table_remove_all(topics->tables[i]);
    }
    g_ptr_array_set_size(topics->ballast, 0);
}

void topics_free(struct topics *topics)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        GHashTableIter all;
        g_hash_table_iter_init(&all, topics->tables[i]);
        for (gpointer topic; g_hash_table_iter_next(&all, &topic, NULL);) {
            listen_with(topics, topic, 0);
        }
        g_hash_table_unref(topics->tables[i]);
    }
    g_hash_table_unref(topics->links);
    g_ptr_array_unref(topics->ballast);
    g_string_free(topics->message, TRUE);
    g_free(topics);
}

static struct topic *find(const struct topics *topics, const struct kind *kind, struct slice name)
{
    return g_hash_table_lookup(topics->tables[kind - kinds], &name);
}

static struct topic *find_or_add(struct topics *topics, const struct kind *kind, struct slice name)
{
    struct topic *topic = find(topics, kind, name);
    if (topic == NULL) {
        topic = g_malloc0(sizeof *topic + name.size);
        topic->name = (struct slice){memcpy(topic->bytes, name.bytes, name.size), name.size};
        topic->kind = kind;
        g_hash_table_add(topics->tables[kind - kinds], topic);
    }
    return topic;
}

static const struct kind *kind_of(struct slice *command, bool *joins)
{
    struct slice name = {0};
    resp_next(command, &name);
    const struct kind *kind = kinds;
    while (!slice_is(name, kind->subscribe) && !slice_is(name, kind->unsubscribe)) {
        kind++;
    }
    *joins = slice_is(name, kind->subscribe);
    return kind;
}

bool topics_cover(const struct topics *topics, const struct request *request)
{
    struct slice rest = {request->bytes, request->size};
    bool joins = false;
    const struct kind *kind = kind_of(&rest, &joins);
    for (struct slice name; joins && resp_next(&rest, &name);) {
        const struct topic *topic = find(topics, kind, name);
        if (topic == NULL || topic->listeners == 0) {
            return false;
        }
    }
    return !topics->node->run->counts_subscribers;
}

static struct membership *membership_in(const GPtrArray *memberships, const struct topic *topic)
{
    for (guint i = 0; i < memberships->len; i++) {
        struct membership *membership = memberships->pdata[i];
        if (membership->topic == topic) {
            return membership;
        }
    }
    return NULL;
}

static struct slice join(struct topics *topics, GPtrArray *memberships, struct link *link,
                         struct topic *topic)
{
    if (membership_in(memberships, topic) != NULL) {
        return slice_of("");
    }
    struct slice refusal = listen_for(topics, topic, topic->memberships.length + 1);
    if (refusal.size == 0) {
        struct membership *membership = g_new(struct membership, 1);
        *membership = (struct membership){topic, link, {.data = membership}};
        g_queue_push_tail_link(&topic->memberships, &membership->in_topic);
        g_ptr_array_add(memberships, membership);
    }
    return refusal;
}

static void leave(struct topics *topics, GPtrArray *memberships, struct membership *membership)
{
    struct topic *topic = membership->topic;
    g_queue_unlink(&topic->memberships, &membership->in_topic);
    g_ptr_array_remove(memberships, membership);
    listen_for(topics, topic, topic->memberships.length);
    if (topic->listeners == 0) {
        g_hash_table_remove(topics->tables[topic->kind - kinds], topic);
    }
}

static void confirm(GString *out, const char *command, struct slice name, guint count)
{
    size_t start = out->len;
    resp_append(out, (struct slice[]){slice_of(command), name}, 2);
    out->str[start + 1] = '3';
    resp_append_number(out, ':', count);
}

static void leave_all(struct topics *topics, GPtrArray *memberships, const struct kind *kind,
                      GString *out)
{
    for (guint i = memberships->len; i-- > 0;) {
        struct membership *membership = memberships->pdata[i];
        if (membership->topic->kind == kind) {
            confirm(out, kind->unsubscribe, membership->topic->name, memberships->len - 1);
            leave(topics, memberships, membership);
        }
    }
    if (out->len == 0) {
        confirm(out, kind->unsubscribe, slice_of(""), memberships->len);
    }
}

static void apply(struct topics *topics, GPtrArray *memberships, const struct request *request,
                  GString *out)
{
    struct slice rest = {request->bytes, request->size};
    bool joins = false;
    const struct kind *kind = kind_of(&rest, &joins);
    for (struct slice name; resp_next(&rest, &name);) {
        struct slice refusal = {0};
        struct membership *membership = membership_in(memberships, find(topics, kind, name));
        if (joins) {
            refusal = join(topics, memberships, request->link, find_or_add(topics, kind, name));
        } else if (membership != NULL) {
            leave(topics, memberships, membership);
        }
        if (refusal.size > 0) {
            g_string_append_len(out, refusal.bytes, (gssize)refusal.size);
            return;
        }
        confirm(out, joins ? kind->subscribe : kind->unsubscribe, name, memberships->len);
    }
    if (out->len == 0 && joins) {
        g_string_printf(out, "-ERR wrong number of arguments for '%s' command\r\n",
                        kind->subscribe);
    } else if (out->len == 0) {
        leave_all(topics, memberships, kind, out);
    }
}

void topics_serve(struct topics *topics, struct request *request, int64_t t_us)
{
    GPtrArray *memberships = g_hash_table_lookup(topics->links, request->link);
    if (memberships == NULL) {
        memberships = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(topics->links, request->link, memberships);
    }
    GString *out = g_string_truncate(topics->node->run->reply, 0);
    apply(topics, memberships, request, out);
    /* Each name has its own confirmation, and the last counts as the reply. */
    struct slice rest = {out->str, out->len};
    for (size_t size; (size = (size_t)resp_frame(rest.bytes, rest.size)) < rest.size;) {
        link_push(request->link, rest.bytes, size, t_us);
        rest = (struct slice){rest.bytes + size, rest.size - size};
    }
    link_answer(request, &(struct answer){.bytes = rest.bytes, .size = rest.size, .t_us = t_us});
}

bool topics_include(const struct topics *topics, const struct link *link)
{
    const GPtrArray *memberships = g_hash_table_lookup(topics->links, link);
    return memberships != NULL && memberships->len > 0;
}

void topics_leave(struct topics *topics, struct link *link)
{
    GPtrArray *memberships = g_hash_table_lookup(topics->links, link);
    while (memberships != NULL && memberships->len > 0) {
        leave(topics, memberships, memberships->pdata[memberships->len - 1]);
    }
    g_hash_table_remove(topics->links, link);
}

bool topics_pass_notices(const struct topics *topics)
{
    return strchr(topics->notifications, 'K') != NULL;
}

void topics_deliver(struct topics *topics, struct slice message, int64_t t_us)
{
    resp_downgrade(g_string_truncate(topics->message, 0), message);
    message = (struct slice){topics->message->str, topics->message->len};
    struct slice rest = message;
    struct slice word = {0};
    struct slice name = {0};
    resp_next(&rest, &word);
    resp_next(&rest, &name);
    struct slice channel = name;
    if (slice_is(word, "pmessage")) {
        resp_next(&rest, &channel);
    }
    bool audible =
        !slice_starts_with(channel, OBSERVER_CHANNEL_PREFIX) || topics_pass_notices(topics);
    const struct kind *kind = kind_of_message(word);
    const struct topic *topic = audible && kind != NULL ? find(topics, kind, name) : NULL;
    for (GList *entry = topic != NULL ? topic->memberships.head : NULL; entry != NULL;
         entry = entry->next) {
        link_push(((struct membership *)entry->data)->link, message.bytes, message.size, t_us);
    }
    if (++topics->undrained >= DRAIN_EVERY) {
        topics->undrained = 0;
        for (guint i = 0; i < topics->ballast->len; i++) {
            tell(topics->ballast->pdata[i], "PING", slice_of(""));
        }
    }
}
