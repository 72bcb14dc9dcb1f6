#include "reports/story/tale.h"

enum { MOST_FAULTS = 3 };

static bool matches(const struct note *note, uint32_t kinds, struct party party)
{
    return (KIND(note->event.kind) & kinds) != 0 &&
           (party.client == ANYBODY.client || same_party(party_of(&note->event), party));
}

int last_note(const struct tale *tale, int before, uint32_t kinds, struct party party)
{
    int note = MAX(before, 0) - 1;
    while (note >= 0 && !matches(&tale->notes[note], kinds, party)) {
        note--;
    }
    return note;
}

int next_note(const struct tale *tale, int after, uint32_t kinds, struct party party)
{
    for (int note = after + 1; after != NO_NOTE && note < tale->count; note++) {
        if (matches(&tale->notes[note], kinds, party)) {
            return note;
        }
    }
    return NO_NOTE;
}

int hold_numbered(const struct tale *tale, int64_t ref, struct party party)
{
    int hold = tale->count;
    do {
        hold = last_note(tale, hold, KIND(EVENT_HOLD), party);
    } while (hold != NO_NOTE && tale->notes[hold].event.ref != ref);
    return hold;
}

int tell(struct tale *tale, int note)
{
    if (note != NO_NOTE) {
        tale->notes[note].told = true;
    }
    return note;
}

bool took_long(const struct scenario *scenario, int client, int64_t from_us, int64_t to_us)
{
    int64_t lease_us = scenario->clients[MAX(client, 0)].group->lock.lease_us;
    return from_us != NO_VALUE && to_us - from_us > 4 * scenario->latency_us.high + lease_us / 100;
}

/* Its EVENT_HEAL, if the excerpt reaches that far. */
static int heal_of(const struct tale *tale, int fault)
{
    const struct event *fired = &tale->notes[fault].event;
    int heal = fault;
    while ((heal = next_note(tale, heal, KIND(EVENT_HEAL), ANYBODY)) != NO_NOTE) {
        const struct event *healed = &tale->notes[heal].event;
        if (healed->ref == fired->ref && healed->since_us == fired->t_us &&
            healed->client == fired->client && healed->node == fired->node) {
            break;
        }
    }
    return heal;
}

/* A lasting fault weighs as long as it lasted within the span. An instant that can take keys away
 * weighs as much as any, and another is only worth telling if nothing else explains the span. */
static int64_t weight_of(const struct tale *tale, int fault, struct range span_us)
{
    const struct event *fired = &tale->notes[fault].event;
    const struct fault_spec *spec = &tale->scenario->faults[fired->ref];
    int64_t length_us = span_us.high - span_us.low + 1;
    int64_t end_us = fired->t_us;
    if (fault_lasts(spec)) {
        int heal = heal_of(tale, fault);
        end_us = heal != NO_NOTE ? tale->notes[heal].event.t_us : FOREVER;
    }
    /* An eviction is told by the key that it takes. */
    if (fired->t_us > span_us.high || end_us < span_us.low || spec->kind == FAULT_EVICT) {
        return 0;
    }
    bool drastic = spec->kind == FAULT_CRASH || spec->kind == FAULT_FAILOVER ||
                   (spec->kind == FAULT_CLOCK_JUMP && fired->client < 0);
    int64_t shared_us = MIN(end_us, span_us.high) - MAX(fired->t_us, span_us.low) + 1;
    return drastic ? length_us : fault_lasts(spec) ? shared_us : length_us / 10 + 1;
}

static void tell_fault(struct tale *tale, int fault)
{
    const struct event *fired = &tale->notes[tell(tale, fault)].event;
    int heal = heal_of(tale, fault);
    bool frees_messages = fired->detail == FAULT_PAUSE || fired->detail == FAULT_PARTITION;
    if (frees_messages && heal < tale->start) {
        tell(tale, heal);
    }
}

void tell_faults(struct tale *tale, struct party party, struct range span_us)
{
    g_autoptr(GArray) array = g_array_new(FALSE, TRUE, sizeof(int64_t));
    int64_t *weights = (int64_t *)g_array_set_size(array, tale->count + 1)->data;
    for (int note = 0; note < tale->count; note++) {
        const struct event *event = &tale->notes[note].event;
        if (event->kind == EVENT_FAULT &&
            (event->client < 0 || same_party(party_of(event), party))) {
            weights[note] = weight_of(tale, note, span_us);
        }
    }
    int64_t least = 1;
    for (int told = 0; told < MOST_FAULTS; told++) {
        int heaviest = 0;
        for (int note = 1; note < tale->count; note++) {
            heaviest = weights[note] > weights[heaviest] ? note : heaviest;
        }
        if (weights[heaviest] < least) {
            return;
        }
        least = MAX(least, weights[heaviest] / 4);
        weights[heaviest] = 0;
        tell_fault(tale, heaviest);
    }
}

/* What happened to one party's key in one place. */
struct tenure {
    int grant;
    int renewal;
    int loss;
};

static bool is_at(const struct tale *tale, int note, int place)
{
    return place_of(tale->scenario, &tale->notes[note].event) == place;
}

static int find_grant(const struct tale *tale, struct party party, int hold, int place)
{
    int grant = hold != NO_NOTE ? hold : tale->start;
    do {
        grant = last_note(tale, grant, KIND(EVENT_ACQUIRE), party);
    } while (grant != NO_NOTE && !is_at(tale, grant, place));
    bool of_an_earlier_round = grant != NO_NOTE && hold != NO_NOTE &&
                               tale->notes[grant].event.t_us < tale->notes[hold].event.since_us;
    return of_an_earlier_round ? NO_NOTE : grant;
}

static struct tenure find_tenure(const struct tale *tale, struct party party, int hold, int place)
{
    struct tenure tenure = {find_grant(tale, party, hold, place), NO_NOTE, NO_NOTE};
    int from = tenure.grant != NO_NOTE ? tenure.grant : hold;
    for (int i = from + 1; from != NO_NOTE && i < tale->start && tenure.loss == NO_NOTE; i++) {
        const struct note *note = &tale->notes[i];
        if (!same_party(note->owner, party) || !is_at(tale, i, place)) {
            continue;
        }
        if (matches(note, KIND(EVENT_RENEW), party)) {
            tenure.renewal = i;
        } else if (matches(note, KEY_LEAVES, ANYBODY) ||
                   (matches(note, KEY_ARRIVES, ANYBODY) && !matches(note, KEY_ARRIVES, party))) {
            tenure.loss = i;
        }
    }
    return tenure;
}

/* A worker that learns of its grant at once needs no second line for that. */
static void tell_grant(struct tale *tale, int grant, int hold)
{
    tell(tale, grant);
    if (hold == NO_NOTE) {
        return;
    }
    const struct event *held = &tale->notes[hold].event;

    tale->notes[grant != NO_NOTE ? grant : hold].token = held->value;
    if (grant == NO_NOTE) {
        const uint32_t commands = KIND(EVENT_REFUSE) | KIND(EVENT_RENEW) | KIND(EVENT_COMMAND);
        int attempt = last_note(tale, hold, commands, party_of(held));
        tell(tale,
             attempt > last_note(tale, hold, KIND(EVENT_WAIT), party_of(held)) ? attempt : NO_NOTE);
        tell(tale, hold);
        return;
    }
    int64_t granted_us = tale->notes[grant].event.t_us;
    if (took_long(tale->scenario, held->client, granted_us, held->t_us)) {
        tell(tale, hold);
        tell_faults(tale, party_of(held), (struct range){granted_us, held->t_us});
    }
}

/* A loss that a fault could explain: neither another's doing nor the hold's proper end. */
static bool is_mishap(const struct tale *tale, int loss, struct party party, int hold)
{
    int end = next_note(tale, hold, HOLD_ENDS, party);
    return matches(&tale->notes[loss], KEY_LEAVES, party) &&
           (tale->notes[loss].event.kind != EVENT_RELEASE || end == NO_NOTE || end > loss);
}

/* A nested acquire that failed is why the worker dropped its work. */
static void tell_failed_reentry(struct tale *tale, struct party party, int hold)
{
    int note = hold;
    do {
        note = next_note(tale, note, KIND(EVENT_REENTER) | KIND(EVENT_WAIT), party);
    } while (note != NO_NOTE && tale->notes[note].event.kind == EVENT_REENTER &&
             tale->notes[note].event.detail == OUTCOME_OK);
    if (note != NO_NOTE && note < tale->start && tale->notes[note].event.kind == EVENT_REENTER) {
        tell(tale, note);
    }
}

int tell_tenure(struct tale *tale, struct party party, int hold)
{
    int first_grant = NO_NOTE;
    struct range trouble_us = {FOREVER, 0};
    for (int place = 0; place < place_count(tale->scenario); place++) {
        struct tenure tenure = find_tenure(tale, party, hold, place);
        tell(tale, tenure.grant);
        tell(tale, tenure.renewal);
        tell(tale, tenure.loss);
        if (first_grant == NO_NOTE || (tenure.grant != NO_NOTE && tenure.grant < first_grant)) {
            first_grant = tenure.grant;
        }
        int last_good = MAX(tenure.grant, tenure.renewal);
        if (tenure.loss != NO_NOTE && last_good != NO_NOTE &&
            is_mishap(tale, tenure.loss, party, hold)) {
            trouble_us.low = MIN(trouble_us.low, tale->notes[last_good].event.t_us);
            trouble_us.high = MAX(trouble_us.high, tale->notes[tenure.loss].event.t_us);
        }
    }
    tell_grant(tale, first_grant, hold);
    tell_failed_reentry(tale, party, hold);
    if (trouble_us.low <= trouble_us.high) {
        tell_faults(tale, party, trouble_us);
    }
    return first_grant;
}
