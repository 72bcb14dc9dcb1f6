#include "sim/world/resource.h"

#include <string.h>

struct access access_in(const char *bytes, size_t size)
{
    struct access access;
    g_assert(size == sizeof access);
    memcpy(&access, bytes, sizeof access);
    return access;
}

void resource_serve(struct world *world, struct request *request)
{
    struct access access = access_in(request->bytes, request->size);
    int lock = request->purpose.lock;
    int64_t *greatest = &world->resource_tokens[world->scenario->locks[lock].resource];
    access.accepted =
        !world->scenario->fencing || access.token == NO_VALUE || access.token >= *greatest;
    *greatest = MAX(*greatest, access.token);

    enum event_kind kind = access.write ? EVENT_WRITE : EVENT_READ;
    struct event event = event_at(world_now_us(world), access.accepted ? kind : EVENT_FENCED);
    event.client = request->sender.client;
    event.thread = request->sender.thread;
    event.actor = request->sender.actor;
    event.lock = lock;
    event.since_us = request->sent_us;
    event.ref = access.hold;
    event.value = access.token;
    event.detail = !access.accepted && access.write;
    journal_add(&world->journal, &event);

    link_answer(request, &(struct answer){.bytes = (const char *)&access,
                                          .size = sizeof access,
                                          .t_us = event.t_us});
}
