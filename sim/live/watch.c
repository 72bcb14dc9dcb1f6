#include "sim/live/watch.h"

#include "sim/live/machine.h"
#include "sim/live/owners.h"
#include "sim/live/roles.h"
#include "sim/servers/observer.h"

#define PTTL_NO_KEY (-2)

/* One lock's key on one node. */
struct post {
    struct watch *watch;
    int node;
    int lock;
    bool claimed;
    GQueue claimants;
    struct timer expiry;
    bool wants_look; /* as soon as it is free */
    bool wants_adoption;
    enum fault_kind cause;

    /* The probe that is on its way. */
    struct probe probe;
    struct request request;
    int64_t asked_clock_ms;
    guint value_hash;
    bool answered;
    bool *grant_goes_to; /* or NULL */
    GList in_flight;
};

struct watch {
    struct live *live;
    struct observer *observer;
    struct owners *owners; /* NULL where keys never travel between servers */
    struct post *posts;
    GQueue in_flight; /* oldest first */
};

static struct post *post_at(const struct watch *watch, int node, int lock)
{
    return &watch->posts[(size_t)node * (size_t)watch->live->scenario->lock_count + (size_t)lock];
}

static struct key_state *key_of(const struct post *post)
{
    return observer_key(post->watch->observer, post->node, post->lock);
}

static int64_t clock_ms_of(const struct post *post)
{
    struct live *live = post->watch->live;
    live_now_us(live);
    /* From an origin so early that no jump makes it negative. */
    return (WORLD_EPOCH_US + world_server_clock_us(live->world, post->node)) / MILLISECOND;
}

/* A key is alive at its deadline, and gone a millisecond later. */
static int64_t end_us_of(const struct post *post, int64_t expires_ms)
{
    return world_server_reaches_us(post->watch->live->world, post->node,
                                   (expires_ms + 1) * MILLISECOND - WORLD_EPOCH_US);
}

static void await_expiry(struct post *post)
{
    const struct key_state *key = key_of(post);
    struct schedule *schedule = world_schedule(post->watch->live->world);
    bool expires = key->exists && key->expires_ms != NO_VALUE;
    timer_set(schedule, &post->expiry,
              expires ? MAX(end_us_of(post, key->expires_ms + 1), schedule->now_us + MILLISECOND)
                      : FOREVER);
}

/* A server that is stopped or refusing changes nothing, but its keys' time still runs out. */
static int64_t reckoned_pttl_ms(const struct post *post)
{
    const struct key_state *key = key_of(post);
    if (!key->exists || key->expires_ms == NO_VALUE) {
        return key->exists ? -1 : PTTL_NO_KEY;
    }
    int64_t left_ms = key->expires_ms - post->probe.clock_ms;
    return left_ms >= 0 ? left_ms : PTTL_NO_KEY;
}

/* A key whose value is new was made by the command, so before that there was none to inherit. */
static void adopt(struct post *post)
{
    struct watch *watch = post->watch;
    struct probe before = post->probe;
    struct key_state *key = key_of(post);
    unsigned notices = key->notices;
    before.request = NULL;
    if (watch->owners != NULL &&
        !owners_find(watch->owners, &before, post->value_hash, &key->owner) &&
        post->probe.request != NULL) {
        before.pttl_ms = PTTL_NO_KEY;
    }
    observer_adopt(watch->observer, &before);
    key->notices = post->probe.request != NULL && !key->exists ? notices : 0;
    post->wants_adoption = false;
}

static void probe_post(struct post *post, const struct request *request);

static void free_post(struct post *post)
{
    post->claimed = false;
    if (post->wants_look) {
        probe_post(post, NULL);
    }
    while (!post->claimed && post->claimants.length > 0) {
        struct claimant *claimant = g_queue_peek_head(&post->claimants);
        watch_withdraw(claimant);
        claimant->retry(claimant->context);
    }
}

static void conclude(struct post *post)
{
    struct watch *watch = post->watch;
    struct probe *probe = &post->probe;
    struct key_state *key = key_of(post);
    if (post->wants_adoption && post->answered) {
        adopt(post);
    }
    if (observer_probe(watch->observer, probe) && post->grant_goes_to != NULL) {
        *post->grant_goes_to = true;
    }
    if (post->answered && key->expires_ms != NO_VALUE) {
        /* The earliest that it can be, so that a true expiry is never taken for a deletion. */
        key->expires_ms = post->asked_clock_ms + probe->pttl_ms - 1;
    }
    if (watch->owners != NULL && post->answered && key->exists && probe->request != NULL) {
        owners_note(watch->owners, probe, post->value_hash, key->owner);
    }
    g_queue_unlink(&watch->in_flight, &post->in_flight);
    await_expiry(post);
    free_post(post);
}

static void take_pttl(struct post *post, struct slice reply)
{
    struct probe *probe = &post->probe;
    probe->clock_ms = clock_ms_of(post);
    post->answered = resp_integer(reply, &probe->pttl_ms);
    if (!post->answered) {
        probe->pttl_ms = reckoned_pttl_ms(post);
    }
    probe->deadline_us = end_us_of(post, probe->clock_ms + probe->pttl_ms - 1);
}

static void on_pttl(void *context, struct slice reply)
{
    struct post *post = context;
    take_pttl(post, reply);
    conclude(post);
}

static void on_dump(void *context, struct slice reply)
{
    ((struct post *)context)->value_hash = slice_hash(&reply);
}

static void ask(struct post *post, const char *command, console_handler *handler)
{
    const struct live *live = post->watch->live;
    struct console *console = live->machines[post->node].console;
    if (live->scenario->redis.topology == TOPOLOGY_CLUSTER) {
        console_send(console, WORDS("ASKING"), console_ignore, NULL);
    }
    console_send(console, WORDS(command, live->scenario->locks[post->lock].key), handler, post);
}

static void probe_post(struct post *post, const struct request *request)
{
    struct watch *watch = post->watch;
    struct live *live = watch->live;
    post->claimed = true;
    post->wants_look = false;
    post->asked_clock_ms = clock_ms_of(post);
    post->request = request != NULL ? *request : (struct request){0};
    post->probe = (struct probe){.node = post->node,
                                 .lock = post->lock,
                                 .request = request != NULL ? &post->request : NULL,
                                 .cause = post->cause,
                                 .t_us = world_schedule(live->world)->now_us,
                                 .ticket = journal_ticket(world_journal(live->world))};
    g_queue_push_tail_link(&watch->in_flight, &post->in_flight);
    if (!machine_is_running(&live->machines[post->node])) {
        on_pttl(post, slice_of(""));
        return;
    }
    if (request != NULL) {
        roles_check_replica(live->roles, post->node);
    }
    if (watch->owners != NULL) {
        ask(post, "DUMP", on_dump);
    }
    ask(post, "PTTL", on_pttl);
}

static void look(struct post *post)
{
    post->wants_look = true;
    if (!post->claimed) {
        probe_post(post, NULL);
    }
}

/* What became of a dead server's keys is found out when it restarts, or is replaced. */
static void expiry_due(void *context)
{
    struct post *post = context;
    if (post->watch->live->machines[post->node].console != NULL) {
        look(post);
    }
}

struct watch *watch_new(struct live *live)
{
    const struct scenario *scenario = live->scenario;
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){
        .live = live,
        .observer = observer_new(scenario, world_journal(live->world)),
        .owners = topology_is_linked(scenario) ? owners_new(scenario->lock_count) : NULL,
        .posts = g_new(struct post, (size_t)scenario->redis.nodes * (size_t)scenario->lock_count),
    };
    for (int node = 0; node < scenario->redis.nodes; node++) {
        for (int lock = 0; lock < scenario->lock_count; lock++) {
            struct post *post = post_at(watch, node, lock);
            *post = (struct post){.watch = watch,
                                  .node = node,
                                  .lock = lock,
                                  .expiry = {.fire = expiry_due, .context = post},
                                  .cause = FAULT_EVICT,
                                  .in_flight = {.data = post}};
        }
    }
    return watch;
}

void watch_free(struct watch *watch)
{
    const struct scenario *scenario = watch->live->scenario;
    for (int node = 0; node < scenario->redis.nodes; node++) {
        for (int lock = 0; lock < scenario->lock_count; lock++) {
            timer_stop(world_schedule(watch->live->world), &post_at(watch, node, lock)->expiry);
        }
    }
    observer_free(watch->observer);
    owners_free(watch->owners);
    g_free(watch->posts);
    g_free(watch);
}

int watch_lock_of(const struct watch *watch, struct slice key)
{
    return observer_lock_of(watch->observer, key);
}

bool watch_key_exists(const struct watch *watch, int node, int lock)
{
    return key_of(post_at(watch, node, lock))->exists;
}

bool watch_claim(struct watch *watch, int node, const GArray *locks, struct claimant *claimant)
{
    for (guint i = 0; i < locks->len; i++) {
        struct post *post = post_at(watch, node, g_array_index(locks, int, i));
        if (post->claimed) {
            claimant->entry.data = claimant;
            claimant->queue = &post->claimants;
            g_queue_push_tail_link(claimant->queue, &claimant->entry);
            return false;
        }
    }
    for (guint i = 0; i < locks->len; i++) {
        post_at(watch, node, g_array_index(locks, int, i))->claimed = true;
    }
    return true;
}

void watch_withdraw(struct claimant *claimant)
{
    if (claimant->queue != NULL) {
        g_queue_unlink(g_steal_pointer(&claimant->queue), &claimant->entry);
    }
}

bool watch_observe(struct watch *watch, int node, const GArray *locks,
                   const struct request *request, bool at_once)
{
    const struct machine *machine = &watch->live->machines[node];
    bool granted = false;
    for (guint i = 0; i < locks->len; i++) {
        struct post *post = post_at(watch, node, g_array_index(locks, int, i));
        post->grant_goes_to = at_once ? &granted : NULL;
        probe_post(post, request);
    }
    if (at_once && machine_is_running(machine)) {
        console_drain(machine->console);
    }
    for (guint i = 0; i < locks->len; i++) {
        post_at(watch, node, g_array_index(locks, int, i))->grant_goes_to = NULL;
    }
    return granted;
}

void watch_notice(struct watch *watch, int node, struct slice message)
{
    struct slice kind, pattern, channel, what;
    size_t skip = sizeof OBSERVER_CHANNEL_PREFIX - 1;
    if (!resp_next(&message, &kind) || !resp_next(&message, &pattern) ||
        !resp_next(&message, &channel) || !resp_next(&message, &what) || channel.size < skip) {
        return;
    }
    int lock = watch_lock_of(watch, (struct slice){channel.bytes + skip, channel.size - skip});
    if (lock < 0) {
        return;
    }
    struct post *post = post_at(watch, node, lock);
    if (post->claimed || roles_speaks(watch->live->roles, node, lock)) {
        observer_notice(watch->observer, node, lock, what);
        if (!post->claimed) {
            look(post);
        }
    }
}

void watch_look(struct watch *watch, int node, int lock, enum fault_kind cause)
{
    struct post *post = post_at(watch, node, lock);
    post->cause = post->probe.cause = cause;
    look(post);
}

void watch_adopt(struct watch *watch, int node, int lock, enum fault_kind cause)
{
    post_at(watch, node, lock)->wants_adoption = true;
    watch_look(watch, node, lock, cause);
}

void watch_refresh(struct watch *watch, int node)
{
    for (int lock = 0; lock < watch->live->scenario->lock_count; lock++) {
        struct post *post = post_at(watch, node, lock);
        if (key_of(post)->exists || post->wants_adoption) {
            expiry_due(post);
        }
    }
}

int64_t watch_settled_us(const struct watch *watch)
{
    const GList *oldest = watch->in_flight.head;
    return oldest != NULL ? ((const struct post *)oldest->data)->probe.t_us
                          : world_schedule(watch->live->world)->now_us;
}
