/* The library under a clock and a name server that misbehave. This program stands in for both by
 * defining the C library's functions itself. */
#include <dlfcn.h>
#include <netdb.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/rig.h"

static atomic_int suspended_s;
static atomic_int wall_step_s;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_BOOTTIME || clock == CLOCK_REALTIME ? suspended_s : 0;
    now->tv_sec += clock == CLOCK_REALTIME ? wall_step_s : 0;
    return result;
}

static atomic_bool name_server_hangs;

/* Knows one name, and never asks the real name server. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **answer)
{
    int (*real)(const char *, const char *, const struct addrinfo *, struct addrinfo **) =
        dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    if ((hints->ai_flags & AI_NUMERICHOST) == 0) {
        while (name_server_hangs) {
            g_usleep(MILLISECOND);
        }
        name = strcmp(name, "redis.test") == 0 ? "127.0.0.1" : name;
    }
    return real(name, service, &numeric, answer);
}

static void a_hold_is_not_trusted_after_the_machine_slept_past_its_lease(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = 600000);
    must_lock(client, "orders");
    suspended_s += 500;
    assert_true(wl_is_held(client, "orders", NULL));
    assert_ok(wl_extend(client, "orders", NULL, &last_error));

    suspended_s += 600;
    assert_false(wl_is_held(client, "orders", NULL));
    assert_code(unlock(client, "orders"), WL_LOST);
}

static void a_stepped_wall_clock_changes_nothing(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = rig_client(rig, .lease_ms = 600000);
    for (int step_s = -86400; step_s <= 86400; step_s += 2 * 86400) {
        struct wl_hold before;
        struct wl_hold after;
        assert_ok(wl_lock(client, "orders", NULL, &before, &last_error));
        wall_step_s = step_s;
        assert_true(wl_is_held(client, "orders", &after));
        assert_int_equal(after.valid_until_ms, before.valid_until_ms);
        assert_ok(unlock(client, "orders"));
    }
    wall_step_s = 0;
}

static const char *url_by_name(struct rig *rig, const char *name)
{
    return fleet_text(rig->fleet, "redis://%s:%d", name, rig->redis->port);
}

static void a_hung_name_server_does_not_hold_up_a_reconnection(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client =
        rig_client(rig, .url = url_by_name(rig, "redis.test"), .renew_every_ms = 20);
    must_lock(client, "orders");

    name_server_hangs = true;
    ask(rig->redis, "CLIENT KILL TYPE normal");
    await_renewals(rig, 3);
    assert_ok(unlock(client, "orders"));
    rig_close(rig, client);
    name_server_hangs = false;
}

static void a_name_that_is_unknown_or_never_answered_fails_the_open(void **state)
{
    struct rig *rig = *state;
    struct wl_client *client = NULL;
    struct wl_options options = {.url = url_by_name(rig, "typo.test")};
    assert_code(wl_open(&options, &client, &last_error), WL_UNAVAILABLE);
    assert_contains(last_error.message, "typo.test");
    assert_contains(last_error.message, gai_strerror(EAI_NONAME));

    name_server_hangs = true;
    options = (struct wl_options){.url = url_by_name(rig, "redis.test"), .timeout_ms = 50};
    assert_code(wl_open(&options, &client, &last_error), WL_UNAVAILABLE);
    name_server_hangs = false;
}

static int count_entries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    int count = 0;
    while (g_dir_read_name(entries) != NULL) {
        count++;
    }
    return count;
}

static void a_client_has_one_thread_and_leaves_no_descriptor(void **state)
{
    struct rig *rig = *state;
    rig_client(rig, 0); /* ThreadSanitizer starts a thread of its own along with the first */
    int threads = count_entries("/proc/self/task");
    int descriptors = count_entries("/proc/self/fd");
    struct wl_client *client = rig_client(rig, .renew_every_ms = 20);
    for (int i = 0; i < 200; i++) {
        must_lock(client, fleet_text(rig->fleet, "order-%d", i));
    }
    await_renewals(rig, 400);
    assert_int_equal(count_entries("/proc/self/task"), threads + 1);

    rig_close(rig, client);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    await(count_entries("/proc/self/task") == threads);
}

static void running_out_of_descriptors_at_any_step_is_an_error(void **state)
{
    struct rig *rig = *state;
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    int descriptors = count_entries("/proc/self/fd");
    struct wl_options options = {.url = rig->fleet->url, .timeout_ms = 500};
    struct wl_client *client = NULL;
    for (rlim_t limit = 3; client == NULL; limit++) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual.rlim_max});
        enum wl_code code = wl_open(&options, &client, &last_error);
        setrlimit(RLIMIT_NOFILE, &usual);
        if (code != WL_OK) {
            assert_contains(last_error.message, "Too many open files");
            assert_int_equal(count_entries("/proc/self/fd"), descriptors);
        }
    }
    wl_close(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* These two count threads and descriptors, which a late lookup would disturb. */
        server_test(a_client_has_one_thread_and_leaves_no_descriptor),
        server_test(running_out_of_descriptors_at_any_step_is_an_error),
        server_test(a_hung_name_server_does_not_hold_up_a_reconnection),
        server_test(a_name_that_is_unknown_or_never_answered_fails_the_open),
        server_test(a_stepped_wall_clock_changes_nothing),
        /* Last, since the kernel's timers don't follow the pretended sleep. */
        server_test(a_hold_is_not_trusted_after_the_machine_slept_past_its_lease),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
