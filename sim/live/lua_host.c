#include "sim/live/lua_host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/live/front.h"
#include "sim/live/gate.h"

/* The lock knows these two only as `struct alarm` and `struct link`. */

struct real_alarm {
    struct lua_host *host;
    struct part part;
    void (*ring)(void *context);
    void *context;
    struct timer timer;
    int64_t at_us; /* on the host's clock; FOREVER while it isn't set */
    GList entry;
};

struct real_link {
    struct lua_host *host;
    struct duct *duct;
    struct tag tag;
    const struct link_handler *handler;
    void *context;
    struct alarm *service; /* passes on what has come, while the receiver runs */
    bool ended;
    bool login_left; /* the lock knows nothing of AUTH, so it hears of neither */
    bool logged_in;
};

static bool *pause_of(const struct lua_host *host, struct part part)
{
    return &host->paused[part.kind == PART_WORKER ? part.thread : 0];
}

static int64_t now_us(struct host *host)
{
    return clock_read_us(&((struct lua_host *)host)->clock, g_get_monotonic_time());
}

static int64_t wall_us(struct host *host)
{
    const struct lua_host *own = (struct lua_host *)host;
    return own->wall_origin_us + now_us(host) + own->clock.wall_offset_us;
}

static double rate(struct host *host)
{
    return ((struct lua_host *)host)->clock.rate;
}

static void alarm_due(void *context)
{
    struct real_alarm *alarm = context;
    if (alarm->part.kind == PART_PROCESS || !*pause_of(alarm->host, alarm->part)) {
        alarm->at_us = FOREVER;
        alarm->ring(alarm->context);
    }
}

static struct alarm *alarm_new(struct host *host, struct part part, void (*ring)(void *context),
                               void *context)
{
    struct real_alarm *alarm = g_new(struct real_alarm, 1);
    *alarm = (struct real_alarm){.host = (struct lua_host *)host,
                                 .part = part,
                                 .ring = ring,
                                 .context = context,
                                 .timer = {.fire = alarm_due, .context = alarm},
                                 .at_us = FOREVER,
                                 .entry = {.data = alarm}};
    g_queue_push_tail_link(&alarm->host->alarms, &alarm->entry);
    return (struct alarm *)alarm;
}

static void alarm_set(struct alarm *handle, int64_t at_us)
{
    struct real_alarm *alarm = (struct real_alarm *)handle;
    alarm->at_us = at_us;
    /* Past times keep their order. So after a pause a reply that has come, which is due at 0, goes
     * before the timeout that fell due meanwhile. */
    alarm->host->schedule.now_us = 0;
    timer_set(&alarm->host->schedule, &alarm->timer,
              clock_reaches_us(&alarm->host->clock, MAX(at_us, 0)));
}

static void alarm_free(struct alarm *handle)
{
    struct real_alarm *alarm = (struct real_alarm *)handle;
    alarm_set(handle, FOREVER);
    g_queue_unlink(&alarm->host->alarms, &alarm->entry);
    g_free(alarm);
}

static void set_alarms_again(struct lua_host *host)
{
    for (const GList *entry = host->alarms.head; entry != NULL; entry = entry->next) {
        alarm_set(entry->data, ((const struct real_alarm *)entry->data)->at_us);
    }
}

void lua_host_pause(struct lua_host *host, struct part part, bool paused)
{
    *pause_of(host, part) = paused;
    set_alarms_again(host);
}

void lua_host_set_rate(struct lua_host *host, int64_t since_us, double new_rate)
{
    clock_set_rate(&host->clock, since_us, new_rate);
    set_alarms_again(host);
}

/* One message at a time, since the handler may close the link. */
static void serve_link(void *context)
{
    struct real_link *link = context;
    struct slice message;
    if (!duct_take_message(link->duct, &message)) {
        if (link->ended) {
            link->handler->closed(link->context);
        }
        return;
    }
    alarm_set(link->service, 0);
    if (message.bytes[0] == '>') {
        bool is_login = !link->login_left;
        link->login_left = true;
        if (!is_login && link->handler->left != NULL) {
            link->handler->left(link->context);
        }
    } else if (link->logged_in) {
        link->handler->reply(link->context, message.bytes, message.size);
    } else {
        link->logged_in = true;
    }
}

static void on_input(void *context)
{
    alarm_set(((struct real_link *)context)->service, 0);
}

static void on_ended(void *context)
{
    ((struct real_link *)context)->ended = true;
    on_input(context);
}

static void append_tag(GString *out, const struct real_link *link, const struct purpose *purpose)
{
    struct tag tag = link->tag;
    tag.purpose = *purpose;
    struct slice words[] = {
        slice_of(TAG_COMMAND), slice_of(link->host->password), {(const char *)&tag, sizeof tag}};
    resp_append(out, words, G_N_ELEMENTS(words));
}

static void send_command(struct link *handle, const char *bytes, size_t size,
                         const struct purpose *purpose)
{
    struct real_link *link = (struct real_link *)handle;
    g_autoptr(GString) out = g_string_new(NULL);
    append_tag(out, link, purpose);
    g_string_append_len(out, bytes, (gssize)size);
    duct_write(link->duct, out->str, out->len);
}

static int connect_to(const struct lua_host *host, int node)
{
    const char *address = node == NODE_PRIMARY
                              ? host->primary
                              : json_string_value(json_array_get(host->nodes, (size_t)node));
    g_auto(GStrv) parts = g_strsplit(address, ":", 2);
    int fd = gate_connect(parts[0], (int)strtol(parts[1], NULL, 10));
    if (fd < 0) {
        g_printerr("cannot connect to %s: %s\n", address, g_strerror(errno));
        exit(ERROR_RUN);
    }
    return fd;
}

static struct link *open_link(struct host *host, int node, struct part sender, struct part receiver,
                              const struct link_handler *handler, void *context)
{
    static const struct duct_handler duct_handler = {on_input, on_ended};
    struct lua_host *own = (struct lua_host *)host;
    struct real_link *link = g_new(struct real_link, 1);
    *link = (struct real_link){
        .host = own,
        .duct = duct_open(&own->loop, connect_to(own, node), &duct_handler, link),
        .tag = {.sender = sender, .receiver = receiver},
        .handler = handler,
        .context = context,
        .service = alarm_new(host, receiver, serve_link, link)};
    g_autoptr(GString) login = g_string_new(NULL);
    resp_append_words(login, (const char *[]){"AUTH", own->password, NULL});
    send_command((struct link *)link, login->str, login->len,
                 &(struct purpose){.overhead = true, .actor = -1, .lock = -1});
    return (struct link *)link;
}

static void close_link(struct link *handle)
{
    struct real_link *link = (struct real_link *)handle;
    alarm_free(link->service);
    duct_close(link->duct);
    g_free(link);
}

static void fail(struct host *host, GError *error)
{
    struct lua_host *own = (struct lua_host *)host;
    if (own->error == NULL) {
        own->error = error;
    } else {
        g_error_free(error);
    }
}

void lua_host_init(struct lua_host *host)
{
    *host = (struct lua_host){.host = {.ops = &host->ops},
                              .ops = {.now_us = now_us,
                                      .wall_us = wall_us,
                                      .rate = rate,
                                      .alarm_new = alarm_new,
                                      .alarm_set = alarm_set,
                                      .alarm_free = alarm_free,
                                      .connect = open_link,
                                      .send = send_command,
                                      .close = close_link,
                                      .fail = fail},
                              .clock = TRUE_CLOCK,
                              .wall_origin_us = g_get_real_time() - g_get_monotonic_time()};
    loop_init(&host->loop);
}

void lua_host_clear(struct lua_host *host)
{
    loop_clear(&host->loop);
    schedule_clear(&host->schedule);
    g_free(host->paused);
}

void lua_host_turn(struct lua_host *host)
{
    loop_wait(&host->loop, schedule_next_us(&host->schedule));
    int64_t until_us = g_get_monotonic_time();
    while (schedule_next_us(&host->schedule) <= until_us && host->error == NULL) {
        schedule_fire_next(&host->schedule);
    }
}
