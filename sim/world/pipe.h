/* One direction of a link: when its messages arrive, under the faults of the moment. */
#pragma once

#include "sim/world/network.h"

void pipe_init(struct pipe *pipe, struct link *link, enum direction direction,
               void (*arrive)(void *message));
int64_t pipe_draw_latency_us(const struct pipe *pipe);
/* Takes a message that would, without faults, arrive at this time. */
void pipe_push(struct pipe *pipe, struct message *message, int64_t arrives_us);
/* Takes out the first message, which then never arrives; NULL if there is none. */
struct message *pipe_pop(struct pipe *pipe);
/* A fault has ended. */
void pipe_heal(struct pipe *pipe);
