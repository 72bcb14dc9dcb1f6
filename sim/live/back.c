#include "sim/live/back.h"

#include <string.h>

#include "sim/live/machine.h"
#include "sim/live/verb.h"
#include "sim/live/watch.h"

/* A command, from its arrival to its reply. */
struct exchange {
    GList entry;
    struct request *request; /* the world's, until it is given back; or NULL */
    struct request facts;    /* a copy that outlives it */
    struct slice name;
    unsigned traits;
    GArray *locks; /* whose keys it names; NULL for none */
    char bytes[];
};

struct back {
    struct live *live;
    struct route route;
    struct link *link;
    const struct link_handler *handler; /* for a back with no link */
    void *context;
    struct duct *duct;
    bool ended;
    bool hung_up;
    bool subscribes;
    bool in_transaction;
    GArray *queued_locks; /* named in the transaction so far, or NULL */
    GQueue waiting;
    GQueue sent;
    int blocking_count; /* among those sent */
    struct claimant claimant;
    GList entry;
};

static void give_back(struct exchange *exchange, const struct answer *answer)
{
    if (exchange->request != NULL) {
        link_answer(g_steal_pointer(&exchange->request), answer);
    }
}

static void exchange_free(struct exchange *exchange)
{
    give_back(exchange, &(struct answer){0});
    g_clear_pointer(&exchange->locks, g_array_unref);
    g_free(exchange);
}

static struct exchange *pop(GQueue *queue)
{
    GList *entry = g_queue_pop_head_link(queue);
    return entry != NULL ? entry->data : NULL;
}

static void add_lock(GArray **locks, int lock)
{
    if (*locks == NULL) {
        *locks = g_array_sized_new(FALSE, FALSE, sizeof(int), 1);
    }
    for (guint i = 0; i < (*locks)->len; i++) {
        if (g_array_index(*locks, int, i) == lock) {
            return;
        }
    }
    g_array_append_val(*locks, lock);
}

/* A transaction's commands run at its EXEC, so that is what names their keys. */
static void find_locks(struct back *back, struct exchange *exchange, struct slice arguments)
{
    GArray **locks = back->in_transaction ? &back->queued_locks : &exchange->locks;
    for (struct slice word;
         (exchange->traits & VERB_KEYLESS) == 0 && resp_next(&arguments, &word);) {
        int lock = watch_lock_of(back->live->watch, word);
        if (lock >= 0) {
            add_lock(locks, lock);
        }
    }
    if (back->in_transaction) {
        exchange->traits &= ~(unsigned)VERB_BLOCKS;
    }
    if ((exchange->traits & VERB_COMMITS) != 0 && back->in_transaction) {
        exchange->locks = g_steal_pointer(&back->queued_locks);
    }
    if ((exchange->traits & (VERB_BEGINS | VERB_COMMITS | VERB_DISCARDS)) != 0) {
        back->in_transaction = (exchange->traits & VERB_BEGINS) != 0;
        g_clear_pointer(&back->queued_locks, g_array_unref);
    }
}

static struct exchange *exchange_new(struct back *back, const struct request *facts)
{
    struct exchange *exchange = g_malloc(sizeof *exchange + facts->size);
    *exchange = (struct exchange){.entry = {.data = exchange}, .facts = *facts};
    exchange->facts.bytes = memcpy(exchange->bytes, facts->bytes, facts->size);
    struct slice rest = {exchange->bytes, facts->size};
    resp_next(&rest, &exchange->name);
    exchange->traits = verb_traits(exchange->name);
    if (back->route.service == SERVICE_REDIS) {
        find_locks(back, exchange, rest);
    }
    return exchange;
}

/* A command that was sent may have run, though its reply will never be read. */
static void abandon_exchanges(struct back *back)
{
    back->ended = true;
    watch_withdraw(&back->claimant);
    for (struct exchange *exchange; (exchange = pop(&back->sent)) != NULL;) {
        if (exchange->locks != NULL) {
            watch_observe(back->live->watch, back->route.node, exchange->locks, &exchange->facts,
                          false);
        }
        exchange_free(exchange);
    }
    for (struct exchange *exchange; (exchange = pop(&back->waiting)) != NULL;) {
        exchange_free(exchange);
    }
    g_clear_pointer(&back->duct, duct_close);
}

static void back_free(struct back *back)
{
    abandon_exchanges(back);
    if (back->link != NULL) {
        *link_stage_data(back->link) = NULL;
    }
    g_clear_pointer(&back->queued_locks, g_array_unref);
    g_queue_unlink(&back->live->backs, &back->entry);
    g_free(back);
}

static bool expects_reply(const struct back *back)
{
    const GList *first = back->sent.head;
    return first != NULL && (((const struct exchange *)first->data)->traits & VERB_BLOCKS) == 0;
}

static void free_if_done(struct back *back)
{
    if (back->hung_up && !expects_reply(back) && back->claimant.queue == NULL) {
        back_free(back);
    }
}

/* A key is never claimed behind a command that blocks, or nobody else could reach it. */
static void advance(void *context)
{
    struct back *back = context;
    while (back->waiting.length > 0 && back->claimant.queue == NULL) {
        struct exchange *exchange = g_queue_peek_head(&back->waiting);
        if (exchange->locks != NULL &&
            (back->blocking_count > 0 ||
             !watch_claim(back->live->watch, back->route.node, exchange->locks, &back->claimant))) {
            return;
        }
        g_queue_push_tail_link(&back->sent, g_queue_pop_head_link(&back->waiting));
        back->blocking_count += (exchange->traits & VERB_BLOCKS) != 0;
        back->subscribes |= (exchange->traits & VERB_CONFIRMED) != 0;
        duct_write(back->duct, exchange->bytes, exchange->facts.size);
    }
}

static void push(struct back *back, struct slice message)
{
    if (back->link != NULL) {
        link_push(back->link, message.bytes, message.size, live_now_us(back->live));
    } else if (!back->hung_up) {
        back->handler->reply(back->context, message.bytes, message.size);
    }
}

/* The first confirmation counts as a subscription's reply, and any others as pushed. */
static bool answers(const struct back *back, const struct exchange *exchange, struct slice message)
{
    bool is_push = message.bytes[0] == '>';
    struct slice word = {0};
    if (!is_push && !(back->subscribes && message.bytes[0] == '*')) {
        return true;
    }
    resp_next(&message, &word);
    if (!is_push && !verb_is_pushed(word)) {
        return true;
    }
    return (exchange->traits & VERB_CONFIRMED) != 0 && word.size == exchange->name.size &&
           g_ascii_strncasecmp(word.bytes, exchange->name.bytes, word.size) == 0;
}

/* Only a trigger needs to know, before the reply leaves, whether it brings a grant. */
static bool grants_matter(const struct scenario *scenario)
{
    for (int i = 0; i < scenario->fault_count; i++) {
        const struct fault_spec *spec = &scenario->faults[i];
        if (spec->when.side == MOMENT_AFTER &&
            (spec->target.kind == TARGET_HOLDER || spec->target.kind == TARGET_WAITER)) {
            return true;
        }
    }
    return false;
}

static void finish_first(struct back *back, struct slice reply)
{
    struct live *live = back->live;
    struct exchange *exchange = pop(&back->sent);
    struct answer answer = {reply.bytes, reply.size, world_schedule(live->world)->now_us, false};
    back->blocking_count -= (exchange->traits & VERB_BLOCKS) != 0;
    if (exchange->locks != NULL) {
        answer.granted = watch_observe(live->watch, back->route.node, exchange->locks,
                                       &exchange->facts, grants_matter(live->scenario));
    }
    if (exchange->request != NULL) {
        give_back(exchange, &answer);
    } else {
        push(back, reply);
    }
    exchange_free(exchange);
}

static void on_input(void *context)
{
    struct back *back = context;
    if (back->route.raw) {
        push(back, duct_input(back->duct));
        duct_consume(back->duct, duct_input(back->duct).size);
        return;
    }
    for (struct slice message; duct_take_message(back->duct, &message);) {
        const struct exchange *first = g_queue_peek_head(&back->sent);
        if (first != NULL && answers(back, first, message)) {
            finish_first(back, message);
        } else {
            push(back, message);
        }
    }
    advance(back);
    free_if_done(back);
}

static void on_ended(void *context)
{
    struct back *back = context;
    abandon_exchanges(back);
    if (back->link != NULL) {
        link_shut(back->link);
    } else if (back->hung_up) {
        back_free(back);
    } else {
        back->handler->closed(back->context);
    }
}

struct back *back_new(struct live *live, struct route route, const struct link_handler *handler,
                      void *context)
{
    struct back *back = g_new(struct back, 1);
    *back = (struct back){.live = live,
                          .route = route,
                          .handler = handler,
                          .context = context,
                          .claimant = {.retry = advance, .context = back},
                          .entry = {.data = back}};
    g_queue_push_tail_link(&live->backs, &back->entry);
    return back;
}

void back_attach(struct back *back, struct link *link)
{
    back->link = link;
    *link_stage_data(link) = back;
}

/* Returns false if the server's end is gone, and then the back may be too. */
static bool connect_once(struct back *back)
{
    static const struct duct_handler handler = {on_input, on_ended};
    if (back->duct != NULL || back->ended) {
        return !back->ended;
    }
    int fd = machine_connect(&back->live->machines[back->route.node], back->route.service,
                             back->route.raw);
    if (fd < 0) {
        on_ended(back);
        return false;
    }
    back->duct = duct_open(&back->live->loop, fd, &handler, back);
    return true;
}

static void take(struct back *back, const struct request *facts, struct request *request)
{
    if (connect_once(back)) {
        if (!back->route.raw) {
            struct exchange *exchange = exchange_new(back, facts);
            exchange->request = request;
            g_queue_push_tail_link(&back->waiting, &exchange->entry);
            advance(back);
            return;
        }
        duct_write(back->duct, facts->bytes, facts->size);
    }
    if (request != NULL) {
        link_answer(request, &(struct answer){0});
    }
}

void back_send(struct back *back, const char *bytes, size_t size)
{
    take(back, &(struct request){.sender = {-1, 0, -1}, .bytes = bytes, .size = size}, NULL);
}

void back_request(struct back *back, struct request *request)
{
    take(back, request, request);
}

static void give_back_each(const GQueue *exchanges)
{
    for (const GList *entry = exchanges->head; entry != NULL; entry = entry->next) {
        give_back(entry->data, &(struct answer){0});
    }
}

void back_hang_up(struct back *back)
{
    back->link = NULL;
    back->hung_up = true;
    give_back_each(&back->sent);
    give_back_each(&back->waiting);
    free_if_done(back);
}

static bool pump_backs(struct live *live)
{
    bool pumped = false;
    for (GList *entry = live->backs.head; entry != NULL && live->error == NULL;) {
        struct back *back = entry->data;
        entry = entry->next;
        if (expects_reply(back) && machine_is_running(&live->machines[back->route.node])) {
            pumped = true;
            if (!duct_pump(back->duct, SERVER_PATIENCE_MS)) {
                live_fail(live, error_new(ERROR_RUN, "a Redis server has stopped answering"));
            }
        }
    }
    return pumped;
}

void backs_settle(struct live *live)
{
    for (bool busy = true; busy;) {
        busy = pump_backs(live);
        for (int node = 0; node < live->scenario->redis.nodes; node++) {
            const struct machine *machine = &live->machines[node];
            busy |= machine_is_running(machine) && console_drain(machine->console);
        }
    }
}

void backs_free(struct live *live)
{
    while (live->backs.length > 0) {
        back_free(g_queue_peek_head(&live->backs));
    }
}
