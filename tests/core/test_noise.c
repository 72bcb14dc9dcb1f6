/* Servers that say anything at any time, among random calls. The core must stay sound (the
 * sanitizers judge that), and every call must end by its deadline. */
#include "lib/core/link.h"
#include "sim/base/rng.h"
#include "tests/support/puppets.h"

#define THREADS 4
#define CHANNEL "$26\r\nredisson_lock__channel:{a}\r\n"

static const char *const replies[] = {
    ":1\r\n",
    ":1\r\n",
    ":1\r\n",
    ":0\r\n",
    ":77\r\n",
    ":-1\r\n",
    ":-500\r\n",
    "*0\r\n",
    "*0\r\n",
    "*1\r\n:1\r\n",
    "*2\r\n:0\r\n:999\r\n",
    ":9223372036854775807\r\n",
    ":-9223372036854775807\r\n",
    "$-1\r\n",
    "+OK\r\n",
    "nonsense\r\n",
    "*2\r\n$1\r\n1\r\n$3\r\nnan\r\n",
    "*2\r\n*0\r\n*0\r\n",
    "-ERR anything\r\n",
    "-NOSCRIPT no\r\n",
    "-READONLY no\r\n",
    "-OOM no\r\n",
    "-WRONGTYPE no\r\n",
    "-TRYAGAIN no\r\n",
    "-MOVED 15495 h:2\r\n",
    "-ASK 15495 h:3\r\n",
    "-MOVED 99999 h:2\r\n",
    "-ASK x\r\n",
    ("*3\r\n$9\r\nsubscribe\r\n" CHANNEL ":1\r\n"),
    ("*3\r\n$11\r\nunsubscribe\r\n" CHANNEL ":1\r\n"),
    ("*3\r\n$7\r\nmessage\r\n" CHANNEL "$1\r\n0\r\n"),
};

static const char *const infos[] = {INFO_ALONE,
                                    INFO_ALONE,
                                    (INFO_REPLICATED),
                                    "run_id:two\r\n",
                                    "uptime_in_seconds:-9223372036854775807\r\n",
                                    NULL};

static const char *const guides[] = {
    "*2\r\n$1\r\nh\r\n$1\r\n4\r\n",
    "*2\r\n$1\r\nh\r\n$1\r\n5\r\n",
    "*1\r\n*3\r\n:0\r\n:16383\r\n*2\r\n$1\r\nh\r\n:1\r\n",
    "*1\r\n*4\r\n:-5\r\n:99999\r\n*2\r\n$0\r\n\r\n:4\r\n:1\r\n",
};

#define PICK(rng, array) (array)[rng_below(rng, G_N_ELEMENTS(array))]

static void call_at_random(struct theatre *t, struct rng *rng, struct wl_call **call,
                           uint64_t owner)
{
    static const enum wl_call_kind kinds[] = {
        WL_CALL_ACQUIRE, WL_CALL_ACQUIRE,   WL_CALL_ACQUIRE,       WL_CALL_RELEASE,
        WL_CALL_EXTEND,  WL_CALL_TIME_LEFT, WL_CALL_FORCE_RELEASE, WL_CALL_CONNECT};
    static const char *const names[] = {"a", "{a}", "b"};
    if (*call == NULL || theatre_result(t, *call) >= 0) {
        *call = theatre_call(t, (struct wl_call){.kind = PICK(rng, kinds),
                                                 .owner = owner,
                                                 .name = PICK(rng, names),
                                                 .wait_us = rng_below(rng, 3) * SECOND});
    } else if (rng_chance(rng, 0.1)) {
        wl_core_cancel(t->core, t->now_us, *call);
    } else if (rng_chance(rng, 0.1)) {
        wl_core_owner_gone(t->core, t->now_us, owner, g_steal_pointer(call));
    }
}

static void stir(struct theatre *t, struct rng *rng, bool cluster)
{
    int port = 1 + rng_below(rng, 5);
    if (rng_chance(rng, 0.02)) {
        t->puppets[port] = (struct puppet){.info = PICK(rng, infos),
                                           .guide = guides[2 * cluster + rng_below(rng, 2)],
                                           .silent = rng_chance(rng, 0.1),
                                           .down = rng_chance(rng, 0.1)};
    } else if (rng_chance(rng, 0.01)) {
        theatre_hang_up(t, port);
    } else if (rng_chance(rng, 0.05)) {
        theatre_push(t, port, PICK(rng, replies));
    } else if (rng_chance(rng, 0.05)) {
        theatre_pass_ms(t, rng_below(rng, 3000));
    } else if (theatre_pending(t, port) > 0) {
        theatre_answer(t, port, "*", rng_chance(rng, 0.5) ? ":1\r\n" : PICK(rng, replies));
    }
}

static void survive(enum wl_topology topology, uint64_t seed)
{
    void *state = NULL;
    theatre_set_up(&state);
    struct theatre *t = state;
    bool cluster = topology == WL_TOPOLOGY_CLUSTER;
    for (int port = 1; port < PUPPET_COUNT; port++) {
        t->puppets[port].guide = guides[2 * cluster];
    }
    t->settings.lease_us = 9 * SECOND;
    theatre_open(t, topology, topology == WL_TOPOLOGY_PRIMARY ? 1 : 3);
    struct rng rng = {seed};
    struct wl_call *calls[THREADS] = {0};
    for (int turn = 0; turn < 1500; turn++) {
        int thread = rng_below(&rng, 8 * THREADS);
        if (thread < THREADS) {
            call_at_random(t, &rng, &calls[thread], thread + 1);
        }
        stir(t, &rng, cluster);
    }
    theatre_pass_ms(t, 3000);
    for (int thread = 0; thread < THREADS; thread++) {
        assert_true(calls[thread] == NULL || theatre_result(t, calls[thread]) >= 0);
    }
    if (seed % 2 == 0) {
        theatre_call(t, (struct wl_call){.kind = WL_CALL_CLOSE});
    }
    assert_int_equal(theatre_tear_down(&state), 0);
}

static void no_reply_breaks_the_core(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 25; seed++) {
        for (enum wl_topology topology = 0; topology <= WL_TOPOLOGY_CLUSTER; topology++) {
            survive(topology, seed);
        }
    }
}

static void ignore(struct wl_core *core, struct wl_job *job)
{
    (void)core;
    (void)job;
}

static void timers_ring_in_order_however_they_are_moved(void **state)
{
    (void)state;
    struct wl_agenda agenda;
    struct wl_job jobs[200];
    struct rng rng = {1};
    wl_agenda_init(&agenda);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        wl_job_init(&jobs[i], ignore);
    }
    for (int turn = 0; turn < 20000; turn++) {
        struct wl_job *job =
            rng_chance(&rng, 0.2) && agenda.earliest != NULL ? agenda.earliest : &PICK(&rng, jobs);
        wl_job_at(&agenda, job, rng_chance(&rng, 0.2) ? WL_NEVER_US : rng_below(&rng, 500));
        int64_t earliest_us = WL_NEVER_US;
        for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
            earliest_us = MIN(earliest_us, jobs[i].at_us);
        }
        assert_int_equal(agenda.earliest != NULL ? agenda.earliest->at_us : WL_NEVER_US,
                         earliest_us);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_reply_breaks_the_core),
        cmocka_unit_test(timers_ring_in_order_however_they_are_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
