#include "sim/history/chunk.h"

#include <glib.h>
#include <string.h>

#include "sim/history/digest.h"

typedef int64_t columns[FIELD_COUNT][CHUNK_EVENTS];

static bool has_token(enum event_kind kind)
{
    return (kind >= EVENT_HOLD && kind <= EVENT_VALID) ||
           (kind >= EVENT_READ && kind <= EVENT_FENCED);
}

static int64_t from_index(int32_t index)
{
    return index == -1 ? NO_VALUE : index;
}

static int32_t to_index(int64_t value)
{
    return value == NO_VALUE ? -1 : (int32_t)value;
}

static void scatter(const struct event *event, columns values, int row)
{
    bool token = has_token(event->kind);
    values[FIELD_T][row] = event->t_us;
    values[FIELD_KIND][row] = event->kind;
    values[FIELD_DETAIL][row] = event->detail;
    values[FIELD_CLIENT][row] = from_index(event->client);
    values[FIELD_THREAD][row] = event->thread;
    values[FIELD_ACTOR][row] = from_index(event->actor);
    values[FIELD_LOCK][row] = from_index(event->lock);
    values[FIELD_NODE][row] = from_index(event->node);
    values[FIELD_SINCE][row] = event->since_us;
    values[FIELD_DEADLINE][row] = event->deadline_us;
    values[FIELD_TOKEN][row] = token ? event->value : NO_VALUE;
    values[FIELD_VALUE][row] = token ? NO_VALUE : event->value;
    values[FIELD_REF][row] = event->ref;
}

static struct event gather(columns values, int row)
{
    int64_t token = values[FIELD_TOKEN][row];
    return (struct event){.t_us = values[FIELD_T][row],
                          .since_us = values[FIELD_SINCE][row],
                          .deadline_us = values[FIELD_DEADLINE][row],
                          .value = token != NO_VALUE ? token : values[FIELD_VALUE][row],
                          .ref = values[FIELD_REF][row],
                          .client = to_index(values[FIELD_CLIENT][row]),
                          .thread = (int32_t)values[FIELD_THREAD][row],
                          .actor = to_index(values[FIELD_ACTOR][row]),
                          .lock = to_index(values[FIELD_LOCK][row]),
                          .node = to_index(values[FIELD_NODE][row]),
                          .kind = (uint16_t)values[FIELD_KIND][row],
                          .detail = (uint16_t)values[FIELD_DETAIL][row]};
}

/* Chooses a column's base and width. Fails if its values lie further apart than SQL can count. */
static bool measure(struct chunk *chunk, enum field field, const int64_t *values)
{
    int64_t base = INT64_MAX;
    int64_t highest = NO_VALUE;
    for (int row = 0; row < chunk->count; row++) {
        /* NO_VALUE wraps round to the top, out of the way. */
        base = MIN(base, (int64_t)((uint64_t)values[row] - 1));
        highest = MAX(highest, values[row]);
    }
    int64_t span = 0;
    if (highest == NO_VALUE) {
        base = 0;
    } else if (__builtin_sub_overflow(highest, base, &span)) {
        return false;
    }
    chunk->bases[field] = base;
    for (chunk->widths[field] = 0; span > 0; span /= 10) {
        chunk->widths[field]++;
    }
    return true;
}

static bool measure_all(struct chunk *chunk, columns values)
{
    bool fits = true;
    for (int field = 0; field < FIELD_COUNT && fits; field++) {
        fits = measure(chunk, field, values[field]);
    }
    return fits;
}

static char *write_column(const struct chunk *chunk, enum field field, const int64_t *values,
                          char *digits)
{
    int width = chunk->widths[field];
    int64_t base = chunk->bases[field];
    for (int row = 0, count = (int)chunk->count; row < count; row++, digits += width) {
        uint64_t number = values[row] == NO_VALUE ? 0 : values[row] - base;
        for (int place = width - 1; place >= 0; place--, number /= 10) {
            digits[place] = (char)('0' + number % 10);
        }
    }
    return digits;
}

/* A byte that is no digit gives a wrong number, which the digest then catches. */
static void read_column(const struct chunk *chunk, enum field field, int64_t *values)
{
    int width = chunk->widths[field];
    uint64_t base = chunk->bases[field];
    const char *digits = chunk->digits[field];
    for (int row = 0, count = (int)chunk->count; row < count; row++) {
        uint64_t number = 0;
        for (int place = 0; place < width; place++) {
            number = number * 10 + (uint64_t)(*digits++ - '0');
        }
        values[row] = number == 0 ? NO_VALUE : (int64_t)(base + number);
    }
}

bool chunk_unpack(const struct chunk *chunk, uint64_t *digest, struct event *events)
{
    columns values;
    for (int field = 0; field < FIELD_COUNT; field++) {
        read_column(chunk, field, values[field]);
    }
    uint64_t running = *digest;
    for (int row = 0; row < chunk->count; row++) {
        events[row] = gather(values, row);
        running = digest_event(running, &events[row]);
    }
    *digest = running;
    return running == chunk->digest;
}

void packer_start(struct packer *packer, int64_t run)
{
    packer->run = run;
    packer->packed = 0;
    packer->digest = DIGEST_START;
    packer->waiting = 0;
}

static void take_in(struct packer *packer, const struct event *events, int64_t count)
{
    uint64_t digest = packer->digest;
    for (int row = 0; row < count; row++) {
        digest = digest_event(digest, &events[row]);
    }
    packer->digest = digest;
    packer->packed += count;
}

/* Returns how many events went into the chunk: all, unless their values are extreme. */
static int emit_chunk(struct packer *packer, const struct event *events, int count)
{
    columns values;
    for (int row = 0; row < count; row++) {
        scatter(&events[row], values, row);
    }
    struct chunk chunk = {.run = packer->run, .first = packer->packed, .count = count};
    while (!measure_all(&chunk, values)) {
        chunk.count /= 2;
    }
    char digits[FIELD_COUNT * CHUNK_EVENTS * CHUNK_MAX_WIDTH];
    char *next = digits;
    for (int field = 0; field < FIELD_COUNT; field++) {
        chunk.digits[field] = next;
        next = write_column(&chunk, field, values[field], next);
    }
    take_in(packer, events, chunk.count);
    chunk.digest = packer->digest;
    packer->emit(packer->context, &chunk);
    return (int)chunk.count;
}

void packer_flush(struct packer *packer)
{
    if (packer->emit == NULL) {
        take_in(packer, packer->events, packer->waiting);
    } else {
        for (int done = 0; done < packer->waiting;) {
            done += emit_chunk(packer, packer->events + done, packer->waiting - done);
        }
    }
    packer->waiting = 0;
}

void packer_add(struct packer *packer, const struct event *event)
{
    packer->events[packer->waiting++] = *event;
    if (packer->waiting == CHUNK_EVENTS) {
        packer_flush(packer);
    }
}
