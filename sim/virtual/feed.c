#include "sim/virtual/feed.h"

#include <string.h>

#include "sim/virtual/batch.h"

/* Redis's default repl-timeout, which the simulator applies in its own time. */
#define SILENCE_LIMIT_US MINUTE
/* Redis may not have written all that it has, after this much. */
#define LARGE_CHUNK_SIZE 32768

struct feed {
    struct virtual_node *primary;
    struct link *link;
    struct connection *connection; /* NULL once the replica has been given up */
    int64_t offset;
    struct timer silence;
};

static GString *chunk_new(const struct feed *feed, const GArray *locks, bool snapshot)
{
    const struct virtual_node *primary = feed->primary;
    struct chunk chunk = {feed->offset, primary->run->schedule->now_us, locks->len, snapshot};
    GString *message = g_string_new_len((const char *)&chunk, sizeof chunk);
    for (guint i = 0; i < locks->len; i++) {
        struct chunk_owner owner = {.lock = g_array_index(locks, int, i)};
        owner.owner = observer_key(primary->run->observer, primary->index, owner.lock)->owner;
        g_string_append_len(message, (const char *)&owner, sizeof owner);
    }
    return message;
}

static void detach(struct feed *feed)
{
    timer_stop(feed->primary->run->schedule, &feed->silence);
    if (feed->connection != NULL) {
        connection_close(g_steal_pointer(&feed->connection));
        instance_quiesce(feed->primary->instance);
    }
}

static void give_up(void *context)
{
    struct feed *feed = context;
    detach(feed);
    link_shut(feed->link);
}

static void expect_word(struct feed *feed)
{
    struct schedule *schedule = feed->primary->run->schedule;
    timer_set(schedule, &feed->silence, schedule->now_us + SILENCE_LIMIT_US);
}

/* Redis sends empty lines while it prepares the snapshot. */
static char *read_line(struct connection *connection)
{
    struct slice line;
    while ((line = connection_read_line(connection)).size == 1) {
    }
    return g_strndup(line.bytes, line.size);
}

static GString *read_snapshot(struct feed *feed)
{
    struct instance *instance = feed->primary->instance;
    g_autofree char *greeting = read_line(feed->connection);
    GString *bytes = g_string_new(greeting);
    if (!g_str_has_prefix(greeting, "+FULLRESYNC ")) {
        error_set(&instance->peer.error, ERROR_RUN, "Redis answered PSYNC with '%s'", greeting);
        return bytes;
    }
    g_autofree char *header = read_line(feed->connection);
    size_t size = header[0] == '$' ? g_ascii_strtoull(header + 1, NULL, 10) : 0;
    struct slice data = connection_read_bytes(feed->connection, size);
    g_string_append_len(g_string_append(bytes, header), data.bytes, (gssize)data.size);

    /* Valkey pings the first replica of its life. As a chunk of its own, that would make a seed
     * depend on whether its server is new. */
    instance_quiesce(instance);
    data = connection_read_available(feed->connection);
    feed->offset = g_ascii_strtoll(strrchr(greeting, ' '), NULL, 10) + (int64_t)data.size;
    return g_string_append_len(bytes, data.bytes, (gssize)data.size);
}

GString *feed_open(struct virtual_node *primary, struct link *link)
{
    batch_tick(primary);
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){.primary = primary,
                          .link = link,
                          .connection = instance_connect_admin(primary->instance),
                          .silence = {.fire = give_up, .context = feed}};
    *link_stage_data(link) = feed;
    g_queue_push_tail(&primary->feeds, feed);
    expect_word(feed);
    resp_append_words(feed->connection->out, (const char *[]){"PSYNC", "?", "-1", NULL});
    g_autoptr(GString) snapshot = read_snapshot(feed);
    node_is_well(primary);
    g_autoptr(GArray) locks = g_array_new(FALSE, FALSE, sizeof(int));
    for (int lock = 0; lock < primary->run->scenario->lock_count; lock++) {
        g_array_append_val(locks, lock);
    }
    return g_string_append_len(chunk_new(feed, locks, true), snapshot->str, (gssize)snapshot->len);
}

void feed_request(struct virtual_node *primary, struct request *request)
{
    struct feed *feed = *link_stage_data(request->link);
    struct answer answer = {.t_us = primary->run->schedule->now_us};
    g_autoptr(GString) snapshot = NULL;
    if (feed == NULL) {
        snapshot = feed_open(primary, request->link);
        answer.bytes = snapshot->str;
        answer.size = snapshot->len;
    } else if (feed->connection != NULL) {
        expect_word(feed);
        batch_tick(primary);
        g_string_append_len(feed->connection->out, request->bytes, (gssize)request->size);
        connection_send(feed->connection);
        instance_quiesce(primary->instance);
    }
    link_answer(request, &answer);
}

bool feed_hang_up(struct virtual_node *primary, struct link *link)
{
    struct feed *feed = *link_stage_data(link);
    if (!g_queue_remove(&primary->feeds, feed)) {
        return false;
    }
    detach(feed);
    g_free(feed);
    return true;
}

static void read_feed(struct feed *feed)
{
    struct virtual_node *primary = feed->primary;
    for (struct slice bytes; (bytes = connection_read_available(feed->connection)).size > 0;) {
        feed->offset += (int64_t)bytes.size;
        g_autoptr(GString) message = chunk_new(feed, primary->new_owners, false);
        g_string_append_len(message, bytes.bytes, (gssize)bytes.size);
        link_push(feed->link, message->str, message->len, primary->run->schedule->now_us);
        if (bytes.size < LARGE_CHUNK_SIZE) {
            return;
        }
        instance_quiesce(primary->instance);
    }
}

void feeds_read(struct virtual_node *primary)
{
    for (GList *entry = primary->feeds.head; entry != NULL; entry = entry->next) {
        struct feed *feed = entry->data;
        if (feed->connection != NULL) {
            read_feed(feed);
        }
    }
    if (primary->new_owners->len > 0) {
        g_array_set_size(primary->new_owners, 0);
    }
}
