#include "sim/live/console.h"

struct question {
    console_handler *handler;
    void *context;
    int64_t sent_us;
};

struct console {
    struct live *live;
    struct duct *duct;
    bool ended;
    GQueue questions;
    GString *command;
    int64_t excused_us;
    console_handler *pushed;
    void *context;
};

void console_ignore(void *context, struct slice message)
{
    (void)context;
    (void)message;
}

static void answer_first(struct console *console, struct slice reply)
{
    g_autofree struct question *question = g_queue_pop_head(&console->questions);
    if (question->handler != NULL) {
        question->handler(question->context, reply);
    } else if (slice_starts_with(reply, "-")) {
        live_fail(console->live, error_new(ERROR_RUN, "Redis refused a command of locksim's: %.*s",
                                           (int)reply.size - 3, reply.bytes + 1));
    }
}

static void on_input(void *context)
{
    struct console *console = context;
    for (struct slice message; duct_take_message(console->duct, &message);) {
        const struct question *question = g_queue_peek_head(&console->questions);
        if (message.bytes[0] == '>' || question == NULL) {
            console->pushed(console->context, message);
            continue;
        }
        live_note_stall(console->live,
                        g_get_monotonic_time() - MAX(question->sent_us, console->excused_us));
        answer_first(console, message);
    }
}

static void on_ended(void *context)
{
    struct console *console = context;
    console->ended = true;
    live_fail(console->live, error_new(ERROR_RUN, "a Redis server stopped, and no fault did it"));
}

struct console *console_open(struct live *live, const struct server *server,
                             console_handler *pushed, void *context, GError **error)
{
    static const struct duct_handler handler = {on_input, on_ended};
    int fd = server_connect(server, error);
    if (fd < 0) {
        return NULL;
    }
    struct console *console = g_new(struct console, 1);
    *console = (struct console){.live = live,
                                .duct = duct_open(&live->loop, fd, &handler, console),
                                .command = g_string_new(NULL),
                                .pushed = pushed,
                                .context = context};
    console_send(console, WORDS("HELLO", "3", "AUTH", ADMIN_USER, live->admin_password), NULL,
                 NULL);
    return console;
}

void console_close(struct console *console)
{
    if (console == NULL) {
        return;
    }
    while (console->questions.length > 0) {
        answer_first(console, slice_of(""));
    }
    duct_close(console->duct);
    g_string_free(console->command, TRUE);
    g_free(console);
}

void console_tell(struct console *console, const char *const *words)
{
    g_string_truncate(console->command, 0);
    resp_append_words(console->command, words);
    duct_write(console->duct, console->command->str, console->command->len);
}

void console_send(struct console *console, const char *const *words, console_handler *handler,
                  void *context)
{
    struct question question = {handler, context, g_get_monotonic_time()};
    g_queue_push_tail(&console->questions, g_memdup2(&question, sizeof question));
    console_tell(console, words);
}

bool console_drain(struct console *console)
{
    bool waited = false;
    while (console->questions.length > 0 && !console->ended && console->live->error == NULL) {
        waited = true;
        if (!duct_pump(console->duct, SERVER_PATIENCE_MS)) {
            live_fail(console->live, error_new(ERROR_RUN, "a Redis server has stopped answering"));
        }
    }
    return waited;
}

static void keep_reply(void *context, struct slice reply)
{
    g_string_append_len(context, reply.bytes, (gssize)reply.size);
}

GString *console_ask(struct console *console, const char *const *words)
{
    GString *reply = g_string_new(NULL);
    console_send(console, words, keep_reply, reply);
    const struct question *asked = g_queue_peek_tail(&console->questions);
    console_drain(console);
    /* After a failure the question is still open, and must not outlive the caller's reply. */
    GList *open = g_queue_find(&console->questions, asked);
    if (open != NULL && reply->len == 0) {
        ((struct question *)open->data)->handler = NULL;
    }
    return reply;
}

void console_excuse(struct console *console)
{
    console->excused_us = g_get_monotonic_time();
}
