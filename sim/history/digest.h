/* The 64-bit hash behind digests and a history's checksums. It guards against accidents, not
 * against forgery. Each step is one to one, so a change to a single word always shows. Histories
 * store its results, so it never changes. */
#pragma once

#include <stddef.h>

#include "sim/history/event.h"

#define DIGEST_START UINT64_C(0x6c6f636b73696d31)

static inline uint64_t digest_word(uint64_t digest, uint64_t word)
{
    uint64_t mixed = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ (mixed >> 29);
}

static inline uint64_t digest_pair(uint64_t digest, int32_t low, int32_t high)
{
    return digest_word(digest, (uint32_t)low | (uint64_t)(uint32_t)high << 32);
}

/* Two chains, so that the processor can work on both at once. */
static inline uint64_t digest_event(uint64_t digest, const struct event *event)
{
    uint64_t times = digest_word(DIGEST_START, event->t_us);
    times = digest_word(times, event->since_us);
    times = digest_word(times, event->deadline_us);
    times = digest_word(times, event->value);
    uint64_t rest = digest_word(digest, event->ref);
    rest = digest_pair(rest, event->client, event->thread);
    rest = digest_pair(rest, event->actor, event->lock);
    rest = digest_pair(rest, event->node, (int32_t)((uint32_t)event->kind << 16 | event->detail));
    return digest_word(digest_word(rest, times), 0);
}

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        digest = digest_word(digest, ((const unsigned char *)bytes)[i]);
    }
    return digest_word(digest, size);
}
