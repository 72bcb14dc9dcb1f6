#include "reports/story/excerpt.h"

enum { RING_SIZE = 32, DETAIL_COUNT = 16 };
enum role { ROLE_SUBJECT, ROLE_OTHER, ROLE_BYSTANDER, ROLE_COUNT };
enum phase { PHASE_BEFORE, PHASE_EARLY, PHASE_LATE, PHASE_COUNT };

struct ring {
    int64_t count;
    struct note notes[RING_SIZE];
};

struct excerpt {
    const struct scenario *scenario;
    struct violation violation;
    int64_t order;
    GHashTable *owners; /* of the keys that exist, by lock and place */
    struct ring *rings[ROLE_COUNT][EVENT_KIND_COUNT][DETAIL_COUNT][PHASE_COUNT];
    GPtrArray *used_rings;
};

struct excerpt *excerpt_new(const struct scenario *scenario, const struct violation *violation)
{
    struct excerpt *excerpt = g_new0(struct excerpt, 1);
    excerpt->scenario = scenario;
    excerpt->violation = *violation;
    excerpt->owners = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    excerpt->used_rings = g_ptr_array_new_with_free_func(g_free);
    return excerpt;
}

/* Returns the owner that the event found. */
static struct party follow_owner(struct excerpt *excerpt, const struct event *event)
{
    if (event->kind > EVENT_INHERIT) {
        return NOBODY;
    }
    const struct scenario *scenario = excerpt->scenario;
    void *key = GINT_TO_POINTER(event->lock * place_count(scenario) + place_of(scenario, event));
    struct party *owner = g_hash_table_lookup(excerpt->owners, key);
    if (owner == NULL) {
        owner = g_memdup2(&NOBODY, sizeof *owner);
        g_hash_table_insert(excerpt->owners, key, owner);
    }
    struct party found = *owner;
    if (KIND(event->kind) & (KEY_ARRIVES | KEY_LEAVES)) {
        *owner = KIND(event->kind) & KEY_ARRIVES ? party_of(event) : NOBODY;
    }
    return found;
}

static bool concerns(const struct note *note, struct party party)
{
    bool takes_key = KIND(note->event.kind) & (KEY_ARRIVES | KEY_LEAVES);
    return same_party(party_of(&note->event), party) ||
           (takes_key && same_party(note->owner, party));
}

static enum role role_in(const struct violation *violation, const struct note *note)
{
    if (concerns(note, (struct party){violation->client, violation->thread})) {
        return ROLE_SUBJECT;
    }
    return concerns(note, (struct party){violation->other_client, violation->other_thread})
               ? ROLE_OTHER
               : ROLE_BYSTANDER;
}

static void keep(struct excerpt *excerpt, enum role role, const struct note *note)
{
    struct ring **phases =
        excerpt->rings[role][note->event.kind][note->event.detail % DETAIL_COUNT];
    enum phase phase = PHASE_BEFORE;
    if (note->event.t_us > excerpt->violation.start_us) {
        bool full = phases[PHASE_EARLY] != NULL && phases[PHASE_EARLY]->count == RING_SIZE;
        phase = full ? PHASE_LATE : PHASE_EARLY;
    }
    if (phases[phase] == NULL) {
        phases[phase] = g_new0(struct ring, 1);
        g_ptr_array_add(excerpt->used_rings, phases[phase]);
    }
    phases[phase]->notes[phases[phase]->count++ % RING_SIZE] = *note;
}

void excerpt_event(struct excerpt *excerpt, const struct event *event)
{
    const struct lock_spec *locks = excerpt->scenario->locks;
    const struct violation *violation = &excerpt->violation;
    if (event->t_us > violation->end_us ||
        (event->lock >= 0 && locks[event->lock].resource != locks[violation->lock].resource)) {
        return;
    }
    struct note note = {.event = *event,
                        .order = excerpt->order++,
                        .owner = follow_owner(excerpt, event),
                        .token = NO_VALUE};
    enum role role = role_in(violation, &note);
    bool shared =
        event->client < 0 || KIND(event->kind) & (KEY_ARRIVES | KEY_LEAVES | KIND(EVENT_HOLD));
    if (role != ROLE_BYSTANDER || shared) {
        keep(excerpt, role, &note);
    }
}

static int by_order(const void *left, const void *right)
{
    return ((const struct note *)left)->order < ((const struct note *)right)->order ? -1 : 1;
}

GArray *excerpt_finish(struct excerpt *excerpt)
{
    GArray *notes = g_array_new(FALSE, FALSE, sizeof(struct note));
    for (guint i = 0; i < excerpt->used_rings->len; i++) {
        const struct ring *ring = excerpt->used_rings->pdata[i];
        g_array_append_vals(notes, ring->notes, MIN(ring->count, RING_SIZE));
    }
    g_array_sort(notes, by_order);
    g_ptr_array_unref(excerpt->used_rings);
    g_hash_table_unref(excerpt->owners);
    g_free(excerpt);
    return notes;
}
