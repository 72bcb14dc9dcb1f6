/* Events come out of chunks as they went in, whatever their values. */
#include <glib.h>

#include "sim/base/rng.h"
#include "sim/history/chunk.h"
#include "sim/history/digest.h"
#include "tests/support/testing.h"

struct unpacking {
    GArray *events;
    uint64_t digest;
};

static void unpack(void *context, const struct chunk *chunk)
{
    struct unpacking *unpacking = context;
    struct event events[CHUNK_EVENTS];
    assert_int_equal(chunk->first, unpacking->events->len);
    assert_true(chunk_unpack(chunk, &unpacking->digest, events));
    g_array_append_vals(unpacking->events, events, chunk->count);
}

static int64_t any_value(struct rng *rng, bool extreme)
{
    const int64_t odd[] = {NO_VALUE, -1, 0, 1, FOREVER, INT64_MAX, INT64_MIN + 1};
    int choice = rng_below(rng, extreme ? 9 : 4);
    if (choice >= 2) {
        return odd[choice - 2];
    }
    return (int64_t)(rng_next(rng) >> (1 + rng_below(rng, 63)));
}

static struct event any_event(struct rng *rng, int64_t t_us, bool extreme)
{
    struct event event = event_at(t_us, rng_below(rng, EVENT_KIND_COUNT));
    event.since_us = any_value(rng, extreme);
    event.deadline_us = any_value(rng, extreme);
    event.value = any_value(rng, extreme);
    event.ref = any_value(rng, extreme);
    event.client = rng_below(rng, 1000) - 1;
    event.thread = rng_below(rng, 3);
    event.actor = rng_below(rng, 100000) - 1;
    event.lock = rng_below(rng, 3) - 1;
    event.node = rng_below(rng, 2) - 1;
    event.detail = rng_below(rng, 12);
    return event;
}

static void any_events_survive_packing(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        struct rng rng = {seed};
        struct event events[350];
        int count = 1 + rng_below(&rng, G_N_ELEMENTS(events));
        g_autoptr(GArray) unpacked = g_array_new(false, false, sizeof(struct event));
        struct unpacking unpacking = {unpacked, DIGEST_START};
        struct packer packer = {.emit = unpack, .context = &unpacking};
        struct packer digester = {0};
        packer_start(&packer, 1);
        packer_start(&digester, 1);
        for (int i = 0; i < count; i++) {
            events[i] = any_event(&rng, (int64_t)(i * seed * seed), seed % 2);
            packer_add(&packer, &events[i]);
            packer_add(&digester, &events[i]);
        }
        packer_flush(&packer);
        packer_flush(&digester);
        assert_int_equal(unpacked->len, count);
        assert_memory_equal(unpacked->data, events, count * sizeof *events);
        assert_int_equal(packer.digest, digester.digest);
    }
}

static void every_bit_of_an_event_is_in_the_digest(void **state)
{
    (void)state;
    struct rng rng = {1};
    const struct event event = any_event(&rng, 5, false);
    for (size_t bit = 0; bit < 8 * sizeof event; bit++) {
        struct event changed = event;
        ((unsigned char *)&changed)[bit / 8] ^= 1U << bit % 8;
        assert_int_not_equal(digest_event(DIGEST_START, &changed),
                             digest_event(DIGEST_START, &event));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_events_survive_packing),
        cmocka_unit_test(every_bit_of_an_event_is_in_the_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
