#include "sim/live/slots.h"

#include "sim/live/config.h"
#include "sim/live/gate.h"
#include "sim/live/roles.h"
#include "sim/live/watch.h"

/* How long a slot stays between its two owners: enough for a request that is on its way. */
#define MIGRATION_US (20 * MILLISECOND)

struct move {
    struct slots *slots;
    int slot;
    int to_node;
    struct timer timer;
};

struct slots {
    struct live *live;
    int *of_lock;
    GHashTable *moves; /* by slot */
};

static void take_slot(void *context, struct slice reply)
{
    int64_t slot = 0;
    resp_integer(reply, &slot);
    *(int *)context = (int)slot;
}

static void move_free(void *context)
{
    struct move *move = context;
    timer_stop(world_schedule(move->slots->live->world), &move->timer);
    g_free(move);
}

struct slots *slots_new(struct live *live)
{
    const struct scenario *scenario = live->scenario;
    struct console *console = live->machines[0].console;
    struct slots *slots = g_new(struct slots, 1);
    *slots = (struct slots){live, g_new0(int, scenario->lock_count),
                            g_hash_table_new_full(NULL, NULL, NULL, move_free)};
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        console_send(console, WORDS("CLUSTER", "KEYSLOT", scenario->locks[lock].key), take_slot,
                     &slots->of_lock[lock]);
    }
    console_drain(console);
    for (int lock = 0; lock < scenario->lock_count; lock++) {
        roles_place(live->roles, lock, config_first_shard_of_slot(slots->of_lock[lock]));
    }
    return slots;
}

void slots_free(struct slots *slots)
{
    if (slots != NULL) {
        g_hash_table_unref(slots->moves);
        g_free(slots->of_lock);
        g_free(slots);
    }
}

/* The next shard's primary that runs, or -1. */
static int destination(const struct live *live, int node)
{
    for (int step = 1; step < CLUSTER_SHARDS; step++) {
        int other = roles_leader(live->roles, (node + step) % CLUSTER_SHARDS);
        if (machine_is_running(&live->machines[other])) {
            return other;
        }
    }
    return -1;
}

static bool is_movable(const struct slots *slots, int node, int lock)
{
    const struct live *live = slots->live;
    return roles_speaks(live->roles, node, lock) && watch_key_exists(live->watch, node, lock) &&
           !g_hash_table_contains(slots->moves, GINT_TO_POINTER(slots->of_lock[lock]));
}

bool slots_can_move(const struct slots *slots, int node)
{
    const struct live *live = slots->live;
    bool has_one = false;
    for (int lock = 0; lock < live->scenario->lock_count; lock++) {
        has_one |= is_movable(slots, node, lock);
    }
    return has_one && machine_is_running(&live->machines[node]) && destination(live, node) >= 0;
}

static void set_slot(const struct machine *machine, int slot, const char *state, int other_node)
{
    g_autofree char *number = g_strdup_printf("%d", slot);
    if (machine->console != NULL && machine->follows < 0) {
        console_send(machine->console,
                     WORDS("CLUSTER", "SETSLOT", number, state, config_node_id(other_node).text),
                     console_ignore, NULL);
    }
    if (machine_is_running(machine)) {
        console_drain(machine->console);
    }
}

/* The new owner is told first, so that the slot is never without one. */
static void finish_move(void *context)
{
    struct move *move = context;
    const struct live *live = move->slots->live;
    int owner = roles_leader(live->roles, config_shard_of_node(live->scenario, move->to_node));
    for (int step = 0; step < CLUSTER_SHARDS; step++) {
        int node = roles_leader(live->roles, (owner + step) % CLUSTER_SHARDS);
        set_slot(&live->machines[node], move->slot, "NODE", owner);
    }
    g_hash_table_remove(move->slots->moves, GINT_TO_POINTER(move->slot));
}

/* Straight from server to server: the loop stands still meanwhile, so the proxy could not help. */
static void migrate_keys(const struct machine *from, const struct machine *to, int slot)
{
    g_autofree char *number = g_strdup_printf("%d", slot);
    g_autofree char *port = g_strdup_printf("%d", to->ports[SERVICE_REDIS]);
    g_autoptr(GString) keys =
        console_ask(from->console, WORDS("CLUSTER", "GETKEYSINSLOT", number, "1000000"));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "MIGRATE", ip_of_server(to->node).text, port, "", "0", "4000",
                            "REPLACE", "AUTH2", ADMIN_USER, from->live->admin_password, "KEYS",
                            NULL);
    struct slice rest = {keys->str, keys->len};
    for (struct slice key; resp_next(&rest, &key);) {
        g_autofree char *text = g_strndup(key.bytes, key.size);
        g_strv_builder_add(builder, text);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    console_send(from->console, (const char *const *)words, NULL, NULL);
    console_drain(from->console);
}

static void begin_move(struct slots *slots, int slot, int from_node, int to_node)
{
    struct live *live = slots->live;
    set_slot(&live->machines[to_node], slot, "IMPORTING", from_node);
    set_slot(&live->machines[from_node], slot, "MIGRATING", to_node);
    migrate_keys(&live->machines[from_node], &live->machines[to_node], slot);
    for (int lock = 0; lock < live->scenario->lock_count; lock++) {
        if (slots->of_lock[lock] == slot) {
            roles_place(live->roles, lock, config_shard_of_node(live->scenario, to_node));
        }
    }
    struct move *move = g_new(struct move, 1);
    *move = (struct move){slots, slot, to_node, {.fire = finish_move, .context = move}};
    g_hash_table_insert(slots->moves, GINT_TO_POINTER(slot), move);
    timer_set(world_schedule(live->world), &move->timer, live_now_us(live) + MIGRATION_US);
}

void slots_move(struct slots *slots, int node)
{
    struct live *live = slots->live;
    for (int lock = 0; lock < live->scenario->lock_count; lock++) {
        if (is_movable(slots, node, lock)) {
            begin_move(slots, slots->of_lock[lock], node, destination(live, node));
        }
    }
    backs_settle(live);
}
