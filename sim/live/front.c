#include "sim/live/front.h"

#include <string.h>

#include "sim/live/driver.h"
#include "sim/live/gate.h"

/* As Redis limits an inline command. */
#define INLINE_LIMIT 65536
#define COMMAND_LIMIT (64 << 20)

struct front {
    struct live *live;
    struct caller caller;
    struct route route;
    struct duct *duct;
    struct back *back; /* until there is a link */
    struct link *link;
    bool tagged;
    struct tag tag; /* of the next command */
    bool closing;   /* the far end has gone while input was being served */
    bool serving;
    GList entry;
};

static const struct purpose between_servers = {.overhead = true, .actor = -1, .lock = -1};

static void front_close(struct front *front)
{
    if (front->link != NULL) {
        link_close(front->link);
    } else if (front->back != NULL) {
        back_hang_up(front->back);
    }
    duct_close(front->duct);
    g_queue_unlink(&front->live->fronts, &front->entry);
    g_free(front);
}

static void on_left(void *context)
{
    struct front *front = context;
    if (front->tagged) {
        duct_write(front->duct, TAG_LEFT, sizeof TAG_LEFT - 1);
    }
}

/* A client that is told of a server must reach it at its own address, or nobody knows who calls. */
static void on_reply(void *context, const char *bytes, size_t size)
{
    struct front *front = context;
    size_t length = sizeof ANNOUNCED_IP - 1;
    if (front->caller.client < 0 || !topology_is_linked(front->live->scenario)) {
        duct_write(front->duct, bytes, size);
        return;
    }
    g_autofree char *copy = g_memdup2(bytes, size);
    for (char *at = copy; (at = memmem(at, (size_t)(copy + size - at), ANNOUNCED_IP, length));) {
        at = mempcpy(at, ip_of_client(front->caller.client).text, length);
    }
    duct_write(front->duct, copy, size);
}

static void on_closed(void *context)
{
    struct front *front = context;
    if (front->serving) {
        front->closing = true;
    } else {
        front_close(front);
    }
}

static const struct link_handler link_handler = {on_left, on_reply, on_closed};

/* A sentinel reaches the server beside it whatever happens to the network. */
static bool needs_link(const struct front *front)
{
    return live_has_started(front->live) && front->caller.node != front->route.node;
}

static void attach(struct front *front)
{
    struct live *live = front->live;
    if (front->caller.client >= 0) {
        struct host *host = live->drivers[front->caller.client]->host;
        front->link = host->ops->connect(host, front->route.node, front->tag.sender,
                                         front->tag.receiver, &link_handler, front);
    } else {
        front->link =
            link_between(live->world, front->caller.node, front->route.node, &link_handler, front);
    }
    back_attach(g_steal_pointer(&front->back), front->link);
}

static void pass_on(struct front *front, struct slice bytes, const struct purpose *purpose)
{
    if (front->link == NULL && front->back == NULL) {
        front->back = back_new(front->live, front->route, &link_handler, front);
        if (needs_link(front)) {
            attach(front);
        }
    }
    if (front->link != NULL) {
        link_send(front->link, bytes.bytes, bytes.size, purpose);
    } else {
        on_left(front);
        back_send(front->back, bytes.bytes, bytes.size);
    }
}

/* In a failover Sentinel drops every client of a server. That must spare the console. */
static void take_from_sentinel(struct front *front, struct slice command)
{
    struct slice words[7];
    size_t count = 0;
    for (struct slice rest = command; count < 5 && resp_next(&rest, &words[count]);) {
        count++;
    }
    g_autoptr(GString) narrowed = g_string_new(NULL);
    if (count == 4 && slice_is(words[0], "CLIENT") && slice_is(words[1], "KILL")) {
        words[count++] = slice_of("USER");
        words[count++] = slice_of("default");
        resp_append(narrowed, words, count);
        command = (struct slice){narrowed->str, narrowed->len};
    }
    pass_on(front, command, &between_servers);
}

static bool take_tag(struct front *front, struct slice arguments)
{
    struct slice password, tag;
    if (!resp_next(&arguments, &password) || !slice_is(password, front->live->password) ||
        !resp_next(&arguments, &tag) || tag.size != sizeof front->tag) {
        return false;
    }
    memcpy(&front->tag, tag.bytes, tag.size);
    front->tagged = true;
    return true;
}

static void take_from_client(struct front *front, struct slice command)
{
    struct live *live = front->live;
    struct slice arguments = command;
    struct slice name, first;
    /* Redis passes over an empty command in silence. */
    if (!resp_next(&arguments, &name) ||
        (slice_is(name, TAG_COMMAND) && take_tag(front, arguments))) {
        return;
    }
    if (slice_is(name, "CLIENT") && resp_next(&arguments, &first) && slice_is(first, "REPLY")) {
        live_fail(live, error_new(ERROR_INPUT,
                                  "%s sent CLIENT REPLY, which the live engine cannot follow",
                                  live->scenario->clients[front->caller.client].name));
        return;
    }
    struct purpose purpose = front->tagged
                                 ? front->tag.purpose
                                 : driver_purpose(live->drivers[front->caller.client], command);
    pass_on(front, command, &purpose);
}

static void take_command(struct front *front, struct slice command)
{
    if (front->caller.client >= 0) {
        take_from_client(front, command);
    } else {
        take_from_sentinel(front, command);
    }
}

static void take_inline(struct front *front, struct slice line)
{
    g_autofree char *text = g_strndup(line.bytes, line.size);
    g_auto(GStrv) words = NULL;
    if (g_shell_parse_argv(g_strchomp(text), NULL, &words, NULL)) {
        g_autoptr(GString) command = g_string_new(NULL);
        resp_append_words(command, (const char *const *)words);
        take_command(front, (struct slice){command->str, command->len});
    }
}

/* Returns false once more input is needed. */
static bool take_next(struct front *front)
{
    struct slice input = duct_input(front->duct);
    struct slice command;
    if (input.size == 0) {
        return false;
    }
    if (front->route.raw && !front->caller.sentinel) {
        duct_consume(front->duct, input.size);
        pass_on(front, input, &between_servers);
    } else if (input.bytes[0] != '*' && duct_take_line(front->duct, &command)) {
        take_inline(front, command);
    } else if (input.bytes[0] == '*' && duct_take_message(front->duct, &command)) {
        take_command(front, command);
    } else {
        front->closing = input.bytes[0] != '*' ? input.size > INLINE_LIMIT
                                               : input.size > COMMAND_LIMIT ||
                                                     resp_frame(input.bytes, input.size) < 0;
        return false;
    }
    return true;
}

static void on_input(void *context)
{
    struct front *front = context;
    front->serving = true;
    while (!front->closing && take_next(front)) {
    }
    front->serving = false;
    if (front->closing) {
        front_close(front);
    }
}

void front_open(struct live *live, int fd, struct caller caller, struct route route)
{
    static const struct duct_handler handler = {on_input, on_closed};
    struct front *front = g_new(struct front, 1);
    *front = (struct front){.live = live,
                            .caller = caller,
                            .route = route,
                            .duct = duct_open(&live->loop, fd, &handler, front),
                            .entry = {.data = front}};
    g_queue_push_tail_link(&live->fronts, &front->entry);
}

void fronts_attach(struct live *live)
{
    for (GList *entry = live->fronts.head; entry != NULL; entry = entry->next) {
        struct front *front = entry->data;
        if (front->back != NULL && needs_link(front)) {
            attach(front);
        }
    }
}

void fronts_close(struct live *live, int client)
{
    for (GList *entry = live->fronts.head; entry != NULL;) {
        struct front *front = entry->data;
        entry = entry->next;
        if (client < 0 || front->caller.client == client) {
            front_close(front);
        }
    }
}
