/* What a test of the library works with: servers, clients of them, and other threads. It is all
 * cleared away even if the test fails. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "lib/watchlock.h"
#include "tests/support/fleet.h"
#include "tests/support/relay.h"

struct rig {
    struct fleet *fleet;
    struct node *redis;  /* in a server_test, the one server */
    struct relay *relay; /* once rig_relay_url() has made it */
    GPtrArray *clients;
    GPtrArray *actors;

    /* What the callbacks of rig_client()'s clients have heard. */
    atomic_int renewals;
    atomic_int losses;
    struct {
        char name[64];
        uint64_t token;
        const char *reason;
    } first_loss; /* may be read once `losses` is above 0 */
};

int rig_setup(void **state);
int rig_setup_with_server(void **state);
int rig_teardown(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)
#define server_test(test) cmocka_unit_test_setup_teardown(test, rig_setup_with_server, rig_teardown)

/* Opens a client, with options such as `.lease_ms = 1000`. Unless they say otherwise it has the
 * fleet's URL and reports to the rig. */
#define rig_client(rig, ...) rig_open(rig, (struct wl_options){__VA_ARGS__})
struct wl_client *rig_open(struct rig *rig, struct wl_options options);
void rig_close(struct rig *rig, struct wl_client *client);
/* Leads to the first server through `rig->relay`. */
const char *rig_relay_url(struct rig *rig);

/* The error of this thread's last call below. */
extern _Thread_local struct wl_error last_error;

enum wl_code try_lock(struct wl_client *client, const char *name, int64_t wait_ms);
enum wl_code unlock(struct wl_client *client, const char *name);
/* Takes a lock that must be free, or become so, and returns the token. */
uint64_t must_lock(struct wl_client *client, const char *name);
bool is_locked(struct wl_client *client, const char *name);

#define assert_code(call, code) assert_code_at(call, code, __FILE__, __LINE__)
#define assert_ok(call) assert_code(call, WL_OK)
void assert_code_at(enum wl_code code, enum wl_code expected, const char *file, int line);

/* Lets the watchdog complete this many more renewals. */
void await_renewals(struct rig *rig, int count);
/* Until this many clients wait for the lock's release on that server. */
void await_waiters(struct node *node, const char *name, int count);

/* Another thread, which waits for one lock and holds it until it is told what to do next. */
struct actor {
    struct wl_client *client;
    const char *name;
    int64_t wait_ms;
    struct wl_canceller canceller;
    pthread_t thread;
    atomic_bool answered; /* wl_lock has returned, with `error` and `hold` */
    struct wl_error error;
    struct wl_hold hold;
    atomic_int order;
    bool joined;
};

struct actor *actor_lock(struct rig *rig, struct wl_client *client, const char *name,
                         int64_t wait_ms);
/* Waits for what wl_lock returns. */
enum wl_code actor_result(struct actor *actor);
/* Both end its thread. */
enum wl_code actor_unlock(struct actor *actor);
void actor_exit(struct actor *actor);

/* Threads, spread over clients, each add one to a counter under the lock `rounds` times. Fails the
 * test if two are ever inside at once, or a token fails to grow. */
void contend(struct rig *rig, const char *name, int clients, int threads, int rounds);
