/* A lock is a hash with one field, as Redisson's is. The field names one claim and no other, so a
 * command that is late or repeated can't touch a later hold. Each redis.call costs about as much as
 * a whole plain command, so the scripts make as few as they can. */
#include "lib/core/scripts.h"

#include <string.h>

#include "lib/core/cluster.h"

#define CHANNEL_PREFIX "redisson_lock__channel:"

const char *const wl_scripts[WL_SCRIPT_COUNT] = {
    /* KEYS: lock, counter, marker. ARGV: field, lease, not-after.
     *
     * The token is the clock, unless the counter is ahead. The counter then also notes when it was
     * set, and moves on by half of the time since. So the clock still catches up, and two copies of
     * it that have parted don't give the same token, which fencing could not tell apart. */
    [WL_SCRIPT_ACQUIRE] = "local ttl = redis.call('pttl', KEYS[1]) "
                          "if ttl ~= -2 then return -2 - ttl end "
                          "local time = redis.call('time') "
                          "local now = time[1] * 1000000 + time[2] "
                          "local seen = redis.call('mget', KEYS[2], KEYS[3]) "
                          "if seen[2] or now > ARGV[3] + 0 then return time end "
                          "local token = now "
                          "if seen[1] and (tonumber(seen[1]) or now) >= now then "
                          "local last, at = string.match(seen[1], '^(%d*) ?(%d*)') "
                          "last = tonumber(last) or 0 "
                          "local step = math.abs(now - (tonumber(at) or last)) % 1000000 / 2 "
                          "token = math.max(now, last + 1 + math.floor(step)) "
                          "end "
                          "redis.call('set', KEYS[2], "
                          "string.format(token > now and '%.0f %.0f' or '%.0f', token, now)) "
                          "redis.call('hset', KEYS[1], ARGV[1], '1') "
                          "redis.call('pexpire', KEYS[1], ARGV[2]) "
                          "return token",
    /* KEYS: locks. ARGV: lease, fields. A key of the wrong type must not stop the others. */
    [WL_SCRIPT_RENEW] = "local gone = {} "
                        "for i = 1, #KEYS do "
                        "if redis.pcall('hexists', KEYS[i], ARGV[i + 1]) == 1 "
                        "then redis.call('pexpire', KEYS[i], ARGV[1]) "
                        "else gone[#gone + 1] = i end "
                        "end "
                        "return gone",
    /* KEYS: lock, [marker]. ARGV: field, verb, channel, [the marker's end]. A full server allows
     * HDEL, and lets a script that has tried one write go on. An ACL may forbid the channel. */
    [WL_SCRIPT_RELEASE] = "local mine = redis.call('hdel', KEYS[1], ARGV[1]) "
                          "if mine == 1 then redis.pcall(ARGV[2], ARGV[3], '0') end "
                          "if KEYS[2] then redis.call('set', KEYS[2], '1', 'pxat', ARGV[4]) end "
                          "return mine",
    /* KEYS: lock, counter. ARGV: field, token. */
    [WL_SCRIPT_RAISE] =
        "if redis.call('hexists', KEYS[1], ARGV[1]) == 0 then return 0 end "
        "local last = string.match(redis.call('get', KEYS[2]) or '', '^%d*') "
        "if (tonumber(last) or 0) < ARGV[2] + 0 then "
        "local time = redis.call('time') "
        "redis.call('set', KEYS[2], string.format('%s %s%06d', ARGV[2], time[1], time[2])) "
        "end "
        "return 1",
    /* KEYS: lock. ARGV: verb, channel. */
    [WL_SCRIPT_FORCE] = "local found = redis.call('del', KEYS[1]) "
                        "if found == 1 then redis.pcall(ARGV[1], ARGV[2], '0') end "
                        "return found",
};

static bool is_cluster(const struct wl_core *core)
{
    return core->settings.topology == WL_TOPOLOGY_CLUSTER;
}

/* Whether Redisson's channel for this name is in the name's own slot. */
static bool shares_slot_with_channel(struct wl_text name)
{
    const char *open = memchr(name.bytes, '{', name.size);
    const char *from = open != NULL ? open : name.bytes;
    const char *close = memchr(from, '}', name.size - (from - name.bytes));
    return open != NULL ? close != NULL && close > open + 1 : close == NULL && name.size > 0;
}

void wl_channel_name(const struct wl_core *core, const struct wl_lock *lock,
                     struct wl_channel_name *name)
{
    struct wl_text text = wl_lock_name(lock);
    struct wl_text *parts = name->parts;
    if (is_cluster(core) && !shares_slot_with_channel(text)) {
        /* Redisson can't use such a name in a cluster, so the channel is ours to choose. */
        parts[0] = WL_LITERAL(CHANNEL_PREFIX "{");
        parts[1] = wl_text_of_number(&name->digits, wl_cluster_tag(core, lock->slot));
        parts[2] = WL_LITERAL("}");
        parts[3] = text;
        name->count = 4;
    } else if (memchr(text.bytes, '{', text.size) != NULL) {
        parts[0] = WL_LITERAL(CHANNEL_PREFIX);
        parts[1] = text;
        name->count = 2;
    } else {
        parts[0] = WL_LITERAL(CHANNEL_PREFIX "{");
        parts[1] = text;
        parts[2] = WL_LITERAL("}");
        name->count = 3;
    }
}

/* After NOSCRIPT the text is sent once, which also loads it. */
static void begin(struct wl_core *core, struct wl_node *node, enum wl_script script,
                  size_t key_count, size_t argument_count)
{
    struct wl_command *command = &core->command;
    wl_command_begin(command, 3 + key_count + argument_count);
    command->script = (int)script;
    if ((node->missing_scripts & 1U << script) != 0) {
        node->missing_scripts &= ~(1U << script);
        wl_command_add(command, WL_LITERAL("EVAL"));
        wl_command_add(command, wl_text_of(wl_scripts[script]));
    } else {
        wl_command_add(command, WL_LITERAL("EVALSHA"));
        wl_command_add(command, (struct wl_text){core->shas[script], WL_SHA_SIZE});
    }
    wl_command_add_number(command, (int64_t)key_count);
}

/* A word of up to three parts: the stem; in a cluster, a tag for the lock's slot; the claim's id.
 */
static void add_word(struct wl_core *core, struct wl_text stem, const struct wl_lock *beside,
                     const struct wl_claim *claim)
{
    struct wl_digits tag;
    struct wl_digits number;
    struct wl_text parts[6] = {stem};
    size_t count = 1;
    if (beside != NULL && is_cluster(core)) {
        parts[count++] = WL_LITERAL("{");
        parts[count++] = wl_text_of_number(&tag, wl_cluster_tag(core, beside->slot));
        parts[count++] = WL_LITERAL("}");
    }
    if (claim != NULL) {
        parts[count++] = (struct wl_text){core->id, sizeof core->id};
        parts[count++] = wl_text_of_number(&number, claim->number);
    }
    wl_command_add_joined(&core->command, parts, count);
}

static void add_counter(struct wl_core *core, const struct wl_lock *lock)
{
    add_word(core, WL_LITERAL(WL_OWN_PREFIX "token"), lock, NULL);
}

static void add_marker(struct wl_core *core, const struct wl_claim *claim)
{
    add_word(core, WL_LITERAL(WL_OWN_PREFIX "void:"), claim->lock, claim);
}

static void add_field(struct wl_core *core, const struct wl_claim *claim)
{
    add_word(core, WL_LITERAL(""), NULL, claim);
}

static void add_announcement(struct wl_core *core, const struct wl_node *node,
                             const struct wl_lock *lock)
{
    struct wl_channel_name name;
    wl_channel_name(core, lock, &name);
    wl_command_add(&core->command, wl_text_of(node->has_sharded_channels ? "spublish" : "publish"));
    wl_command_add_joined(&core->command, name.parts, name.count);
}

void wl_script_acquire(struct wl_core *core, struct wl_node *node, const struct wl_claim *claim,
                       int64_t not_after_us)
{
    begin(core, node, WL_SCRIPT_ACQUIRE, 3, 3);
    wl_command_add(&core->command, wl_lock_name(claim->lock));
    add_counter(core, claim->lock);
    add_marker(core, claim);
    add_field(core, claim);
    wl_command_add_number(&core->command, claim->lease_us / 1000);
    wl_command_add_number(&core->command, not_after_us);
}

void wl_script_renew(struct wl_core *core, struct wl_node *node, struct wl_claim *const *claims,
                     size_t count)
{
    begin(core, node, WL_SCRIPT_RENEW, count, 1 + count);
    for (size_t i = 0; i < count; i++) {
        wl_command_add(&core->command, wl_lock_name(claims[i]->lock));
    }
    wl_command_add_number(&core->command, claims[0]->lease_us / 1000);
    for (size_t i = 0; i < count; i++) {
        add_field(core, claims[i]);
    }
}

void wl_script_release(struct wl_core *core, struct wl_node *node, const struct wl_claim *claim,
                       int64_t void_until_us)
{
    bool voids = void_until_us > 0;
    begin(core, node, WL_SCRIPT_RELEASE, 1 + voids, 3 + voids);
    wl_command_add(&core->command, wl_lock_name(claim->lock));
    if (voids) {
        add_marker(core, claim);
    }
    add_field(core, claim);
    add_announcement(core, node, claim->lock);
    if (voids) {
        wl_command_add_number(&core->command, void_until_us / 1000 + 1);
    }
}

void wl_script_raise(struct wl_core *core, struct wl_node *node, const struct wl_claim *claim)
{
    begin(core, node, WL_SCRIPT_RAISE, 2, 2);
    wl_command_add(&core->command, wl_lock_name(claim->lock));
    add_counter(core, claim->lock);
    add_field(core, claim);
    wl_command_add_number(&core->command, claim->token);
}

void wl_script_force(struct wl_core *core, struct wl_node *node, const struct wl_lock *lock)
{
    begin(core, node, WL_SCRIPT_FORCE, 1, 2);
    wl_command_add(&core->command, wl_lock_name(lock));
    add_announcement(core, node, lock);
}
