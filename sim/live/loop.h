/* A libuv loop that sleeps to the microsecond, and buffered descriptors on it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <uv.h>

#include "sim/servers/resp.h"

struct loop {
    uv_loop_t uv;
    uv_poll_t ticks;
    int timer_fd;
    int64_t armed_us;
    /* Optional: called before each duct's handler, to bring a clock up to date. */
    void (*woke)(void *context);
    void *context;
};

void loop_init(struct loop *loop);
/* Every duct must have been closed. */
void loop_clear(struct loop *loop);
/* Serves the ducts that are ready, first waiting for one until this time on CLOCK_MONOTONIC. */
void loop_wait(struct loop *loop, int64_t until_us);

struct duct;

struct duct_handler {
    /* There is more in duct_input(). */
    void (*input)(void *context);
    /* The far end is gone, and all that it sent has been offered. The duct stays to be closed. */
    void (*ended)(void *context);
};

/* Takes the descriptor. A handler may close its own duct, or any other. */
struct duct *duct_open(struct loop *loop, int fd, const struct duct_handler *handler,
                       void *context);
/* Takes NULL. */
void duct_close(struct duct *duct);
/* Never blocks or fails: a far end that is gone shows when reading. */
void duct_write(struct duct *duct, const char *bytes, size_t size);

/* What has come and not been consumed. It stays in place until the handler returns. */
struct slice duct_input(const struct duct *duct);
void duct_consume(struct duct *duct, size_t size);
/* Consumes the next whole RESP message, or line without its newline, if one has come. */
bool duct_take_message(struct duct *duct, struct slice *message);
bool duct_take_line(struct duct *duct, struct slice *line);

/* Serves this duct alone, outside the loop. Returns false if nothing happened in time. */
bool duct_pump(struct duct *duct, int timeout_ms);
