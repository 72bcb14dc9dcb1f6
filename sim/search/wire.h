/* What a search and its runners say to each other. Both ends are the same program, so structures
 * travel as they lie in memory. */
#pragma once

#include "sim/base/error.h"
#include "sim/history/chunk.h"
#include "sim/history/record.h"

enum message_kind {
    /* To a runner. */
    MESSAGE_SCENARIO, /* the text from scenario_store() */
    MESSAGE_BATCH,    /* struct batch */
    /* From it. Each seed brings its chunks and then its record. An error ends the batch, and the
     * runner. */
    MESSAGE_VERSION, /* the engine has opened, on this server */
    MESSAGE_CHUNK,
    MESSAGE_RECORD,
    MESSAGE_ERROR,
};

enum keep { KEEP_NONE, KEEP_FAILING, KEEP_ALL };

/* Seeds to run with the latest scenario. */
struct batch {
    int64_t first_seed;
    int64_t step;
    int64_t count;
    int64_t keep; /* enum keep: whose events are wanted */
};

struct message {
    enum message_kind kind;
    const guint8 *body; /* lasts until the next wire_fill() */
    size_t size;
};

struct wire {
    int fd;
    GByteArray *out;
    GByteArray *in;
    size_t taken; /* of `in` */
};

/* The wire takes the socket. */
void wire_open(struct wire *wire, int fd);
void wire_close(struct wire *wire);

void wire_put_text(struct wire *wire, enum message_kind kind, const char *text);
void wire_put_batch(struct wire *wire, const struct batch *batch);
void wire_put_chunk(struct wire *wire, const struct chunk *chunk);
void wire_put_record(struct wire *wire, const struct run_record *record);
void wire_put_error(struct wire *wire, const GError *error);

/* Both block, and return false once the other end has gone. */
bool wire_flush(struct wire *wire);
bool wire_fill(struct wire *wire);
/* Returns false if no whole message has come in. */
bool wire_take(struct wire *wire, struct message *message);

/* Their arrays lie in the message. */
struct chunk message_chunk(const struct message *message);
struct run_record message_record(const struct message *message);
/* The caller frees it. */
GError *message_error(const struct message *message);
