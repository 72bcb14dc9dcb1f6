#include "sim/search/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 256 << 10 };

struct header {
    uint32_t kind;
    uint32_t size;
};

struct part {
    const void *bytes;
    size_t size;
};

/* Every message starts on a multiple of eight bytes, so that its arrays can be used in place. */
static size_t padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

void wire_open(struct wire *wire, int fd)
{
    *wire = (struct wire){.fd = fd, .out = g_byte_array_new(), .in = g_byte_array_new()};
}

void wire_close(struct wire *wire)
{
    close(wire->fd);
    g_byte_array_unref(wire->out);
    g_byte_array_unref(wire->in);
}

static void put(struct wire *wire, enum message_kind kind, const struct part *parts, int count)
{
    static const guint8 padding[8];
    struct header header = {kind, 0};
    for (int i = 0; i < count; i++) {
        header.size += parts[i].size;
    }
    g_byte_array_append(wire->out, (const guint8 *)&header, sizeof header);
    for (int i = 0; i < count; i++) {
        g_byte_array_append(wire->out, parts[i].bytes, parts[i].size);
    }
    g_byte_array_append(wire->out, padding, padded(header.size) - header.size);
}

void wire_put_text(struct wire *wire, enum message_kind kind, const char *text)
{
    put(wire, kind, &(struct part){text, strlen(text) + 1}, 1);
}

void wire_put_batch(struct wire *wire, const struct batch *batch)
{
    put(wire, MESSAGE_BATCH, &(struct part){batch, sizeof *batch}, 1);
}

void wire_put_chunk(struct wire *wire, const struct chunk *chunk)
{
    struct part parts[1 + FIELD_COUNT] = {{chunk, sizeof *chunk}};
    for (int field = 0; field < FIELD_COUNT; field++) {
        parts[1 + field] = (struct part){chunk->digits[field], chunk->count * chunk->widths[field]};
    }
    put(wire, MESSAGE_CHUNK, parts, G_N_ELEMENTS(parts));
}

struct chunk message_chunk(const struct message *message)
{
    struct chunk chunk = *(const struct chunk *)message->body;
    const char *digits = (const char *)message->body + sizeof chunk;
    for (int field = 0; field < FIELD_COUNT; field++) {
        chunk.digits[field] = digits;
        digits += chunk.count * chunk.widths[field];
    }
    return chunk;
}

void wire_put_record(struct wire *wire, const struct run_record *record)
{
    const struct part parts[] = {
        {record, sizeof *record},
        {record->violations, record->violation_count * sizeof *record->violations},
        {record->fired, record->fault_count * sizeof *record->fired},
        {record->timings, record->timings_size}};
    put(wire, MESSAGE_RECORD, parts, G_N_ELEMENTS(parts));
}

struct run_record message_record(const struct message *message)
{
    struct run_record record = *(const struct run_record *)message->body;
    record.violations = (const void *)(message->body + sizeof record);
    record.fired = (const void *)(record.violations + record.violation_count);
    record.timings = (const void *)(record.fired + record.fault_count);
    return record;
}

void wire_put_error(struct wire *wire, const GError *error)
{
    guint8 code = (guint8)error->code;
    const struct part parts[] = {{&code, 1}, {error->message, strlen(error->message) + 1}};
    put(wire, MESSAGE_ERROR, parts, G_N_ELEMENTS(parts));
}

GError *message_error(const struct message *message)
{
    return error_new(message->body[0], "%s", (const char *)message->body + 1);
}

bool wire_flush(struct wire *wire)
{
    ssize_t sent = 0;
    for (size_t done = 0; done < wire->out->len && sent >= 0; done += sent) {
        sent = TEMP_FAILURE_RETRY(
            send(wire->fd, wire->out->data + done, wire->out->len - done, MSG_NOSIGNAL));
    }
    g_byte_array_set_size(wire->out, 0);
    return sent >= 0;
}

bool wire_fill(struct wire *wire)
{
    if (wire->taken > 0) {
        g_byte_array_remove_range(wire->in, 0, wire->taken);
        wire->taken = 0;
    }
    guint had = wire->in->len;
    g_byte_array_set_size(wire->in, had + READ_BYTES);
    ssize_t got = TEMP_FAILURE_RETRY(read(wire->fd, wire->in->data + had, READ_BYTES));
    g_byte_array_set_size(wire->in, had + MAX(got, 0));
    return got > 0;
}

bool wire_take(struct wire *wire, struct message *message)
{
    size_t left = wire->in->len - wire->taken;
    if (left < sizeof(struct header)) {
        return false;
    }
    const struct header *header = (const void *)(wire->in->data + wire->taken);
    size_t whole = sizeof *header + padded(header->size);
    if (left < whole) {
        return false;
    }
    *message = (struct message){header->kind, (const guint8 *)(header + 1), header->size};
    wire->taken += whole;
    return true;
}
