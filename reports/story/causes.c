#include "reports/story/causes.h"

static const struct event *event_of(const struct tale *tale, int note)
{
    return &tale->notes[note].event;
}

static int last_hold(const struct tale *tale, int before, struct party party)
{
    return last_note(tale, before, KIND(EVENT_HOLD), party);
}

/* The faults on the subject between two notes. */
static void tell_faults_between(struct tale *tale, int from, int to)
{
    if (from != NO_NOTE && to != NO_NOTE) {
        tell_faults(tale, tale->subject,
                    (struct range){event_of(tale, from)->t_us, event_of(tale, to)->t_us});
    }
}

/* The faults that held a message up, if it was late. */
static void tell_journey(struct tale *tale, int note)
{
    const struct event *event = note != NO_NOTE ? event_of(tale, tell(tale, note)) : NULL;
    if (event != NULL && took_long(tale->scenario, event->client, event->since_us, event->t_us)) {
        tell_faults(tale, party_of(event), (struct range){event->since_us, event->t_us});
    }
}

/* The first of these that happens at the violation's last instant. */
static void tell_ending(struct tale *tale, uint32_t kinds, struct party party)
{
    int note = tale->start - 1;
    do {
        note = next_note(tale, note, kinds, party);
    } while (note != NO_NOTE && event_of(tale, note)->t_us < tale->violation->end_us);
    tell(tale, note);
}

/* A violation that needs a running or healthy worker can begin with the end of a fault. */
static void tell_waking(struct tale *tale, struct party party)
{
    int heal = last_note(tale, tale->start, KIND(EVENT_HEAL), party);
    if (heal != NO_NOTE && event_of(tale, heal)->t_us == tale->violation->start_us) {
        tell_faults(tale, party,
                    (struct range){event_of(tale, heal)->since_us, event_of(tale, heal)->t_us});
    }
}

static void tell_believer(struct tale *tale, struct party party)
{
    int hold = last_hold(tale, tale->start, party);
    tell_tenure(tale, party, hold);
    tell_waking(tale, party);
    tell_ending(tale, HOLD_ENDS | KIND(EVENT_FAULT), party);
}

static void tell_overlap(struct tale *tale)
{
    tell_believer(tale, tale->other);
    tell_believer(tale, tale->subject);
}

static void tell_silent_loss(struct tale *tale)
{
    tell_believer(tale, tale->subject);
    if (tale->other.client >= 0) {
        tell(tale, last_note(tale, tale->start, KEY_ARRIVES, tale->other));
    }
}

/* A hold's tenure and its use of the resource, up to one access. */
static int tell_access(struct tale *tale, int access)
{
    if (access == NO_NOTE) {
        return NO_NOTE;
    }
    struct party party = party_of(event_of(tale, access));
    int hold = hold_numbered(tale, event_of(tale, access)->ref, party);
    tell_tenure(tale, party, hold);
    tell(tale, next_note(tale, hold, KIND(EVENT_READ), party));
    tell_journey(tale, access);
    return hold;
}

static void tell_stale_write(struct tale *tale)
{
    const uint32_t accesses = KIND(EVENT_READ) | KIND(EVENT_WRITE);
    int write = last_note(tale, tale->start, KIND(EVENT_WRITE), tale->subject);
    if (write == NO_NOTE) {
        return;
    }
    int hold = tell_access(tale, write);
    int end = next_note(tale, hold, HOLD_ENDS, tale->subject);
    tell(tale, end < write ? end : NO_NOTE);

    int between = write;
    do {
        between = last_note(tale, between, accesses, tale->other);
    } while (between != NO_NOTE && event_of(tale, between)->ref == event_of(tale, write)->ref);
    /* What becomes of the other hold afterwards is beside the point. */
    struct tale until_then = *tale;
    until_then.start = between + 1;
    tell_access(&until_then, between);
}

/* The subject's command on another's key. */
static int find_trespass(const struct tale *tale, enum event_kind kind)
{
    int note = tale->start;
    do {
        note = last_note(tale, note, KIND(kind), tale->subject);
    } while (note != NO_NOTE && same_party(tale->notes[note].owner, tale->subject));
    return note;
}

static void tell_trespass(struct tale *tale, enum event_kind kind)
{
    int trespass = find_trespass(tale, kind);
    if (trespass == NO_NOTE) {
        return;
    }
    const struct event *command = event_of(tale, trespass);
    tell_journey(tale, trespass);
    tell(tale, last_note(tale, trespass, KEY_ARRIVES, tale->notes[trespass].owner));

    /* A late command belongs to the round in which it was sent. */
    int sent = trespass;
    while (sent > 0 && event_of(tale, sent - 1)->t_us > command->since_us) {
        sent--;
    }
    int hold = last_hold(tale, sent, tale->subject);
    int wait = last_note(tale, sent, KIND(EVENT_WAIT), tale->subject);
    if (wait > hold && (command->detail == OP_ACQUIRE || hold == NO_NOTE)) {
        tell(tale, wait);
        tell(tale, last_note(tale, trespass, KIND(EVENT_REFUSE), tale->subject));
        return;
    }
    tell_tenure(tale, tale->subject, hold);
    int end = next_note(tale, hold, HOLD_ENDS, tale->subject);
    tell(tale, end < trespass ? end : NO_NOTE);
    int check = last_note(tale, trespass, KIND(EVENT_COMMAND), tale->subject);
    if (check > hold && event_of(tale, check)->detail == command->detail) {
        tell(tale, check);
    }
}

static void tell_foreign_release(struct tale *tale)
{
    tell_trespass(tale, EVENT_RELEASE);
}

static void tell_foreign_renewal(struct tale *tale)
{
    tell_trespass(tale, EVENT_RENEW);
}

static void tell_token_order(struct tale *tale)
{
    int later = last_hold(tale, tale->start, tale->subject);
    int earlier = last_hold(tale, tale->start, tale->other);
    if (earlier == later) {
        earlier = last_hold(tale, later, tale->other);
        while (earlier != NO_NOTE &&
               event_of(tale, earlier)->value < event_of(tale, later)->value) {
            earlier = last_hold(tale, earlier, tale->other);
        }
    }
    int first_grant = tell_tenure(tale, tale->other, earlier);
    int second_grant = tell_tenure(tale, tale->subject, later);
    tell_faults_between(tale, first_grant, second_grant);
}

static void tell_overlong_lease(struct tale *tale)
{
    int command =
        last_note(tale, tale->start, KIND(EVENT_ACQUIRE) | KIND(EVENT_RENEW), tale->subject);
    int grant = tell(tale, last_note(tale, tale->start, KIND(EVENT_ACQUIRE), tale->subject));
    tell(tale, last_note(tale, grant, KIND(EVENT_WAIT), tale->subject));
    tell(tale, last_note(tale, command, KIND(EVENT_RENEW), tale->subject) > grant
                   ? last_note(tale, command, KIND(EVENT_RENEW), tale->subject)
                   : NO_NOTE);
    tell_journey(tale, command);
}

static void tell_missed_renewal(struct tale *tale)
{
    int hold = last_hold(tale, tale->start, tale->subject);
    int grant = tell_tenure(tale, tale->subject, hold);
    int end = tell(tale, next_note(tale, hold, KIND(EVENT_LOST), tale->subject));
    int renewal = last_note(tale, tale->start, KIND(EVENT_RENEW), tale->subject);
    int confirmed = last_note(tale, tale->start, KIND(EVENT_RENEWED), tale->subject);
    /* A renewal whose answer never came is where the trouble starts, as much as a missing one. */
    tell_faults_between(tale, MAX(grant, MIN(renewal, confirmed)), end);
}

/* An acquire that ran in Redis although its worker never heard so. */
static void tell_unheard_grant(struct tale *tale, int grant)
{
    int wait = tell(tale, last_note(tale, grant, KIND(EVENT_WAIT), tale->subject));
    int failure = tell(tale, next_note(tale, wait, KIND(EVENT_GIVE_UP), tale->subject));
    int retry = next_note(tale, grant, KIND(EVENT_REFUSE) | KIND(EVENT_COMMAND), tale->subject);
    int reaction =
        failure != NO_NOTE && (retry == NO_NOTE || failure < retry) ? failure : tell(tale, retry);
    tell_journey(tale, grant);
    tell_faults_between(tale, grant, MAX(grant, reaction));
}

/* A hold that ended and left its key behind. Returns the note of its end. */
static int tell_incomplete_release(struct tale *tale, int hold)
{
    int end = next_note(tale, hold, HOLD_ENDS, tale->subject);
    /* A death is told by the crash. */
    tell(tale, end != NO_NOTE && event_of(tale, end)->kind != EVENT_DROP ? end : NO_NOTE);
    int returned = tell(tale, next_note(tale, end, KIND(EVENT_UNLOCKED), tale->subject));
    tell_faults_between(tale, end, MAX(end, returned));
    tell_tenure(tale, tale->subject, hold);
    return end;
}

/* A key whose owner doesn't believe in it: how it stopped believing or never began, and what kept
 * the key alive. */
static void tell_abandoned_key(struct tale *tale)
{
    int grant = tale->start;
    do {
        grant = last_note(tale, grant, KIND(EVENT_ACQUIRE), tale->subject);
    } while (grant != NO_NOTE && same_party(tale->notes[grant].owner, tale->subject));
    int hold = last_hold(tale, tale->start, tale->subject);
    if (grant != NO_NOTE &&
        (hold < grant || event_of(tale, hold)->since_us > event_of(tale, grant)->t_us)) {
        tell_unheard_grant(tale, grant);
    }
    tell(tale, grant);
    int abandoned = hold > grant ? tell_incomplete_release(tale, hold) : grant;
    tell_waking(tale, tale->subject);
    int first_renewal = tell(tale, next_note(tale, abandoned, KIND(EVENT_RENEW), tale->subject));
    if (first_renewal != NO_NOTE) {
        tell(tale, last_note(tale, tale->count, KIND(EVENT_RENEW), tale->subject));
    }
    tell_ending(tale, KEY_LEAVES | KIND(EVENT_HOLD) | KIND(EVENT_END), ANYBODY);
}

static void tell_stall(struct tale *tale)
{
    int wait = tell(tale, last_note(tale, tale->start, KIND(EVENT_WAIT), tale->subject));
    int refusal = last_note(tale, tale->start, KIND(EVENT_REFUSE), tale->subject);
    tell(tale, refusal > wait ? refusal : NO_NOTE);
    int freed = tell(tale, last_note(tale, tale->start, KEY_LEAVES, ANYBODY));
    if (freed != NO_NOTE) {
        tell(tale, last_note(tale, freed, KEY_ARRIVES, tale->notes[freed].owner));
    }
    int asleep = MAX(wait, refusal);
    if (asleep != NO_NOTE) {
        tell_faults(tale, tale->subject,
                    (struct range){event_of(tale, asleep)->t_us, tale->violation->start_us});
    }
    tell_ending(tale, KIND(EVENT_ACQUIRE) | KIND(EVENT_GIVE_UP), ANYBODY);
}

static const struct {
    void (*tell)(struct tale *tale);
    const char *sentence;
} causes[PROPERTY_COUNT] = {
    [PROPERTY_OVERLAP] = {tell_overlap, "%o and %s both believe that they hold the lock, for %d"},
    [PROPERTY_STALE_WRITE] = {tell_stale_write, "%o has used the resource since %s read it"},
    [PROPERTY_SILENT_LOSS] = {tell_silent_loss, "%s works on for %d without owning the key"},
    [PROPERTY_FOREIGN_RELEASE] = {tell_foreign_release, "%s has freed a lock that %o owned"},
    [PROPERTY_FOREIGN_RENEWAL] = {tell_foreign_renewal, "%s has moved the end of %o's lease"},
    [PROPERTY_TOKEN_ORDER] = {tell_token_order,
                              "%s's hold came after %o's, but its token is no greater"},
    [PROPERTY_OVERLONG_LEASE] = {tell_overlong_lease,
                                 "if %s died now, its key would outlast the lease"},
    [PROPERTY_MISSED_RENEWAL] = {tell_missed_renewal,
                                 "%s has lost the lock, although it was healthy and could renew"},
    [PROPERTY_ORPHAN] = {tell_abandoned_key,
                         "the key stays for %d, while %s is healthy and doesn't believe in it"},
    [PROPERTY_LEAK] = {tell_abandoned_key,
                       "the key stays for %d, beyond its lease, while %s doesn't believe in it"},
    [PROPERTY_STALL] = {tell_stall, "the lock stays free for %d while %s waits for it"},
};

void tell_causes(struct tale *tale)
{
    causes[tale->violation->property].tell(tale);
}

const char *violation_sentence(const struct tale *tale)
{
    return causes[tale->violation->property].sentence;
}
