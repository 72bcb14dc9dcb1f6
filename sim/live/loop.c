/* Ducts poll and read for themselves, where a uv_stream_t would do, so that one can be served
 * while the rest of the loop stands still. */
#include "sim/live/loop.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "sim/base/units.h"

struct duct {
    uv_poll_t poll;
    struct loop *loop;
    int fd;
    bool ended;
    GString *input;
    size_t consumed;
    GString *output;
    const struct duct_handler *handler; /* NULL once closed */
    void *context;
};

static void on_tick(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct loop *loop = poll->data;
    uint64_t count = 0;
    if (read(loop->timer_fd, &count, sizeof count) > 0) {
        loop->armed_us = FOREVER;
    }
}

void loop_init(struct loop *loop)
{
    *loop = (struct loop){.armed_us = FOREVER};
    loop->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    uv_loop_init(&loop->uv);
    uv_poll_init(&loop->uv, &loop->ticks, loop->timer_fd);
    loop->ticks.data = loop;
    uv_poll_start(&loop->ticks, UV_READABLE, on_tick);
}

void loop_clear(struct loop *loop)
{
    uv_close((uv_handle_t *)&loop->ticks, NULL);
    uv_run(&loop->uv, UV_RUN_NOWAIT);
    uv_loop_close(&loop->uv);
    close(loop->timer_fd);
}

void loop_wait(struct loop *loop, int64_t until_us)
{
    if (until_us <= g_get_monotonic_time()) {
        uv_run(&loop->uv, UV_RUN_NOWAIT);
        return;
    }
    /* A timer that is set too early only costs a turn, which is less than setting it each time. */
    if (until_us < loop->armed_us) {
        struct itimerspec setting = {.it_value = {until_us / SECOND, until_us % SECOND * 1000}};
        timerfd_settime(loop->timer_fd, TFD_TIMER_ABSTIME, &setting, NULL);
        loop->armed_us = until_us;
    }
    uv_run(&loop->uv, UV_RUN_ONCE);
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(struct duct *duct)
{
    uv_poll_start(&duct->poll, UV_READABLE | (duct->output->len > 0 ? UV_WRITABLE : 0), on_poll);
}

/* Returns how much is done with. Bytes for a far end that is gone count as written. */
static size_t write_some(const struct duct *duct, const char *bytes, size_t size)
{
    ssize_t written = write(duct->fd, bytes, size);
    return written >= 0 ? (size_t)written : errno == EAGAIN ? 0 : size;
}

static void flush(struct duct *duct)
{
    g_string_erase(duct->output, 0, (gssize)write_some(duct, duct->output->str, duct->output->len));
    if (duct->output->len == 0) {
        watch(duct);
    }
}

/* Returns whether there may be more to read. */
static bool receive(struct duct *duct)
{
    char bytes[1 << 16];
    ssize_t size = read(duct->fd, bytes, sizeof bytes);
    if (size < 0 && errno == EAGAIN) {
        return false;
    }
    if (duct->loop->woke != NULL) {
        duct->loop->woke(duct->loop->context);
    }
    if (size <= 0) {
        duct->ended = true;
        uv_poll_stop(&duct->poll);
        duct->handler->ended(duct->context);
        return false;
    }
    g_string_erase(duct->input, 0, (gssize)duct->consumed);
    duct->consumed = 0;
    g_string_append_len(duct->input, bytes, size);
    duct->handler->input(duct->context);
    return duct->handler != NULL;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct duct *duct = poll->data;
    if ((events & UV_WRITABLE) != 0) {
        flush(duct);
    }
    /* After an error libuv stops polling, but what came before it can still be read. */
    bool more = status < 0 || (events & UV_READABLE) != 0;
    while (more) {
        more = receive(duct) && status < 0;
    }
}

struct duct *duct_open(struct loop *loop, int fd, const struct duct_handler *handler, void *context)
{
    struct duct *duct = g_new0(struct duct, 1);
    duct->loop = loop;
    duct->fd = fd;
    duct->input = g_string_new(NULL);
    duct->output = g_string_new(NULL);
    duct->handler = handler;
    duct->context = context;
    uv_poll_init(&loop->uv, &duct->poll, fd);
    duct->poll.data = duct;
    watch(duct);
    return duct;
}

static void on_closed(uv_handle_t *handle)
{
    struct duct *duct = handle->data;
    g_string_free(duct->input, TRUE);
    g_string_free(duct->output, TRUE);
    g_free(duct);
}

void duct_close(struct duct *duct)
{
    if (duct != NULL) {
        duct->handler = NULL;
        uv_close((uv_handle_t *)&duct->poll, on_closed);
        close(duct->fd);
    }
}

void duct_write(struct duct *duct, const char *bytes, size_t size)
{
    if (duct->ended) {
        return;
    }
    bool idle = duct->output->len == 0;
    size_t written = idle ? write_some(duct, bytes, size) : 0;
    if (written < size) {
        g_string_append_len(duct->output, bytes + written, (gssize)(size - written));
        watch(duct);
    }
}

struct slice duct_input(const struct duct *duct)
{
    return (struct slice){duct->input->str + duct->consumed, duct->input->len - duct->consumed};
}

void duct_consume(struct duct *duct, size_t size)
{
    duct->consumed += size;
}

bool duct_take_message(struct duct *duct, struct slice *message)
{
    struct slice input = duct_input(duct);
    ssize_t size = resp_frame(input.bytes, input.size);
    if (size > 0) {
        *message = (struct slice){input.bytes, (size_t)size};
        duct_consume(duct, message->size);
    }
    return size > 0;
}

bool duct_take_line(struct duct *duct, struct slice *line)
{
    struct slice input = duct_input(duct);
    const char *newline = memchr(input.bytes, '\n', input.size);
    if (newline != NULL) {
        *line = (struct slice){input.bytes, (size_t)(newline - input.bytes)};
        duct_consume(duct, line->size + 1);
    }
    return newline != NULL;
}

bool duct_pump(struct duct *duct, int timeout_ms)
{
    struct pollfd wanted = {duct->fd, POLLIN | (duct->output->len > 0 ? POLLOUT : 0), 0};
    if (duct->ended || TEMP_FAILURE_RETRY(poll(&wanted, 1, timeout_ms)) <= 0) {
        return false;
    }
    on_poll(&duct->poll, 0, UV_READABLE | ((wanted.revents & POLLOUT) != 0 ? UV_WRITABLE : 0));
    return true;
}
