#include "sim/timing/timings.h"

const struct timing_info timing_kinds[TIMING_COUNT] = {
    [TIMING_WAIT] = {"wait", "Wait", "From asking for a lock to getting it or giving up"},
    [TIMING_HOLD] = {"hold", "Hold", "How long a worker believes that it holds a lock"},
    [TIMING_HAND_OVER] = {"hand-over", "Hand-over",
                          "From a release, while others wait, to the next hold"},
    [TIMING_RENEWAL] = {"renewal", "Renewal round trip",
                        "From starting a renewal to learning that it worked"},
    [TIMING_LEASE_LEFT] = {"lease-left", "Lease left at renewal",
                           "The time that a key had left when it was renewed"},
    [TIMING_TAKEOVER] = {"takeover", "Takeover after a crash",
                         "From a holder's death to the next hold"},
    [TIMING_NOTICE] = {"notice", "Time to notice a loss",
                       "How long a holder goes on believing once its key has gone"},
};

void timings_merge(struct timings *into, const struct timings *from)
{
    for (int i = 0; i < TIMING_COUNT; i++) {
        distribution_merge(&into->of[i], &from->of[i]);
    }
    into->lost_holds += from->lost_holds;
    into->failed_releases += from->failed_releases;
}

void timings_clear(struct timings *timings)
{
    for (int i = 0; i < TIMING_COUNT; i++) {
        distribution_clear(&timings->of[i]);
    }
    *timings = (struct timings){0};
}

/* The packed form is a row of LEB128 numbers: the two counts, then for each distribution its
 * number of buckets, `unfinished`, the minimum, and each bucket's step up and count. */
static void pack_number(GByteArray *bytes, uint64_t number)
{
    guint8 digits[10];
    guint length = 0;
    for (; number >= 0x80; number >>= 7) {
        digits[length++] = (guint8)(number | 0x80);
    }
    digits[length++] = (guint8)number;
    g_byte_array_append(bytes, digits, length);
}

void timings_pack(const struct timings *timings, GByteArray *bytes)
{
    pack_number(bytes, timings->lost_holds);
    pack_number(bytes, timings->failed_releases);
    for (int i = 0; i < TIMING_COUNT; i++) {
        const struct distribution *distribution = &timings->of[i];
        pack_number(bytes, distribution->bucket_count);
        pack_number(bytes, distribution->unfinished);
        pack_number(bytes, distribution->min_us);
        int64_t previous_us = 0;
        for (size_t j = 0; j < distribution->bucket_count; j++) {
            pack_number(bytes, distribution->buckets[j].largest_us - previous_us);
            pack_number(bytes, distribution->buckets[j].count);
            previous_us = distribution->buckets[j].largest_us;
        }
    }
}

struct unpacker {
    const guint8 *next;
    size_t left;
    bool damaged;
};

/* No real number has more than 56 bits, and refusing those that do keeps every sum in range. */
static int64_t unpack_number(struct unpacker *unpacker)
{
    int64_t number = 0;
    for (int shift = 0; shift < 56 && unpacker->left > 0; shift += 7) {
        guint8 digit = *unpacker->next++;
        unpacker->left--;
        number |= (int64_t)(digit & 0x7f) << shift;
        if (digit < 0x80) {
            return number;
        }
    }
    unpacker->damaged = true;
    return 0;
}

static void unpack_distribution(struct unpacker *unpacker, struct distribution *distribution)
{
    int64_t bucket_count = unpack_number(unpacker);
    distribution->unfinished = unpack_number(unpacker);
    int64_t min_us = unpack_number(unpacker);
    int64_t largest_us = 0;
    for (int64_t i = 0; i < bucket_count && !unpacker->damaged; i++) {
        largest_us += unpack_number(unpacker);
        int64_t count = unpack_number(unpacker);
        distribution_add_many(distribution, largest_us, count);
        unpacker->damaged |= count == 0 || (largest_us | distribution->count) >> 56 != 0;
    }
    unpacker->damaged |= min_us > distribution->min_us;
    distribution->min_us = min_us;
}

bool timings_merge_packed(struct timings *into, const void *bytes, size_t size)
{
    struct unpacker unpacker = {.next = bytes, .left = size};
    struct timings timings = {0};
    timings.lost_holds = unpack_number(&unpacker);
    timings.failed_releases = unpack_number(&unpacker);
    for (int i = 0; i < TIMING_COUNT; i++) {
        unpack_distribution(&unpacker, &timings.of[i]);
    }
    bool whole = !unpacker.damaged && unpacker.left == 0;
    if (whole) {
        timings_merge(into, &timings);
    }
    timings_clear(&timings);
    return whole;
}
