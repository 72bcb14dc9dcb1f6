#include "sim/live/slots.h"

#include <string.h>

#include "sim/live/config.h"
#include "sim/live/gate.h"
#include "sim/live/roles.h"
#include "sim/live/watch.h"

/* How long a slot stays between its two owners: enough for a request that is on its way. */
#define MIGRATION_US (30 * MILLISECOND)

/* The last is taken once for each shard: the new owner's first, so the slot is never without one.
 */
enum step { STEP_IMPORTING, STEP_MIGRATING, STEP_KEYS, STEP_OWNER };

struct move {
    struct slots *slots;
    int slot;
    int from_node;
    int to_node;
    int step;
    struct timer timer; /* for the next step */
    /* Valkey answers SETSLOT only once its replicas have it, so that is neither waited for nor
     * sent on a console. */
    struct back *connection;
    GString *replies;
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
    g_clear_pointer(&move->connection, back_hang_up);
    g_string_free(move->replies, TRUE);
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

static void step_after(struct move *move, int64_t pause_us)
{
    struct live *live = move->slots->live;
    timer_set(world_schedule(live->world), &move->timer, live_now_us(live) + pause_us);
}

/* Once the keys have moved, a node that misses the news gets it from the others. */
static void on_closed(void *context)
{
    struct move *move = context;
    if (move->step <= STEP_KEYS && strcmp(move->replies->str, "+OK\r\n+OK\r\n") != 0) {
        live_fail(move->slots->live, error_new(ERROR_RUN, "cannot move slot %d: %s", move->slot,
                                               g_strdelimit(move->replies->str, "\r\n", ' ')));
    }
    step_after(move, 0);
}

/* One line answers AUTH, and one SETSLOT. */
static void on_replies(void *context, const char *bytes, size_t size)
{
    struct move *move = context;
    const char *text = g_string_append_len(move->replies, bytes, (gssize)size)->str;
    if (strchr(text, '\n') != strrchr(text, '\n')) {
        on_closed(move);
    }
}

static void set_slot(struct move *move, int node, const char *state, int other_node)
{
    static const struct link_handler handler = {.reply = on_replies, .closed = on_closed};
    struct live *live = move->slots->live;
    g_autofree char *number = g_strdup_printf("%d", move->slot);
    g_autoptr(GString) commands = g_string_new(NULL);
    resp_append_words(commands, WORDS("AUTH", ADMIN_USER, live->admin_password));
    resp_append_words(commands,
                      WORDS("CLUSTER", "SETSLOT", number, state, config_node_id(other_node).text));
    g_string_truncate(move->replies, 0);
    move->step++;
    move->connection = back_new(live, (struct route){node, SERVICE_REDIS, true}, &handler, move);
    back_send(move->connection, commands->str, commands->len);
}

/* Straight from server to server: the loop stands still meanwhile, so the proxy could not help. */
static bool migrate_keys(const struct machine *from, const struct machine *to, int slot)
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
    g_autoptr(GString) reply = console_ask(from->console, (const char *const *)words);
    return reply->str[0] == '+';
}

static bool serves_its_shard(const struct machine *machine)
{
    return machine_is_running(machine) &&
           roles_leader(machine->live->roles, machine->node % CLUSTER_SHARDS) == machine->node;
}

/* While another fault is in the way, it tries again and again. */
static void move_keys(struct move *move)
{
    struct live *live = move->slots->live;
    const struct machine *from = &live->machines[move->from_node];
    const struct machine *to = &live->machines[move->to_node];
    backs_settle(live);
    if (serves_its_shard(from) && serves_its_shard(to) && migrate_keys(from, to, move->slot)) {
        for (int lock = 0; lock < live->scenario->lock_count; lock++) {
            if (move->slots->of_lock[lock] == move->slot) {
                roles_place(live->roles, lock, config_shard_of_node(live->scenario, to->node));
            }
        }
        move->step++;
    }
    step_after(move, MIGRATION_US);
}

static void take_step(void *context)
{
    struct move *move = context;
    const struct roles *roles = move->slots->live->roles;
    int told = move->step - STEP_OWNER;
    g_clear_pointer(&move->connection, back_hang_up);
    if (move->step == STEP_IMPORTING) {
        set_slot(move, move->to_node, "IMPORTING", move->from_node);
    } else if (move->step == STEP_MIGRATING) {
        set_slot(move, move->from_node, "MIGRATING", move->to_node);
    } else if (move->step == STEP_KEYS) {
        move_keys(move);
    } else if (told < CLUSTER_SHARDS) {
        set_slot(move, roles_leader(roles, (move->to_node + told) % CLUSTER_SHARDS), "NODE",
                 roles_leader(roles, move->to_node % CLUSTER_SHARDS));
    } else {
        g_hash_table_remove(move->slots->moves, GINT_TO_POINTER(move->slot));
    }
}

void slots_move(struct slots *slots, int node)
{
    for (int lock = 0; lock < slots->live->scenario->lock_count; lock++) {
        if (is_movable(slots, node, lock)) {
            struct move *move = g_new(struct move, 1);
            *move = (struct move){.slots = slots,
                                  .slot = slots->of_lock[lock],
                                  .from_node = node,
                                  .to_node = destination(slots->live, node),
                                  .timer = {.fire = take_step, .context = move},
                                  .replies = g_string_new(NULL)};
            g_hash_table_insert(slots->moves, GINT_TO_POINTER(move->slot), move);
            take_step(move);
        }
    }
}
