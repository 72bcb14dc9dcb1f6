/* One client with very many locks. */
#include "tests/support/rig.h"

#define THREADS 50
#define LEASE_MS 10000

struct share {
    struct wl_client *client;
    int first;
    int count;
    pthread_barrier_t *all_held;
    pthread_t thread;
    int kept;
};

static bool lock_number(struct share *share, int number)
{
    char name[32];
    g_snprintf(name, sizeof name, "order-%d", share->first + number);
    return wl_lock(share->client, name, NULL, NULL, NULL) == WL_OK;
}

/* Success says that the hold was valid to its end, and that Redis still had it. */
static bool unlock_number(struct share *share, int number)
{
    char name[32];
    g_snprintf(name, sizeof name, "order-%d", share->first + number);
    return wl_unlock(share->client, name, NULL) == WL_OK;
}

static void *cycle_through(void *argument)
{
    struct share *share = argument;
    for (int i = 0; i < share->count; i++) {
        share->kept += lock_number(share, i) && unlock_number(share, i);
    }
    return NULL;
}

static void *hold_all(void *argument)
{
    struct share *share = argument;
    for (int i = 0; i < share->count; i++) {
        lock_number(share, i);
    }
    pthread_barrier_wait(share->all_held);
    g_usleep(3 * LEASE_MS * MILLISECOND);
    for (int i = 0; i < share->count; i++) {
        share->kept += unlock_number(share, i);
    }
    return NULL;
}

static int share_out(struct wl_client *client, int locks, void *(*work)(void *))
{
    struct share shares[THREADS];
    pthread_barrier_t all_held;
    pthread_barrier_init(&all_held, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        shares[i] = (struct share){.client = client,
                                   .first = i * (locks / THREADS),
                                   .count = locks / THREADS,
                                   .all_held = &all_held};
        assert_int_equal(pthread_create(&shares[i].thread, NULL, work, &shares[i]), 0);
    }
    int kept = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(shares[i].thread, NULL);
        kept += shares[i].kept;
    }
    pthread_barrier_destroy(&all_held);
    return kept;
}

static void a_hundred_thousand_locks_last_three_leases(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(share_out(rig_client(rig, .lease_ms = LEASE_MS), 100000, hold_all), 100000);
    assert_int_equal(rig->losses, 0);
}

static void closing_releases_a_hundred_thousand_locks(void **state)
{
    struct rig *rig = *state;
    struct share share = {.client = rig_client(rig, .lease_ms = 600000)};
    for (int i = 0; i < 100000; i++) {
        assert_true(lock_number(&share, i));
    }
    rig_close(rig, share.client);
    assert_int_equal(ask_number(rig->redis, "DBSIZE"), 1);
}

static void a_million_names_leave_only_the_token_counter(void **state)
{
    struct rig *rig = *state;
    assert_int_equal(share_out(rig_client(rig, 0), 1000000, cycle_through), 1000000);
    await(ask_number(rig->redis, "DBSIZE") == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(a_hundred_thousand_locks_last_three_leases),
        server_test(closing_releases_a_hundred_thousand_locks),
        server_test(a_million_names_leave_only_the_token_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
