#include "tests/support/rig.h"

#include <sched.h>

#define PATIENCE_MS 60000

enum order { ORDER_NONE, ORDER_UNLOCK, ORDER_EXIT };

_Thread_local struct wl_error last_error;

static void end_actor(gpointer data)
{
    struct actor *actor = data;
    if (!actor->joined) {
        wl_cancel(actor->client, &actor->canceller);
        actor_exit(actor);
    }
    g_free(actor);
}

int rig_setup(void **state)
{
    struct rig *rig = *state = g_new0(struct rig, 1);
    rig->fleet = fleet_new();
    rig->clients = g_ptr_array_new();
    rig->actors = g_ptr_array_new_with_free_func(end_actor);
    return 0;
}

int rig_setup_with_server(void **state)
{
    rig_setup(state);
    struct rig *rig = *state;
    rig->redis = fleet_single(rig->fleet);
    return 0;
}

int rig_teardown(void **state)
{
    struct rig *rig = *state;
    g_ptr_array_set_size(rig->actors, 0);
    while (rig->clients->len > 0) {
        rig_close(rig, rig->clients->pdata[0]);
    }
    g_ptr_array_unref(rig->clients);
    g_ptr_array_unref(rig->actors);
    g_clear_pointer(&rig->relay, relay_free);
    fleet_free(rig->fleet);
    g_free(rig);
    return 0;
}

static void on_lost(void *context, const struct wl_hold *hold, const char *reason)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct rig *rig = context;
    pthread_mutex_lock(&mutex);
    if (rig->losses == 0) {
        g_strlcpy(rig->first_loss.name, hold->name, sizeof rig->first_loss.name);
        rig->first_loss.token = hold->token;
        rig->first_loss.reason = reason;
    }
    rig->losses++;
    pthread_mutex_unlock(&mutex);
}

static void on_renewed(void *context, const struct wl_hold *hold, int64_t round_trip_us)
{
    (void)hold, (void)round_trip_us;
    struct rig *rig = context;
    rig->renewals++;
}

struct wl_client *rig_open(struct rig *rig, struct wl_options options)
{
    options.url = options.url != NULL ? options.url : rig->fleet->url;
    if (options.context == NULL) {
        options.context = rig;
        options.on_lost = on_lost;
        options.on_renewed = on_renewed;
    }
    /* On a busy machine a short timeout could fail the open, whereas a wait goes on trying. */
    options.connect_later |=
        options.timeout_ms != 0 || (options.lease_ms > 0 && options.lease_ms < 5000);
    struct wl_client *client = NULL;
    assert_ok(wl_open(&options, &client, &last_error));
    g_ptr_array_add(rig->clients, client);
    return client;
}

void rig_close(struct rig *rig, struct wl_client *client)
{
    g_ptr_array_remove(rig->clients, client);
    wl_close(client);
    for (guint i = 0; i < rig->actors->len; i++) {
        struct actor *actor = rig->actors->pdata[i];
        if (actor->client == client && !actor->joined) {
            actor_exit(actor);
        }
    }
}

const char *rig_relay_url(struct rig *rig)
{
    if (rig->relay == NULL) {
        rig->relay = relay_new(rig->fleet->nodes[0].port);
    }
    return fleet_text(rig->fleet, "redis://127.0.0.1:%d", relay_port(rig->relay));
}

enum wl_code try_lock(struct wl_client *client, const char *name, int64_t wait_ms)
{
    return wl_lock(client, name, &(struct wl_lock_options){.wait_ms = wait_ms}, NULL, &last_error);
}

enum wl_code unlock(struct wl_client *client, const char *name)
{
    return wl_unlock(client, name, &last_error);
}

uint64_t must_lock(struct wl_client *client, const char *name)
{
    struct wl_hold hold;
    struct wl_lock_options options = {.wait_ms = PATIENCE_MS};
    assert_ok(wl_lock(client, name, &options, &hold, &last_error));
    return hold.token;
}

bool is_locked(struct wl_client *client, const char *name)
{
    struct wl_lock_state state;
    assert_ok(wl_inspect(client, name, &state, &last_error));
    return state.locked;
}

void assert_code_at(enum wl_code code, enum wl_code expected, const char *file, int line)
{
    if (code != expected) {
        print_error("the code is %d, not %d; the last message: %s\n", code, expected,
                    last_error.message);
        _fail(file, line);
    }
}

void await_renewals(struct rig *rig, int count)
{
    int goal = rig->renewals + count;
    await(rig->renewals >= goal);
}

static int subscribers(struct node *node, const char *command, const char *name)
{
    const char *tagged = strchr(name, '{') != NULL ? name : fleet_text(node->fleet, "{%s}", name);
    const char *reply = ask(node, "PUBSUB %s redisson_lock__channel:%s", command, tagged);
    return (int)g_ascii_strtoll(strrchr(reply, ' ') + 1, NULL, 10);
}

void await_waiters(struct node *node, const char *name, int count)
{
    await(subscribers(node, "NUMSUB", name) + subscribers(node, "SHARDNUMSUB", name) == count);
}

static void *act(void *argument)
{
    struct actor *actor = argument;
    struct wl_lock_options options = {.wait_ms = actor->wait_ms, .canceller = &actor->canceller};
    wl_lock(actor->client, actor->name, &options, &actor->hold, &actor->error);
    actor->answered = true;
    /* ThreadSanitizer stops seeing the mutexes of a thread that is cancelled in its sleep. */
    pthread_testcancel();
    while (actor->order == ORDER_NONE) {
        g_usleep(1000);
    }
    if (actor->order == ORDER_UNLOCK) {
        wl_unlock(actor->client, actor->name, &actor->error);
    }
    return NULL;
}

struct actor *actor_lock(struct rig *rig, struct wl_client *client, const char *name,
                         int64_t wait_ms)
{
    struct actor *actor = g_new(struct actor, 1);
    *actor = (struct actor){.client = client, .name = name, .wait_ms = wait_ms};
    assert_int_equal(pthread_create(&actor->thread, NULL, act, actor), 0);
    g_ptr_array_add(rig->actors, actor);
    return actor;
}

enum wl_code actor_result(struct actor *actor)
{
    await(actor->answered);
    last_error = actor->error;
    return actor->error.code;
}

static void give_order(struct actor *actor, enum order order)
{
    actor->order = order;
    pthread_join(actor->thread, NULL);
    actor->joined = true;
}

enum wl_code actor_unlock(struct actor *actor)
{
    await(actor->answered);
    give_order(actor, ORDER_UNLOCK);
    return actor_result(actor);
}

void actor_exit(struct actor *actor)
{
    give_order(actor, ORDER_EXIT);
}

struct contest {
    const char *name;
    int rounds;
    atomic_int counter;
    atomic_uint_least64_t last_token;
    atomic_int stale_tokens;
};

struct contender {
    struct contest *contest;
    struct wl_client *client;
    pthread_t thread;
    struct wl_error error;
};

static void *take_turns(void *argument)
{
    struct contender *self = argument;
    struct contest *contest = self->contest;
    struct wl_lock_options options = {.wait_ms = PATIENCE_MS};
    for (int i = 0; i < contest->rounds && self->error.code == WL_OK; i++) {
        struct wl_hold hold;
        if (wl_lock(self->client, contest->name, &options, &hold, &self->error) == WL_OK) {
            int value = contest->counter;
            contest->stale_tokens +=
                atomic_exchange(&contest->last_token, hold.token) >= hold.token;
            sched_yield();
            contest->counter = value + 1;
            wl_unlock(self->client, contest->name, &self->error);
        }
    }
    return NULL;
}

void contend(struct rig *rig, const char *name, int clients, int threads, int rounds)
{
    struct contest contest = {.name = name, .rounds = rounds};
    struct contender *all = g_newa0(struct contender, threads);
    for (int i = 0; i < threads; i++) {
        all[i].contest = &contest;
        all[i].client = i < clients ? rig_client(rig, 0) : all[i % clients].client;
    }
    for (int i = 0; i < threads; i++) {
        assert_int_equal(pthread_create(&all[i].thread, NULL, take_turns, &all[i]), 0);
    }
    for (int i = 0; i < threads; i++) {
        pthread_join(all[i].thread, NULL);
    }
    for (int i = 0; i < threads; i++) {
        assert_string_equal(all[i].error.message, "");
    }
    assert_int_equal(contest.counter, threads * rounds);
    assert_int_equal(contest.stale_tokens, 0);
}
