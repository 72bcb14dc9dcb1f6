#include "tests/support/puppets.h"

#include "lib/core/scripts.h"
#include "sim/servers/resp.h"

static const char *const script_names[WL_SCRIPT_COUNT] = {"acquire", "renew", "release", "raise",
                                                          "force"};

struct wire {
    struct wl_link *link; /* NULL once it is closed */
    int port;
    bool subscribed;
    GQueue commands;
};

static void free_wire(void *data)
{
    struct wire *wire = data;
    g_queue_clear_full(&wire->commands, g_free);
    g_free(wire);
}

static void *open_wire(void *context, struct wl_link *link, const struct wl_address *address)
{
    struct theatre *theatre = context;
    struct wire *wire = g_new0(struct wire, 1);
    assert_string_equal(address->host, "h");
    assert_in_range(address->port, 1, PUPPET_COUNT - 1);
    wire->link = link;
    wire->port = address->port;
    g_ptr_array_add(theatre->wires, wire);
    return wire;
}

static void take_command(void *context, void *socket, const char *bytes, size_t size,
                         const struct wl_purpose *purpose)
{
    (void)context;
    (void)purpose;
    struct wire *wire = socket;
    assert_int_equal(resp_frame(bytes, size), size);
    GString *text = g_string_new(NULL);
    struct slice word;
    for (struct slice rest = {bytes, size}; resp_next(&rest, &word);) {
        g_string_append_len(text, " ", text->len > 0);
        g_string_append_len(text, word.bytes, (gssize)word.size);
    }
    /* A hash here is the script's name, filled up with hash signs. */
    if (g_string_replace(text, "EVALSHA ", "", 1) > 0) {
        g_string_replace(text, "#", "", 0);
    }
    wire->subscribed |= strstr(text->str, "SUBSCRIBE") != NULL;
    g_queue_push_tail(&wire->commands, g_string_free(text, FALSE));
}

static void close_wire(void *context, void *socket)
{
    (void)context;
    struct wire *wire = socket;
    assert_non_null(wire->link);
    wire->link = NULL;
    g_queue_clear_full(&wire->commands, g_free);
}

static void note_ready(void *context, struct wl_call *call)
{
    (void)context;
    assert_null(call->context);
    call->context = call;
}

static void note_loss(void *context, const struct wl_notice *notice)
{
    struct theatre *theatre = context;
    theatre->losses++;
    theatre->loss = notice->cause;
}

static char *bulk(const char *text)
{
    return g_strdup_printf("$%zu\r\n%s\r\n", strlen(text), text);
}

/* NULL for a command that is the test's to answer. */
static char *routine_reply(const struct theatre *theatre, const struct puppet *puppet,
                           const char *command)
{
    for (int script = 0; g_str_has_prefix(command, "SCRIPT LOAD ") && script < WL_SCRIPT_COUNT;
         script++) {
        if (g_str_has_suffix(command, wl_scripts[script])) {
            g_autofree char *sha = g_strnfill(WL_SHA_SIZE, '#');
            memcpy(sha, script_names[script], strnlen(script_names[script], WL_SHA_SIZE));
            return bulk(sha);
        }
    }
    if (g_str_equal(command, "TIME")) {
        return g_strdup_printf("*2\r\n$10\r\n%d\r\n$6\r\n%06d\r\n",
                               PUPPET_EPOCH_S + (int)(theatre->now_us / 1000000),
                               (int)(theatre->now_us % 1000000));
    }
    if (g_str_has_prefix(command, "INFO") && puppet->info != NULL) {
        return bulk(puppet->info);
    }
    if (g_str_has_prefix(command, "SENTINEL") || g_str_has_prefix(command, "CLUSTER")) {
        return g_strdup(puppet->guide);
    }
    return g_str_equal(command, "PING") ? g_strdup("+PONG\r\n") : NULL;
}

/* A byte at a time, since the core must take any chunks. */
static void deliver(struct theatre *theatre, const struct wire *wire, const char *bytes)
{
    for (; *bytes != '\0' && wire->link != NULL; bytes++) {
        wl_core_receive(theatre->core, theatre->now_us, wire->link, bytes, 1);
    }
}

static bool play_routine(struct theatre *theatre, struct wire *wire)
{
    const struct puppet *puppet = &theatre->puppets[wire->port];
    if (wire->link != NULL && puppet->down) {
        wl_core_closed(theatre->core, theatre->now_us, wire->link, "Connection refused");
        return true;
    }
    const char *command = g_queue_peek_head(&wire->commands);
    g_autofree char *reply =
        command != NULL && !puppet->silent ? routine_reply(theatre, puppet, command) : NULL;
    if (reply != NULL) {
        g_free(g_queue_pop_head(&wire->commands));
        deliver(theatre, wire, reply);
    }
    return reply != NULL;
}

/* Until nothing more happens in this instant. */
static void settle(struct theatre *theatre)
{
    for (int turns = 0, moved = true; moved; turns++) {
        assert_in_range(turns, 0, 1000);
        moved = wl_core_wake_us(theatre->core) <= theatre->now_us;
        if (moved) {
            wl_core_tick(theatre->core, theatre->now_us);
        }
        for (guint i = 0; i < theatre->wires->len; i++) {
            moved |= play_routine(theatre, theatre->wires->pdata[i]);
        }
    }
}

int theatre_set_up(void **state)
{
    struct theatre *theatre = *state = g_new0(struct theatre, 1);
    theatre->settings = wl_core_defaults();
    theatre->settings.servers = theatre->servers;
    theatre->settings.sentinel_master = "main";
    theatre->wires = g_ptr_array_new_with_free_func(free_wire);
    theatre->calls = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < PUPPET_COUNT; i++) {
        theatre->servers[i].address = (struct wl_address){"h", i + 1};
        theatre->puppets[i].info = INFO_ALONE;
    }
    return 0;
}

int theatre_tear_down(void **state)
{
    struct theatre *theatre = *state;
    wl_core_free(theatre->core);
    int still_open = 0;
    for (guint i = 0; i < theatre->wires->len; i++) {
        still_open += ((struct wire *)theatre->wires->pdata[i])->link != NULL;
    }
    g_ptr_array_unref(theatre->wires);
    g_ptr_array_unref(theatre->calls);
    g_free(theatre);
    return still_open;
}

void theatre_open(struct theatre *theatre, enum wl_topology topology, int count)
{
    static const struct wl_effects effects = {open_wire,  take_command, close_wire,
                                              note_ready, note_loss,    NULL};
    char cause[WL_CAUSE_SIZE];
    theatre->settings.topology = topology;
    theatre->settings.server_count = (size_t)count;
    assert_int_equal(wl_core_new(&theatre->settings, &effects, theatre, &theatre->core, cause),
                     WL_OK);
}

void theatre_pass_ms(struct theatre *theatre, int64_t ms)
{
    int64_t end_us = theatre->now_us + ms * 1000;
    settle(theatre);
    while (theatre->now_us < end_us) {
        theatre->now_us = MIN(wl_core_wake_us(theatre->core), end_us);
        settle(theatre);
    }
}

struct wl_call *theatre_call(struct theatre *theatre, struct wl_call call)
{
    call.name_size = call.name != NULL ? strlen(call.name) : 0;
    struct wl_call *kept = g_memdup2(&call, sizeof call);
    g_ptr_array_add(theatre->calls, kept);
    if (wl_core_begin(theatre->core, theatre->now_us, kept)) {
        note_ready(theatre, kept);
    }
    settle(theatre);
    return kept;
}

struct wl_call *theatre_lock(struct theatre *theatre, uint64_t owner, const char *name,
                             int64_t wait_ms)
{
    return theatre_call(theatre, (struct wl_call){.kind = WL_CALL_ACQUIRE,
                                                  .owner = owner,
                                                  .name = name,
                                                  .wait_us = wait_ms * 1000});
}

struct wl_call *theatre_unlock(struct theatre *theatre, uint64_t owner, const char *name)
{
    return theatre_call(theatre,
                        (struct wl_call){.kind = WL_CALL_RELEASE, .owner = owner, .name = name});
}

void theatre_hold(struct theatre *theatre, int port, uint64_t owner, const char *name)
{
    struct wl_call *call = theatre_lock(theatre, owner, name, 0);
    theatre_answer(theatre, port, "acquire *", ":7\r\n");
    assert_int_equal(theatre_result(theatre, call), WL_OK);
}

int theatre_result(struct theatre *theatre, struct wl_call *call)
{
    if (call->context == NULL) {
        return -1;
    }
    call->context = NULL;
    if (wl_core_claim(theatre->core, theatre->now_us, call)) {
        note_ready(theatre, call);
    }
    settle(theatre);
    return call->finished ? (int)call->code : -1;
}

enum wl_code theatre_inspect(struct theatre *theatre, uint64_t owner, const char *name)
{
    struct wl_hold_state state;
    return wl_core_inspect(theatre->core, theatre->now_us, owner, name, strlen(name), &state);
}

int theatre_pending(struct theatre *theatre, int port)
{
    int count = 0;
    for (guint i = 0; i < theatre->wires->len; i++) {
        const struct wire *wire = theatre->wires->pdata[i];
        count += wire->port == port ? (int)wire->commands.length : 0;
    }
    return count;
}

void theatre_answer_at(struct theatre *theatre, int port, const char *pattern, const char *reply,
                       const char *file, int line)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < theatre->wires->len; i++) {
        struct wire *wire = theatre->wires->pdata[i];
        const char *command = g_queue_peek_head(&wire->commands);
        if (command != NULL && wire->port == port && g_pattern_match_simple(pattern, command)) {
            g_free(g_queue_pop_head(&wire->commands));
            deliver(theatre, wire, reply);
            settle(theatre);
            return;
        }
        if (command != NULL) {
            g_string_append_printf(others, "  %d: %s\n", wire->port, command);
        }
    }
    print_error("server %d has no \"%s\" to answer. Waiting:\n%s", port, pattern, others->str);
    g_string_free(g_steal_pointer(&others), TRUE);
    _fail(file, line);
}

void theatre_push(struct theatre *theatre, int port, const char *bytes)
{
    for (guint i = 0; i < theatre->wires->len; i++) {
        const struct wire *wire = theatre->wires->pdata[i];
        if (wire->port == port && wire->subscribed) {
            deliver(theatre, wire, bytes);
        }
    }
    settle(theatre);
}

void theatre_hang_up(struct theatre *theatre, int port)
{
    for (guint i = 0, count = theatre->wires->len; i < count; i++) {
        const struct wire *wire = theatre->wires->pdata[i];
        if (wire->port == port && wire->link != NULL) {
            wl_core_closed(theatre->core, theatre->now_us, wire->link, "Connection reset");
        }
    }
    settle(theatre);
}
