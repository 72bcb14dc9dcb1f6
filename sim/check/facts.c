#include "sim/check/facts.h"

#define ALWAYS (-FOREVER)

static void init_clients(struct facts *facts)
{
    const struct scenario *scenario = facts->scenario;
    for (int client = 0; client < scenario->client_count; client++) {
        facts->worker_count += facts_group(facts, client)->threads;
    }
    facts->clients = g_new(struct client_facts, scenario->client_count);
    facts->workers = g_new(struct worker_facts, facts->worker_count);
    for (int client = 0, index = 0; client < scenario->client_count; client++) {
        facts->clients[client] = (struct client_facts){
            .actor = -1, .calm_since_us = ALWAYS, .workers = &facts->workers[index]};
        for (int thread = 1; thread <= facts_group(facts, client)->threads; thread++, index++) {
            facts->workers[index] = (struct worker_facts){.party = {client, thread, -1, -1},
                                                          .index = index,
                                                          .entry.data = &facts->workers[index]};
        }
    }
}

static void init_locks(struct facts *facts)
{
    int count = facts->scenario->lock_count;
    facts->locks = g_new0(struct lock_facts, count);
    facts->changed = g_new(int, count);
    facts->key_count = (size_t)count * (size_t)facts->keys_per_lock;
    facts->keys = g_new(struct key_facts, facts->key_count);
    for (int lock = 0, index = 0; lock < count; lock++) {
        facts->locks[lock].keys = &facts->keys[index];
        for (int node = 0; node < facts->keys_per_lock; node++, index++) {
            facts->keys[index] = (struct key_facts){.index = index,
                                                    .lock = lock,
                                                    .node = node,
                                                    .owner = NOBODY,
                                                    .late_us = ALWAYS,
                                                    .entry.data = &facts->keys[index]};
        }
    }
}

void facts_init(struct facts *facts, const struct scenario *scenario)
{
    const struct redis_settings *redis = &scenario->redis;
    *facts = (struct facts){.scenario = scenario,
                            .keys_per_lock = redis->topology == TOPOLOGY_QUORUM ? redis->nodes : 1,
                            .nodes = g_new(struct node_facts, redis->nodes),
                            .servers_calm_since_us = ALWAYS,
                            .lives = g_array_new(FALSE, FALSE, sizeof(int))};
    for (int node = 0; node < redis->nodes; node++) {
        facts->nodes[node] = (struct node_facts){.clock = TRUE_CLOCK};
    }
    init_clients(facts);
    init_locks(facts);
}

void facts_clear(struct facts *facts)
{
    g_free(facts->clients);
    g_free(facts->workers);
    g_free(facts->locks);
    g_free(facts->changed);
    g_free(facts->keys);
    g_free(facts->nodes);
    g_array_unref(facts->lives);
}

struct party facts_party(const struct facts *facts, const struct event *event)
{
    bool known = event->actor >= 0 && (guint)event->actor < facts->lives->len;
    return (struct party){event->client, event->thread, event->actor,
                          known ? g_array_index(facts->lives, int, event->actor) : -1};
}

struct worker_facts *facts_worker(const struct facts *facts, const struct event *event)
{
    return event->client >= 0 && event->thread > 0
               ? &facts->clients[event->client].workers[event->thread - 1]
               : NULL;
}

struct key_facts *facts_key(const struct facts *facts, const struct event *event)
{
    return &facts->locks[event->lock].keys[facts->keys_per_lock > 1 ? event->node : 0];
}

const struct group *facts_group(const struct facts *facts, int client)
{
    return facts->scenario->clients[client].group;
}

static GQueue *believers_of(const struct facts *facts, int lock)
{
    return &facts->locks[facts->scenario->locks[lock].resource].believers;
}

const GQueue *facts_believers(const struct facts *facts, int lock)
{
    return believers_of(facts, lock);
}

bool same_party(struct party a, struct party b)
{
    return a.thread == 0 || b.thread == 0 ? a.life == b.life && a.client == b.client
                                          : a.actor == b.actor;
}

bool party_is_alive(const struct facts *facts, struct party party)
{
    const struct client_facts *client = &facts->clients[party.client];
    if (party.thread == 0) {
        return client->alive && client->actor == party.actor;
    }
    const struct worker_facts *worker = &client->workers[party.thread - 1];
    return worker->alive && worker->party.actor == party.actor;
}

bool party_believes(const struct facts *facts, struct party party, int lock)
{
    for (const GList *entry = believers_of(facts, lock)->head; entry != NULL; entry = entry->next) {
        const struct worker_facts *worker = entry->data;
        if (worker->lock == lock && same_party(worker->party, party)) {
            return true;
        }
    }
    return false;
}

int keys_owned(const struct facts *facts, struct party party, int lock)
{
    int count = 0;
    for (int i = 0; i < facts->keys_per_lock; i++) {
        const struct key_facts *key = &facts->locks[lock].keys[i];
        count += key->exists && same_party(key->owner, party);
    }
    return count;
}

bool is_majority(const struct facts *facts, int keys)
{
    return 2 * keys > facts->keys_per_lock;
}

bool worker_runs(const struct facts *facts, const struct worker_facts *worker)
{
    return worker->alive && worker->pauses == 0 && facts->clients[worker->party.client].pauses == 0;
}

int64_t healthy_since_us(const struct facts *facts, int client)
{
    const struct client_facts *process = &facts->clients[client];
    if (!process->alive || process->troubles > 0 || facts->server_troubles > 0) {
        return FOREVER;
    }
    return MAX(process->calm_since_us, facts->servers_calm_since_us);
}

static void note_change(struct facts *facts, int lock)
{
    if (!facts->locks[lock].changed) {
        facts->locks[lock].changed = true;
        facts->changed[facts->changed_count++] = lock;
    }
}

static void note_client_change(struct facts *facts, int client)
{
    const struct client_facts *process = &facts->clients[client];
    for (const GList *entry = process->keys.head; entry != NULL; entry = entry->next) {
        note_change(facts, ((const struct key_facts *)entry->data)->lock);
    }
    for (int i = 0; i < facts_group(facts, client)->threads; i++) {
        if (process->workers[i].believes) {
            note_change(facts, process->workers[i].lock);
        }
    }
}

static void note_every_change(struct facts *facts)
{
    for (int lock = 0; lock < facts->scenario->lock_count; lock++) {
        note_change(facts, lock);
    }
}

static void set_key(struct facts *facts, const struct event *event, bool exists)
{
    struct key_facts *key = facts_key(facts, event);
    if (key->exists && key->owner.client >= 0) {
        g_queue_unlink(&facts->clients[key->owner.client].keys, &key->entry);
    }
    key->exists = exists;
    key->node = event->node;
    key->owner = exists ? facts_party(facts, event) : NOBODY;
    key->deadline_us = event->deadline_us;
    if (key->owner.client >= 0) {
        g_queue_push_tail_link(&facts->clients[key->owner.client].keys, &key->entry);
    }
    note_change(facts, event->lock);
}

static void go_idle(struct facts *facts, struct worker_facts *worker)
{
    if (worker->waits) {
        g_queue_unlink(&facts->locks[worker->lock].waiters, &worker->entry);
    } else if (worker->believes) {
        g_queue_unlink(believers_of(facts, worker->lock), &worker->entry);
        note_change(facts, worker->lock);
    }
    worker->waits = worker->believes = false;
}

static void wait_or_hold(struct facts *facts, const struct event *event)
{
    struct worker_facts *worker = facts_worker(facts, event);
    go_idle(facts, worker);
    worker->lock = event->lock;
    worker->since_us = event->t_us;
    if (event->kind == EVENT_WAIT) {
        worker->waits = true;
        g_queue_push_tail_link(&facts->locks[event->lock].waiters, &worker->entry);
    } else {
        worker->believes = true;
        worker->renews = event->detail != 0;
        g_queue_push_tail_link(believers_of(facts, event->lock), &worker->entry);
        note_change(facts, event->lock);
    }
}

static void start_or_die(struct facts *facts, const struct event *event)
{
    struct client_facts *process = &facts->clients[event->client];
    struct worker_facts *worker = facts_worker(facts, event);
    bool starts = event->kind == EVENT_START;
    if (worker == NULL) {
        process->alive = starts;
        process->actor = event->actor;
    }
    if (starts) {
        g_array_append_val(facts->lives, process->actor);
    } else {
        note_client_change(facts, event->client);
    }
    if (worker != NULL) {
        go_idle(facts, worker);
        worker->alive = starts;
        worker->party = facts_party(facts, event);
    }
}

static void trouble_client(struct facts *facts, int client, int change)
{
    facts->clients[client].troubles += change;
    facts->clients[client].calm_since_us = facts->now_us;
    note_client_change(facts, client);
}

static void trouble_server(struct facts *facts, const struct event *event, int change)
{
    const struct fault_spec *spec = &facts->scenario->faults[event->ref];
    struct node_facts *node = &facts->nodes[event->node];
    facts->server_troubles += change;
    facts->servers_calm_since_us = facts->now_us;
    if (spec->kind == FAULT_CRASH) {
        node->down = change > 0;
    } else if (spec->kind == FAULT_CLOCK_JUMP) {
        node->clock.wall_offset_us += event->value;
    } else if (spec->kind == FAULT_CLOCK_DRIFT) {
        clock_set_rate(&node->clock, facts->now_us,
                       change > 0 ? node->clock.rate * spec->rate : node->clock.rate / spec->rate);
    }
    note_every_change(facts);
}

static void fault_or_heal(struct facts *facts, const struct event *event)
{
    const struct fault_spec *spec = &facts->scenario->faults[event->ref];
    int change = (event->kind == EVENT_FAULT ? 1 : -1) * fault_lasts(spec);
    if (event->client < 0) {
        trouble_server(facts, event, change);
        return;
    }
    if (spec->kind == FAULT_PAUSE && spec->part != PART_WATCHDOG) {
        struct worker_facts *worker = facts_worker(facts, event);
        *(worker != NULL ? &worker->pauses : &facts->clients[event->client].pauses) += change;
    }
    trouble_client(facts, event->client, change);
}

static void arrive_late(struct facts *facts, const struct event *event)
{
    for (GList *entry = facts->clients[event->client].keys.head; entry != NULL;
         entry = entry->next) {
        ((struct key_facts *)entry->data)->late_us = event->t_us;
    }
    note_client_change(facts, event->client);
    if (event->lock >= 0) {
        facts_key(facts, event)->late_us = event->t_us;
        note_change(facts, event->lock);
    }
}

void facts_apply(struct facts *facts, const struct event *event)
{
    while (facts->changed_count > 0) {
        facts->locks[facts->changed[--facts->changed_count]].changed = false;
    }
    switch ((enum event_kind)event->kind) {
    case EVENT_ACQUIRE:
    case EVENT_INHERIT:
        set_key(facts, event, true);
        break;
    case EVENT_RELEASE:
    case EVENT_EXPIRE:
    case EVENT_VANISH:
        set_key(facts, event, false);
        break;
    case EVENT_RENEW:
        facts_key(facts, event)->deadline_us = event->deadline_us;
        break;
    case EVENT_WAIT:
    case EVENT_HOLD:
        wait_or_hold(facts, event);
        break;
    case EVENT_GIVE_UP:
    case EVENT_UNLOCK:
    case EVENT_LOST:
    case EVENT_DROP:
        go_idle(facts, facts_worker(facts, event));
        break;
    case EVENT_FAULT:
    case EVENT_HEAL:
        fault_or_heal(facts, event);
        break;
    case EVENT_BACKLOG:
        trouble_client(facts, event->client, event->value != 0 ? 1 : -1);
        break;
    case EVENT_LATE:
        arrive_late(facts, event);
        break;
    case EVENT_START:
    case EVENT_DIE:
        start_or_die(facts, event);
        break;
    case EVENT_END:
        note_every_change(facts);
        facts->over = true;
        break;
    default:
        break;
    }
}
