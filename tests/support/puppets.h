/* Drives watchlock's core without sockets. The test plays each server, which is known by its port:
 * it says which command it expects next, and gives the reply. Only greetings and discovery are
 * answered for it, from the texts in `struct puppet`. Time moves only when the test says so. */
#pragma once

#include <glib.h>

#include "lib/core/core.h"
#include "tests/support/testing.h"

#define PUPPET_COUNT 10
/* Every server's clock at the start. */
#define PUPPET_EPOCH_S 1900000000

#define INFO_ALONE "run_id:one\r\nuptime_in_seconds:1000\r\nrole:master\r\n"
#define INFO_REPLICATED INFO_ALONE "slave0:ip=h,port=9,state=online,offset=1\r\n"

struct puppet {
    const char *info;  /* the text of INFO; NULL leaves it to the test */
    const char *guide; /* the RESP reply to SENTINEL or CLUSTER */
    bool silent;       /* it answers nothing by itself */
    bool down;         /* it refuses connections */
};

struct theatre {
    struct wl_core_settings settings;
    struct wl_server_settings servers[PUPPET_COUNT];
    struct puppet puppets[PUPPET_COUNT];
    struct wl_core *core;
    int64_t now_us;
    GPtrArray *wires;
    GPtrArray *calls;
    int losses;
    const char *loss; /* the latest one's cause */
};

#define theatre_test(test) cmocka_unit_test_setup_teardown(test, theatre_set_up, theatre_tear_down)
int theatre_set_up(void **state);
int theatre_tear_down(void **state);

/* Makes the core from `settings`, with the servers at ports 1 to `count` of the host "h". */
void theatre_open(struct theatre *theatre, enum wl_topology topology, int count);
void theatre_pass_ms(struct theatre *theatre, int64_t ms);

/* Begins a call, which lasts as long as the theatre. */
struct wl_call *theatre_call(struct theatre *theatre, struct wl_call call);
struct wl_call *theatre_lock(struct theatre *theatre, uint64_t owner, const char *name,
                             int64_t wait_ms);
struct wl_call *theatre_unlock(struct theatre *theatre, uint64_t owner, const char *name);
/* Takes a lock that the server at `port` grants, with no replica to wait for. */
void theatre_hold(struct theatre *theatre, int port, uint64_t owner, const char *name);
/* Wakes the call's thread. Returns its code, or -1 if it isn't over. */
int theatre_result(struct theatre *theatre, struct wl_call *call);
enum wl_code theatre_inspect(struct theatre *theatre, uint64_t owner, const char *name);

/* The commands that the server has yet to answer. Each has spaces between its words, with a
 * script's name in place of `EVALSHA` and its hash: "renew 1 orders 30000 FIELD". */
int theatre_pending(struct theatre *theatre, int port);
/* Answers a command that matches the glob and is the oldest on its connection; or fails. */
#define theatre_answer(theatre, port, pattern, reply)                                              \
    theatre_answer_at(theatre, port, pattern, reply, __FILE__, __LINE__)
void theatre_answer_at(struct theatre *theatre, int port, const char *pattern, const char *reply,
                       const char *file, int line);
/* Sends bytes on the server's subscribed connection. */
void theatre_push(struct theatre *theatre, int port, const char *bytes);
/* Closes the server's connections. */
void theatre_hang_up(struct theatre *theatre, int port);
