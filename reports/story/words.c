#include "reports/story/words.h"

#include <inttypes.h>
#include <string.h>

#include "sim/scenario/duration.h"
#include "sim/scenario/names.h"

void append_party(GString *out, const struct scenario *scenario, struct party party)
{
    if (party.client < 0) {
        g_string_append(out, "another client");
        return;
    }
    const struct client_spec *client = &scenario->clients[party.client];
    g_string_append(out, client->name);
    if (party.thread > 0 && client->group->threads > 1) {
        g_string_append_printf(out, "#%d", party.thread);
    }
}

/* What the blanks of a sentence are filled with. */
struct blanks {
    const struct scenario *scenario;
    struct party subject; /* %s */
    struct party other;   /* %o */
    int node;             /* %n */
    int64_t duration_us;  /* %d */
};

static void fill(GString *out, const char *format, const struct blanks *blanks)
{
    for (const char *next = format; *next != '\0'; next++) {
        if (*next != '%') {
            g_string_append_c(out, *next);
        } else if (*++next == 'd') {
            g_string_append(out, duration_rounded(blanks->duration_us).text);
        } else if (*next != 'n') {
            append_party(out, blanks->scenario, *next == 's' ? blanks->subject : blanks->other);
        } else if (blanks->scenario->redis.nodes > 1 && blanks->node >= 0) {
            g_string_append_printf(out, "redis-%d", blanks->node + 1);
        } else {
            g_string_append(out, "Redis");
        }
    }
}

void append_sentence(GString *out, const struct tale *tale, const char *format)
{
    const struct violation *violation = tale->violation;
    fill(out, format,
         &(struct blanks){tale->scenario, tale->subject, tale->other, violation->node,
                          violation->end_us - violation->start_us});
}

static const char *command_sentence(const struct note *note, bool foreign)
{
    enum operation operation = note->event.detail;
    switch (note->event.kind) {
    case EVENT_ACQUIRE:
        if (note->owner.client >= 0) {
            return foreign ? "%s overwrites %o's key"
                           : "%s acquires again a key that is still its own";
        }
        return "%s acquires the lock";
    case EVENT_REFUSE:
        return foreign ? "%s is refused, since %o has the key" : "%s is refused by its own key";
    case EVENT_RENEW:
        if (operation == OP_ACQUIRE) {
            return foreign ? "%s's acquire sets the TTL of %o's key" : "%s's acquire sets the TTL";
        }
        if (operation == OP_RELEASE && !foreign) {
            return "%s's release leaves the key, and sets its TTL";
        }
        return foreign ? "%s renews %o's key" : "%s renews";
    case EVENT_RELEASE:
        return foreign ? "%s deletes %o's key" : "%s releases the key";
    default:
        if (foreign || note->owner.client < 0) {
            return foreign ? "%s finds that the key is %o's" : "%s finds no key";
        }
        return operation == OP_RELEASE   ? "%s's release finds the key still its own, and leaves it"
               : operation == OP_ACQUIRE ? "%s tries to acquire again, and meets its own key"
                                         : "%s finds the key still its own";
    }
}

static const char *key_sentence(const struct event *event)
{
    if (event->kind != EVENT_VANISH) {
        return event->kind == EVENT_EXPIRE ? "%s's key expires" : "%s's key is carried over";
    }
    switch (event->detail) {
    case FAULT_CRASH:
        return "%s's key does not survive the restart";
    case FAULT_FAILOVER:
        return "%s's key is missing from the new primary";
    default:
        return "%s's key is evicted";
    }
}

static const char *const give_up_sentences[] = {
    [OUTCOME_REFUSED] = "%s gives up waiting, after %d",
    [OUTCOME_FAILED] = "%s's acquire ends in an error, so it gives up",
    [OUTCOME_CANCELLED] = "%s's acquire is cancelled",
    [OUTCOME_DIED] = "%s dies while it waits",
    [OUTCOME_UNFINISHED] = "the run ends with %s still waiting",
};

static const char *const unlocked_sentences[] = {
    [OUTCOME_OK] = "%s's release returns as if it had worked",
    [OUTCOME_REFUSED] = "%s's release answers that the lock isn't its own",
    [OUTCOME_FAILED] = "%s's release fails, after %d",
    [OUTCOME_CANCELLED] = "%s's release is cancelled",
    [OUTCOME_UNFINISHED] = "%s's release never returns",
};

static const char *worker_sentence(const struct event *event)
{
    enum outcome outcome = MIN(event->detail, OUTCOME_UNFINISHED);
    switch (event->kind) {
    case EVENT_WAIT:
        return "%s asks for the lock";
    case EVENT_GIVE_UP:
        return give_up_sentences[outcome] != NULL ? give_up_sentences[outcome] : "%s stops waiting";
    case EVENT_HOLD:
        return "%s is told that it holds the lock";
    case EVENT_UNLOCK:
        return "%s ends its work and calls release";
    case EVENT_LOST:
        return outcome == OUTCOME_EXPIRED ? "%s's validity runs out, so it stops believing"
                                          : "%s is told that it has lost the lock";
    case EVENT_DROP:
        return outcome == OUTCOME_DIED ? "%s dies holding the lock"
                                       : "the run ends with %s still believing";
    case EVENT_UNLOCKED:
        return unlocked_sentences[outcome] != NULL ? unlocked_sentences[outcome]
                                                   : "%s's release ends";
    case EVENT_REENTER:
        return outcome == OUTCOME_REFUSED ? "%s's nested acquire is refused, so it drops its work"
                                          : "%s's nested acquire fails, so it drops its work";
    case EVENT_READ:
        return "%s reads the resource";
    case EVENT_WRITE:
        return "the resource accepts %s's write";
    default:
        return "the run ends";
    }
}

static const struct {
    const char *on_client;
    const char *on_server;
} fault_sentences[FAULT_KIND_COUNT] = {
    [FAULT_PAUSE] = {"%s is paused", "%n stalls"},
    [FAULT_CRASH] = {"%s crashes", "%n crashes"},
    [FAULT_CANCEL] = {"%s is interrupted", NULL},
    [FAULT_PARTITION] = {"%s is cut off", "%n is cut off"},
    [FAULT_DELAY] = {"%s's messages are delayed by %d", "%n's messages are delayed by %d"},
    [FAULT_RESET] = {"%s's connections are reset", "%n's connections are reset"},
    [FAULT_CLOCK_JUMP] = {"%s's wall clock jumps by %d", "%n's clock jumps by %d"},
    [FAULT_CLOCK_DRIFT] = {"%s's clocks run", "%n's clock runs"},
    [FAULT_EVICT] = {NULL, "%n evicts the held keys"},
    [FAULT_FLUSH_SCRIPTS] = {NULL, "%n forgets its scripts"},
    [FAULT_FILL_MEMORY] = {NULL, "%n is out of memory"},
    [FAULT_FAILOVER] = {NULL, "%n fails over to a replica"},
    [FAULT_MOVE_SLOT] = {NULL, "the lock's slot moves"},
};

static const char *fault_sentence(const struct event *event, const struct fault_spec *spec)
{
    bool on_client = event->client >= 0;
    if (event->kind == EVENT_HEAL && spec->kind == FAULT_PARTITION) {
        return on_client ? "%s's partition heals" : "%n's partition heals";
    }
    if (event->kind == EVENT_HEAL) {
        return !on_client                    ? "%n resumes"
               : spec->part == PART_WATCHDOG ? "%s's watchdog resumes"
                                             : "%s resumes";
    }
    if (spec->part != PART_PROCESS) {
        return spec->kind == FAULT_CRASH     ? "%s's worker dies, and its process lives on"
               : spec->part == PART_WATCHDOG ? "%s's watchdog is paused"
                                             : "%s's worker is paused";
    }
    const char *sentence =
        on_client ? fault_sentences[spec->kind].on_client : fault_sentences[spec->kind].on_server;
    return sentence != NULL ? sentence : fault_kinds[spec->kind].name;
}

static void append_far_end(GString *out, const struct fault_spec *spec)
{
    static const char *const names[] = {[FROM_REDIS] = " from Redis",
                                        [FROM_RESOURCE] = " from the resource",
                                        [FROM_ALL] = " from everything",
                                        [FROM_CLIENTS] = " from its clients",
                                        [FROM_PRIMARY] = " from the primary"};
    if (spec->from == FROM_NODE) {
        g_string_append_printf(out, " from redis-%d", spec->from_node + 1);
    } else {
        g_string_append(out, names[spec->from]);
    }
}

static void append_moment(GString *out, const struct moment *moment)
{
    const char *operation =
        moment->operation == OP_RENEW ? "renewal" : operation_names[moment->operation];
    g_string_append(out, moment->side == MOMENT_BEFORE ? ", just before " : ", just after ");
    if (moment->command == NULL) {
        bool may_go_on = moment->side == MOMENT_AFTER && moment->operation != OP_WRITE;
        g_string_append_printf(out, "the %s%s", operation, may_go_on ? "'s first command" : "");
        return;
    }
    g_string_append(out, strcmp(moment->command, "ANY") == 0 ? "a command" : moment->command);
    g_string_append_printf(out, *operation != '\0' ? " in the %s" : "%s", operation);
}

static void append_fault_details(GString *out, const struct event *event,
                                 const struct fault_spec *spec)
{
    if (spec->kind == FAULT_PARTITION) {
        append_far_end(out, spec);
    } else if (spec->kind == FAULT_CLOCK_DRIFT) {
        g_string_append_printf(out, " at %g times the true rate", spec->rate);
    }
    if (event->deadline_us != NO_VALUE && spec->for_us.low < FOREVER) {
        g_string_append_printf(out, spec->kind == FAULT_CRASH ? ", and is down for %s" : " for %s",
                               duration_rounded(event->deadline_us - event->t_us).text);
    }
    if (spec->direction != DIRECTION_BOTH) {
        g_string_append(out, spec->direction == DIRECTION_REPLIES ? " (replies only)"
                                                                  : " (requests only)");
    }
    if (spec->when.side != MOMENT_NONE) {
        append_moment(out, &spec->when);
    }
}

static void append_nodes(GString *out, uint64_t nodes)
{
    for (const char *lead = " on redis-"; nodes != 0; nodes &= nodes - 1) {
        g_string_append_printf(out, "%s%d", lead, __builtin_ctzll(nodes) + 1);
        lead = __builtin_popcountll(nodes) == 2 ? " and " : ", ";
    }
}

static void append_key_details(GString *out, const struct tale *tale, const struct note *note)
{
    const struct event *event = &note->event;
    const struct lock_spec *lock = &tale->scenario->locks[event->lock];
    if (event->kind == EVENT_ACQUIRE && event->lock != tale->violation->lock) {
        g_string_append_printf(out, " under another key, %s", lock->key);
    }
    if ((KIND(event->kind) & (KEY_ARRIVES | KIND(EVENT_RENEW))) == 0) {
        return;
    }
    if (event->deadline_us == NO_VALUE) {
        g_string_append(out, ", with no TTL");
    } else {
        g_string_append_printf(out, ", until %s", duration_stamp(event->deadline_us).text);
    }
    int64_t lease_us =
        event->client >= 0 ? tale->scenario->clients[event->client].group->lock.lease_us : FOREVER;
    if (event->value != NO_VALUE && event->value > lease_us / MILLISECOND + 1) {
        g_string_append_printf(
            out, ": a TTL of %s, for a lease of %s",
            duration_exact(MIN(event->value, DURATION_MAX_US / MILLISECOND) * MILLISECOND).text,
            duration_exact(lease_us).text);
    }
}

void append_note(GString *out, const struct tale *tale, const struct note *note, uint64_t nodes)
{
    const struct event *event = &note->event;
    struct blanks blanks = {tale->scenario, party_of(event), note->owner, event->node,
                            event->since_us != NO_VALUE ? event->t_us - event->since_us : 0};
    if (event->kind == EVENT_FAULT || event->kind == EVENT_HEAL) {
        const struct fault_spec *spec = &tale->scenario->faults[event->ref];
        blanks.duration_us = event->value != NO_VALUE ? event->value : 0;
        fill(out, fault_sentence(event, spec), &blanks);
        if (event->kind == EVENT_FAULT) {
            append_fault_details(out, event, spec);
        }
        return;
    }
    bool foreign = note->owner.client >= 0 && !same_party(note->owner, party_of(event));
    bool is_command = event->kind <= EVENT_COMMAND;
    bool at_redis = event->kind <= EVENT_INHERIT;
    fill(out,
         is_command ? command_sentence(note, foreign)
         : at_redis ? key_sentence(event)
                    : worker_sentence(event),
         &blanks);
    append_nodes(out, nodes);
    bool tokens_matter =
        tale->violation->property == PROPERTY_TOKEN_ORDER ||
        (tale->violation->property == PROPERTY_STALE_WRITE && tale->scenario->fencing);
    if (note->token != NO_VALUE && tokens_matter) {
        g_string_append_printf(out, " with token %" PRId64, note->token);
    }
    if (at_redis) {
        append_key_details(out, tale, note);
    }
    bool travelled = is_command || event->kind == EVENT_READ || event->kind == EVENT_WRITE;
    if (travelled && took_long(tale->scenario, event->client, event->since_us, event->t_us)) {
        g_string_append_printf(out, " (sent at %s)", duration_stamp(event->since_us).text);
    }
}
