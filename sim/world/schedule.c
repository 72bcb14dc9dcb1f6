/* A binary heap. Its entries carry their own keys, so sifting reads no timer. */
#include "sim/world/schedule.h"

struct schedule_entry {
    int64_t at_us;
    uint64_t order;
    struct timer *timer;
};

/* Without a branch, which the processor would mispredict half of the time. */
static bool earlier(const struct schedule_entry *a, const struct schedule_entry *b)
{
    return a->at_us < b->at_us + (a->order < b->order);
}

static void place(struct schedule *schedule, unsigned slot, struct schedule_entry entry)
{
    schedule->heap[slot] = entry;
    entry.timer->slot = slot;
}

/* Puts the entry into the heap, starting from a slot that is free for it. */
static void sift(struct schedule *schedule, unsigned slot, struct schedule_entry entry)
{
    const struct schedule_entry *heap = schedule->heap;
    for (; slot > 1 && earlier(&entry, &heap[slot / 2]); slot /= 2) {
        place(schedule, slot, heap[slot / 2]);
    }
    for (unsigned child = 2 * slot; child <= schedule->count; child = 2 * slot) {
        child += child < schedule->count && earlier(&heap[child + 1], &heap[child]);
        if (!earlier(&heap[child], &entry)) {
            break;
        }
        place(schedule, slot, heap[child]);
        slot = child;
    }
    place(schedule, slot, entry);
}

void timer_set(struct schedule *schedule, struct timer *timer, int64_t at_us)
{
    if (at_us >= FOREVER) {
        timer_stop(schedule, timer);
        return;
    }
    unsigned slot = timer->slot != 0 ? timer->slot : ++schedule->count;
    if (slot >= schedule->capacity) {
        schedule->capacity = 2 * slot + 64;
        schedule->heap = g_renew(struct schedule_entry, schedule->heap, schedule->capacity);
    }
    sift(schedule, slot,
         (struct schedule_entry){MAX(at_us, schedule->now_us), schedule->next_order++, timer});
}

void timer_stop(struct schedule *schedule, struct timer *timer)
{
    unsigned slot = timer->slot;
    if (slot == 0) {
        return;
    }
    timer->slot = 0;
    struct schedule_entry last = schedule->heap[schedule->count--];
    if (slot <= schedule->count) {
        sift(schedule, slot, last);
    }
}

int64_t schedule_next_us(const struct schedule *schedule)
{
    return schedule->count > 0 ? schedule->heap[1].at_us : FOREVER;
}

void schedule_fire_next(struct schedule *schedule)
{
    struct schedule_entry next = schedule->heap[1];
    schedule->now_us = MAX(schedule->now_us, next.at_us);
    timer_stop(schedule, next.timer);
    next.timer->fire(next.timer->context);
}

void schedule_clear(struct schedule *schedule)
{
    g_free(schedule->heap);
    *schedule = (struct schedule){0};
}
