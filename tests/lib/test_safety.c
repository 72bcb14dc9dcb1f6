/* What the library promises with no option set, when connections, threads and processes fail.
 * Leases are long, so that a lock which frees up was freed by the client and didn't expire. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/locks/freezer.h"
#include "sim/servers/server.h"
#include "tests/support/rig.h"

#define LONG_MS 600000

static bool exists(struct rig *rig, const char *name)
{
    return ask_number(rig->redis, "EXISTS %s", name) == 1;
}

/* One cycle first, so that what the test holds back is the lock's command and no handshake. */
static struct wl_client *client_behind_relay(struct rig *rig)
{
    struct wl_client *client =
        rig_client(rig, .url = rig_relay_url(rig), .lease_ms = LONG_MS, .timeout_ms = 700);
    must_lock(client, "warm");
    assert_ok(unlock(client, "warm"));
    return client;
}

static void an_unlock_that_was_cut_off_is_finished_after_reconnecting(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = client_behind_relay(rig);
    must_lock(client, "orders");
    relay_hold(rig->relay, HOLD_REQUESTS);
    assert_code(unlock(client, "orders"), WL_UNAVAILABLE);
    assert_int_equal(wl_hold_count(client, "orders"), 0);
    assert_true(exists(rig, "orders"));

    relay_cut(rig->relay);
    relay_hold(rig->relay, HOLD_NOTHING);
    await(!exists(rig, "orders"));
}

static void a_grant_whose_reply_never_came_is_given_back(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = client_behind_relay(rig);
    relay_hold(rig->relay, HOLD_REPLIES);
    struct actor *worker = actor_lock(rig, client, "orders", 0);
    await(exists(rig, "orders") || worker->answered);
    assert_code(actor_result(worker), WL_UNAVAILABLE);

    relay_cut(rig->relay);
    relay_hold(rig->relay, HOLD_NOTHING);
    await(!exists(rig, "orders"));
}

static void an_acquire_that_arrives_after_its_clean_up_takes_nothing(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = client_behind_relay(rig);
    relay_hold(rig->relay, HOLD_REQUESTS);
    relay_admit(rig->relay);
    if (try_lock(client, "orders", 0) == WL_OK) {
        assert_ok(unlock(client, "orders"));
    }
    await(!is_locked(client, "orders"));
    assert_int_equal(relay_held_requests(rig->relay), 1);

    int connections = relay_connections(rig->relay);
    relay_hold(rig->relay, HOLD_NOTHING);
    await(relay_connections(rig->relay) < connections);
    await(!exists(rig, "orders"));
}

static void a_late_unlock_spares_the_same_threads_next_hold(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = client_behind_relay(rig);
    must_lock(client, "orders");
    relay_hold(rig->relay, HOLD_REQUESTS);
    relay_admit(rig->relay);
    unlock(client, "orders");
    must_lock(client, "orders");
    assert_int_equal(relay_held_requests(rig->relay), 1);

    int connections = relay_connections(rig->relay);
    relay_hold(rig->relay, HOLD_NOTHING);
    await(relay_connections(rig->relay) < connections);
    assert_ok(wl_extend(client, "orders", NULL, &last_error));
}

static void a_holder_that_is_cut_off_stops_believing_before_the_key_expires(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .url = rig_relay_url(rig), .lease_ms = 1000);
    uint64_t token = must_lock(client, "orders");
    relay_hold(rig->relay, HOLD_BOTH);

    assert_true(must_lock(rig_client(rig, 0), "orders") > token);
    assert_false(wl_is_held(client, "orders", NULL));
    await(rig->losses == 1);
    assert_int_equal(rig->first_loss.token, token);
    relay_hold(rig->relay, HOLD_NOTHING);
}

static void one_broken_key_holds_up_no_other(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 20);
    const char *names[] = {"first", "broken", "last"};
    for (int i = 0; i < 3; i++) {
        must_lock(client, names[i]);
    }
    ask(rig->redis, "SET broken text");
    ask(rig->redis, "PEXPIRE first 100000");
    ask(rig->redis, "PEXPIRE last 100000");

    await(rig->losses == 1);
    assert_string_equal(rig->first_loss.name, "broken");
    await(ask_number(rig->redis, "PTTL first") > 100000);
    await(ask_number(rig->redis, "PTTL last") > 100000);
    assert_string_equal(ask(rig->redis, "GET broken"), "text");
}

static void it_reconnects_and_reloads_its_scripts(void **state)
{
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 20);
    must_lock(holder, "orders");
    struct actor *waiter = actor_lock(rig, rig_client(rig, 0), "orders", WL_FOREVER);
    await_waiters(rig->redis, "orders", 1);

    ask(rig->redis, "CLIENT KILL TYPE normal");
    ask(rig->redis, "CLIENT KILL TYPE pubsub");
    await_renewals(rig, 3);
    ask(rig->redis, "SCRIPT FLUSH");
    await_renewals(rig, 3);

    assert_ok(unlock(holder, "orders"));
    assert_ok(actor_unlock(waiter));
    assert_int_equal(rig->losses, 0);
}

static void a_thread_that_exits_gives_up_its_lock(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = LONG_MS);
    must_lock(client, "mine");
    struct actor *holder = actor_lock(rig, client, "orders", 0);
    assert_ok(actor_result(holder));

    actor_exit(holder);
    await(!exists(rig, "orders"));
    assert_ok(unlock(client, "mine"));
}

static void closing_releases_every_lock_and_ends_every_wait(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = LONG_MS);
    must_lock(client, "mine");
    must_lock(client, "mine");
    assert_ok(actor_result(actor_lock(rig, client, "theirs", 0)));
    must_lock(rig_client(rig, 0), "busy");
    struct actor *waiter = actor_lock(rig, client, "busy", WL_FOREVER);
    await_waiters(rig->redis, "busy", 1);

    rig_close(rig, client);
    assert_code(actor_result(waiter), WL_CLOSED);
    assert_false(exists(rig, "mine"));
    assert_false(exists(rig, "theirs"));
    assert_true(exists(rig, "busy"));
}

static void closing_does_not_wait_for_ever_for_a_silent_server(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = client_behind_relay(rig);
    must_lock(client, "orders");
    relay_hold(rig->relay, HOLD_BOTH);
    rig_close(rig, client);
    assert_true(exists(rig, "orders"));
}

/* Starts no thread, which sanitizers forbid in the child of a threaded process. */
static int misuse_inherited_client(struct wl_client *client)
{
    bool refused = !wl_is_held(client, "orders", NULL) && unlock(client, "orders") == WL_CLOSED &&
                   try_lock(client, "other", 0) == WL_CLOSED &&
                   strstr(last_error.message, "fork") != NULL;
    wl_close(client);
    return refused ? 0 : 1;
}

static void a_forked_child_cannot_release_its_parents_lock(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 20);
    must_lock(client, "orders");
    pid_t child = fork();
    if (child == 0) {
        _exit(misuse_inherited_client(client));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);

    await_renewals(rig, 3);
    assert_ok(unlock(client, "orders"));
}

static void lock_fork_and_die(const char *url, int lifeline_fd)
{
    struct wl_client *client = NULL;
    if (wl_open(&(struct wl_options){.url = url, .lease_ms = 500}, &client, NULL) != WL_OK ||
        wl_lock(client, "orders", NULL, NULL, NULL) != WL_OK) {
        _exit(1);
    }
    if (fork() == 0) {
        _exit((int)read(lifeline_fd, &(char){0}, 1));
    }
    _exit(0);
}

/* Also AutoExpire, of Redisson's tests. */
static void a_forked_child_keeps_nothing_of_a_dead_parent_alive(void **state)
{
    struct rig *rig = *state;
    int lifeline[2];
    assert_int_equal(pipe(lifeline), 0);
    pid_t parent = fork();
    if (parent == 0) {
        close(lifeline[1]);
        lock_fork_and_die(rig->fleet->url, lifeline[0]);
    }
    int status = -1;
    waitpid(parent, &status, 0);
    assert_int_equal(status, 0);

    await(!exists(rig, "orders"));
    await(node_statistic(rig->redis, "connected_clients:") == 1);
    close(lifeline[0]);
    close(lifeline[1]);
}

static void tokens_keep_growing_after_redis_has_lost_its_data(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, 0);
    uint64_t first = must_lock(client, "orders");
    assert_ok(unlock(client, "orders"));

    ask(rig->redis, "FLUSHALL");
    uint64_t second = must_lock(client, "orders");
    assert_ok(unlock(client, "orders"));
    assert_true(second > first);

    node_restart(rig->redis);
    assert_true(must_lock(rig_client(rig, 0), "orders") > second);
}

static void distinct_names_leave_only_the_token_counter(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, 0);
    for (int i = 0; i < 1000; i++) {
        const char *name = fleet_text(rig->fleet, "order-%d", i);
        must_lock(client, name);
        assert_ok(unlock(client, name));
    }
    await(ask_number(rig->redis, "DBSIZE") == 1);
}

static void stay_in_callback(void *context, const struct wl_hold *hold, int64_t round_trip_us)
{
    (void)hold, (void)round_trip_us;
    pthread_barrier_t **barrier = context;
    if (*barrier != NULL) {
        pthread_barrier_wait(*barrier);
        pthread_barrier_wait(g_steal_pointer(barrier));
    }
}

/* The client's thread is kept from noticing the death, so that a caller writes first. A Unix socket
 * raises the signal on that first write, and its default action would end this program. */
static void writing_to_a_dead_server_raises_no_sigpipe(void **state)
{
    struct rig *rig = *state;
    signal(SIGPIPE, SIG_DFL);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_barrier_t *once = &barrier;
    const char *url =
        fleet_text(rig->fleet, "unix://%s/redis.sock", server_folder(rig->redis->server));
    struct wl_client *client = rig_client(rig, .url = url, .renew_every_ms = 20, .timeout_ms = 500,
                                          .on_renewed = stay_in_callback, .context = &once);
    must_lock(client, "orders");
    pthread_barrier_wait(&barrier);

    node_kill(rig->redis);
    struct actor *writer = actor_lock(rig, client, "other", 0);
    g_usleep(100 * MILLISECOND);
    pthread_barrier_wait(&barrier);
    assert_code(actor_result(writer), WL_UNAVAILABLE);
    rig_close(rig, client);
}

static atomic_bool stuck;

static void *wait_exposed(void *client)
{
    freezer_expose(&stuck);
    wl_lock(client, "busy", NULL, NULL, NULL);
    return NULL;
}

/* A waiting thread reads the sockets for the whole client. The timeout is too long to be of help.
 */
static void a_waiter_stuck_in_a_signal_handler_stops_no_renewal(void **state)
{
    struct rig *rig = *state;
    struct wl_client *holder = rig_client(rig, 0);
    struct wl_client *client =
        rig_client(rig, .lease_ms = LONG_MS, .timeout_ms = LONG_MS, .renew_every_ms = 20);
    must_lock(holder, "busy");
    must_lock(client, "orders");
    pthread_t waiter;
    pthread_create(&waiter, NULL, wait_exposed, client);
    await_waiters(rig->redis, "busy", 1);

    freeze_worker(client, waiter, &stuck);
    await_renewals(rig, 5);
    stuck = false;
    assert_ok(unlock(holder, "busy"));
    pthread_join(waiter, NULL);
}

struct reaction {
    struct wl_client *_Atomic client;
    struct wl_error error;
    atomic_bool done;
};

static void lock_and_close(void *context, const struct wl_hold *hold, const char *reason)
{
    (void)reason;
    struct reaction *reaction = context;
    wl_lock(reaction->client, hold->name, NULL, NULL, &reaction->error);
    wl_close(reaction->client);
    reaction->done = true;
}

static void a_callback_may_close_its_client_but_not_wait_for_redis(void **state)
{
    struct rig *rig = *state;
    struct reaction reaction = {.done = false};
    reaction.client = rig_client(rig, .lease_ms = LONG_MS, .renew_every_ms = 20,
                                 .on_lost = lock_and_close, .context = &reaction);
    g_ptr_array_remove(rig->clients, reaction.client);
    must_lock(reaction.client, "orders");
    must_lock(reaction.client, "other");

    ask(rig->redis, "DEL orders");
    await(reaction.done);
    assert_int_equal(reaction.error.code, WL_INVALID);
    await(!exists(rig, "other") && node_statistic(rig->redis, "connected_clients:") == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* First, while this process has had no other thread: its child starts one. */
        server_test(a_forked_child_keeps_nothing_of_a_dead_parent_alive),
        server_test(a_forked_child_cannot_release_its_parents_lock),
        server_test(an_unlock_that_was_cut_off_is_finished_after_reconnecting),
        server_test(a_grant_whose_reply_never_came_is_given_back),
        server_test(an_acquire_that_arrives_after_its_clean_up_takes_nothing),
        server_test(a_late_unlock_spares_the_same_threads_next_hold),
        server_test(a_holder_that_is_cut_off_stops_believing_before_the_key_expires),
        server_test(one_broken_key_holds_up_no_other),
        server_test(it_reconnects_and_reloads_its_scripts),
        server_test(a_thread_that_exits_gives_up_its_lock),
        server_test(closing_releases_every_lock_and_ends_every_wait),
        server_test(closing_does_not_wait_for_ever_for_a_silent_server),
        server_test(tokens_keep_growing_after_redis_has_lost_its_data),
        server_test(distinct_names_leave_only_the_token_counter),
        server_test(writing_to_a_dead_server_raises_no_sigpipe),
        server_test(a_waiter_stuck_in_a_signal_handler_stops_no_renewal),
        server_test(a_callback_may_close_its_client_but_not_wait_for_redis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
