#include "sim/world/journal.h"

struct entry {
    struct event event;
    uint64_t ticket;
};

void journal_init(struct journal *journal, struct sink sink)
{
    *journal = (struct journal){.sink = sink};
    journal->waiting = g_array_new(FALSE, FALSE, sizeof(struct entry));
}

void journal_clear(struct journal *journal)
{
    g_array_unref(journal->waiting);
}

uint64_t journal_ticket(struct journal *journal)
{
    return journal->next_ticket++;
}

void journal_add(struct journal *journal, const struct event *event)
{
    journal_insert(journal, event, journal_ticket(journal));
}

static bool comes_after(const struct entry *a, const struct entry *b)
{
    return a->event.t_us != b->event.t_us ? a->event.t_us > b->event.t_us : a->ticket > b->ticket;
}

void journal_insert(struct journal *journal, const struct event *event, uint64_t ticket)
{
    struct entry entry = {*event, ticket};
    entry.event.t_us = MAX(event->t_us, journal->flushed_us);
    guint place = journal->waiting->len;
    while (place > 0 &&
           comes_after(&g_array_index(journal->waiting, struct entry, place - 1), &entry)) {
        place--;
    }
    g_array_insert_val(journal->waiting, place, entry);
}

void journal_flush(struct journal *journal, int64_t through_us)
{
    guint count = 0;
    for (; count < journal->waiting->len; count++) {
        const struct event *event = &g_array_index(journal->waiting, struct entry, count).event;
        if (event->t_us > through_us) {
            break;
        }
        journal->flushed_us = event->t_us;
        journal->sink.take(journal->sink.context, event);
    }
    if (count > 0) {
        g_array_remove_range(journal->waiting, 0, count);
    }
}
