/* One connection: its requests in order, and what each reply means for its sender. */
#pragma once

#include <hiredis.h>

#include "lib/core/state.h"

enum wl_result {
    WL_RESULT_REPLY,   /* it ran */
    WL_RESULT_RETRY,   /* it didn't run, for a reason that passes */
    WL_RESULT_ERROR,   /* it failed for good, perhaps halfway */
    WL_RESULT_UNKNOWN, /* it may have run, may run yet, or may be undone by a failover */
};

struct wl_request;

/* All of it lasts for the handler only. */
struct wl_answer {
    enum wl_result result;
    const redisReply *reply; /* NULL if there was none */
    enum wl_code code;       /* for a call that ends with this failure */
    const char *cause;
    struct wl_link *link;
    struct wl_node *importer; /* after ASK: where to send the command next */
    struct wl_request *request;
};

/* Comes once for each request. It changes state and asks for steps, and closes nothing. */
typedef void wl_handler(struct wl_core *core, const struct wl_answer *answer);

struct wl_request {
    wl_handler *handler; /* may be NULL */
    void *subject;
    int leg; /* or any number that the handler needs */
    struct wl_purpose purpose;

    /* The link's own. */
    struct wl_list in_link;
    int64_t sent_us;
    int script;
};

struct wl_link {
    struct wl_node *node;
    void *socket; /* NULL while it is closed */
    redisReader *reader;
    struct wl_list pending;
    int64_t heard_us;
    bool retiring; /* its node's next step closes it */

    struct wl_list confirming; /* writes that have run, and wait for replicas */
    bool waiting; /* a WAIT is out, which covers every write whose reply comes before its own */
};

#define WL_OVERHEAD ((struct wl_purpose){.overhead = true, .tag = -1})

void wl_link_init(struct wl_link *link, struct wl_node *node);
/* Returns false after failing the node. */
bool wl_link_open(struct wl_core *core, struct wl_link *link);
/* Its requests are answered WL_RESULT_UNKNOWN, with its node's trouble as the cause. */
void wl_link_close(struct wl_core *core, struct wl_link *link);

/* Sends core->command. Returns false, and never calls the handler, if `link` is NULL or memory has
 * run out; its node is then about to change state, so a parked job will look again. */
bool wl_link_send(struct wl_core *core, struct wl_link *link, struct wl_request request);
void wl_link_receive(struct wl_core *core, struct wl_link *link, const char *bytes, size_t size);
/* Answers and frees every request in a list of the link's. */
void wl_link_answer_all(struct wl_core *core, struct wl_list *requests, struct wl_answer answer);
/* When it has been silent for too long, or WL_NEVER_US. */
int64_t wl_link_deadline_us(const struct wl_core *core, const struct wl_link *link);

/* Whether a reply is the given status or string, or an error that contains the word. */
bool wl_reply_is(const redisReply *reply, const char *word);
