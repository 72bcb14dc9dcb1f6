/* Writes down what happened in a run as a script, in which nothing is left to chance. */
#include "sim/search/shrink/edits.h"

enum { MOST_SCRIPTED_FAULTS = 10000 };

/* Moments come a little off once latencies are drawn anew, or a fresh client has to connect. */
#define SLACK_US (20 * MILLISECOND)

/* The one firing as a fault of its own, in a run that begins `from_us` later. */
static struct fault_spec script_firing(const struct scenario *scenario, const struct event *firing,
                                       int64_t from_us, int64_t slack_us)
{
    struct fault_spec fault = scenario->faults[firing->ref];
    int64_t at_us = MAX(firing->t_us, from_us);
    if (fault.when.side != MOMENT_NONE) {
        fault.not_before_us = MAX(at_us - from_us - slack_us, 0);
        fault.nth = 1;
        fault.chance = 0;
    } else {
        fault.at_us = fixed(at_us - from_us);
        fault.every_us = fixed(FOREVER);
    }
    if (fault.for_us.low < FOREVER) {
        fault.for_us = fixed(firing->deadline_us - at_us);
    }
    if (firing->value != NO_VALUE) {
        fault.by_us = fixed(firing->value);
    }
    return fault;
}

static struct target node_target(const struct fault_spec *fault, const struct event *firing)
{
    bool has_moment = fault->when.side != MOMENT_NONE;
    if (has_moment && fault->target.kind == TARGET_CLIENTS) {
        /* The client only chose the moment, and the event doesn't say which one it was. */
        return (struct target){.kind = TARGET_RANDOM};
    }
    if (fault->target.kind == TARGET_PRIMARY ||
        (has_moment && fault->target.kind != TARGET_NODES)) {
        return fault->target;
    }
    return (struct target){TARGET_NODES, firing->node, 1};
}

/* A server's fault, for a run that may lack the client who gave it its cue. */
static bool untie_from_moment(struct fault_spec *fault, int64_t at_us)
{
    bool tied = fault->when.side != MOMENT_NONE;
    fault->when = (struct moment){0};
    fault->not_before_us = 0;
    fault->at_us = fixed(at_us);
    return tied;
}

/* A client's name would hit all of its workers, where `holder` or `waiter` picked one. */
static struct target client_target(const struct fault_spec *fault, const struct event *firing,
                                   const struct group *group)
{
    bool picked_one = firing->thread > 0 && group->threads > 1 &&
                      (fault->target.kind == TARGET_HOLDER || fault->target.kind == TARGET_WAITER);
    return picked_one ? fault->target : (struct target){TARGET_CLIENTS, firing->client, 1};
}

/* First in a form that survives further edits, and last in the one that replays exactly. */
enum offer edit_script_faults(const struct subject *subject, int number, struct draft *draft)
{
    const struct witness *witness = subject->witness;
    if (subject->scripted || number > 2 || witness->firings->len > MOST_SCRIPTED_FAULTS) {
        return OFFER_END;
    }
    g_array_set_size(draft->faults, 0);
    for (guint i = 0; i < witness->firings->len; i++) {
        const struct event *firing = witness_firing(witness, i);
        struct fault_spec fault =
            script_firing(witness->scenario, firing, 0, number == 0 ? SLACK_US : 0);
        if (firing->client < 0 && number < 2) {
            untie_from_moment(&fault, firing->t_us);
        }
        fault.target =
            firing->client < 0
                ? node_target(&fault, firing)
                : client_target(&fault, firing, witness->scenario->clients[firing->client].group);
        g_array_append_val(draft->faults, fault);
    }
    return OFFER_MADE;
}

/* A scene is the last few rounds before the violation, moved to the start of a run of their own. */
enum staging {
    STAGE_GRANTS,  /* a client for each round, asking just when Redis granted it, so none race */
    STAGE_WAITS,   /* the same, but asking when the round did */
    STAGE_CLIENTS, /* each client as it was, for bugs that span rounds, threads or locks */
    STAGING_COUNT,
};

/* A moment is harder to stage than a time, so each scene comes in several takes. */
enum take {
    TAKE_AS_SEEN,
    TAKE_SERVERS_BY_TIME, /* the client that gave a server's fault its cue may not be in the cast */
    /* An operation's commands all lie within the slack, so `any` may have been a later one. */
    TAKE_SECOND_COMMAND,
    TAKE_THIRD_COMMAND,
    TAKE_COUNT,
};

static const int scene_lengths[] = {1, 2, 3, 4, 6, 9, 14, 24};

struct scene {
    const struct subject *subject;
    enum staging staging;
    enum take take;
    GPtrArray *rounds; /* the earliest first */
    int64_t from_us;
    GPtrArray *cast; /* for each new client, its first round */
    bool differs;    /* from the take as seen */
};

static int64_t cue_us(const struct round *round)
{
    return round->granted_us != NO_VALUE ? round->granted_us : round->asked_us;
}

static int compare_cues(gconstpointer left, gconstpointer right)
{
    int64_t left_us = cue_us(*(const struct round *const *)left);
    int64_t right_us = cue_us(*(const struct round *const *)right);
    return (left_us > right_us) - (left_us < right_us);
}

static bool is_party(const struct violation *violation, const struct round *round)
{
    return (round->client == violation->client &&
            (violation->thread <= 0 || round->thread == violation->thread)) ||
           (round->client == violation->other_client &&
            (violation->other_thread <= 0 || round->thread == violation->other_thread));
}

/* The rounds that took the violation's lock before it began, and its parties' other attempts. */
static GPtrArray *telling_rounds(const struct subject *subject)
{
    const struct witness *witness = subject->witness;
    const struct lock_spec *locks = witness->scenario->locks;
    GPtrArray *rounds = g_ptr_array_new();
    for (guint i = 0; i < witness->rounds->len; i++) {
        const struct round *round = witness_round(witness, i);
        bool granted =
            round->granted_us != NO_VALUE && cue_us(round) <= subject->violation->start_us;
        if (locks[round->lock].resource == locks[subject->violation->lock].resource &&
            round->asked_us <= subject->violation->start_us &&
            (granted || is_party(subject->violation, round))) {
            g_ptr_array_add(rounds, (void *)round);
        }
    }
    g_ptr_array_sort(rounds, compare_cues);
    return rounds;
}

static const struct round *last_round_of(const GPtrArray *rounds, int client)
{
    for (guint i = rounds->len; i-- > 0;) {
        if (((const struct round *)rounds->pdata[i])->client == client) {
            return rounds->pdata[i];
        }
    }
    return NULL;
}

/* Keeps the last `length`, and a round of each party, who may have waited for much longer. */
static bool choose_rounds(struct scene *scene, guint length, guint shorter_length)
{
    g_autoptr(GPtrArray) all = telling_rounds(scene->subject);
    if (all->len <= shorter_length) {
        return false;
    }
    guint first = all->len - MIN(length, all->len);
    const struct round *party = last_round_of(all, scene->subject->violation->client);
    const struct round *other = last_round_of(all, scene->subject->violation->other_client);
    scene->from_us = MIN(cue_us(all->pdata[first]), scene->subject->violation->start_us);
    for (guint i = 0; i < all->len; i++) {
        const struct round *round = all->pdata[i];
        if (i >= first || round == party || round == other) {
            g_ptr_array_add(scene->rounds, all->pdata[i]);
            scene->from_us =
                MIN(scene->from_us, round->granted_us != NO_VALUE ? round->granted_us : FOREVER);
        }
    }
    return true;
}

static struct range middle_of(struct range us)
{
    return fixed(us.low + (us.high - us.low) / 2);
}

static int64_t entry_us(const struct scene *scene, const struct round *round)
{
    bool at_grant =
        scene->staging == STAGE_GRANTS && cue_us(round) <= scene->subject->violation->start_us;
    return MAX(at_grant ? cue_us(round) : round->asked_us, scene->from_us);
}

static void cast_round(struct scene *scene, const struct round *round, struct draft *draft)
{
    const struct witness *witness = scene->subject->witness;
    const struct client_spec *client = &witness->scenario->clients[round->client];
    int earlier_parts = 0;
    for (guint i = 0; i < scene->cast->len; i++) {
        earlier_parts += ((const struct round *)scene->cast->pdata[i])->client == round->client;
    }
    bool whole_client = scene->staging == STAGE_CLIENTS;
    if (whole_client && earlier_parts > 0) {
        return;
    }
    g_autofree char *name = earlier_parts == 0
                                ? g_strdup(client->name)
                                : g_strdup_printf("%s.%d", client->name, earlier_parts + 1);
    struct group group = *client->group;
    group.name = g_string_chunk_insert(draft->names, name);
    group.first_client = (int)scene->cast->len;
    group.count = 1;
    group.start_us = fixed(entry_us(scene, round) - scene->from_us);
    group.work_us = fixed(round_work_us(witness, round));
    group.wait_us =
        fixed(round->gave_up_us == NO_VALUE ? group.wait_us.high
                                            : CLAMP(round->gave_up_us - round->asked_us,
                                                    group.wait_us.low, group.wait_us.high));
    group.think_us = whole_client ? middle_of(group.think_us) : fixed(0);
    group.extend_after_us = middle_of(group.extend_after_us);
    if (!whole_client) {
        group.threads = 1;
        group.rounds = 1;
        group_keep_lock(&group, round->lock);
    }
    g_array_append_val(draft->groups, group);
    g_ptr_array_add(scene->cast, (void *)round);
}

static void stage_firing(struct scene *scene, const struct event *firing, struct draft *draft)
{
    struct fault_spec fault =
        script_firing(scene->subject->witness->scenario, firing, scene->from_us, SLACK_US);
    if (firing->client < 0) {
        if (scene->take == TAKE_SERVERS_BY_TIME) {
            scene->differs |= untie_from_moment(&fault, MAX(firing->t_us - scene->from_us, 0));
        }
        fault.target = node_target(&fault, firing);
        g_array_append_val(draft->faults, fault);
    }
    for (guint i = 0; i < scene->cast->len; i++) {
        const struct round *round = scene->cast->pdata[i];
        bool its_worker = firing->thread == 0 || firing->thread == round->thread ||
                          scene->staging == STAGE_CLIENTS;
        if (firing->client == round->client && its_worker &&
            firing_end_us(firing) >= entry_us(scene, round)) {
            struct fault_spec copy = fault;
            copy.target = client_target(&fault, firing, draft_group(draft, i));
            copy.target.first = (int)i;
            g_array_append_val(draft->faults, copy);
        }
    }
}

static int64_t weight_us(const struct fault_spec *fault)
{
    return fault->for_us.low < FOREVER ? fault->for_us.low : fault->by_us.low;
}

/* Only for the longest of the faults at `any` command, as the likeliest to matter. */
static void strike_later_command(struct scene *scene, struct draft *draft)
{
    struct fault_spec *longest = NULL;
    for (guint i = 0; i < draft->faults->len; i++) {
        struct fault_spec *fault = draft_fault(draft, i);
        if (g_strcmp0(fault->when.command, "ANY") == 0 &&
            (longest == NULL || weight_us(fault) > weight_us(longest))) {
            longest = fault;
        }
    }
    if (longest != NULL) {
        longest->nth = scene->take == TAKE_SECOND_COMMAND ? 2 : 3;
        scene->differs = true;
    }
}

static void stage(struct scene *scene, struct draft *draft)
{
    const struct witness *witness = scene->subject->witness;
    g_array_set_size(draft->groups, 0);
    g_array_set_size(draft->faults, 0);
    draft->scenario.duration_us =
        rounded_up_us(witness->scenario->duration_us - scene->from_us + SLACK_US, SECOND);
    for (guint i = 0; i < scene->rounds->len; i++) {
        cast_round(scene, scene->rounds->pdata[i], draft);
    }
    for (guint i = 0; i < witness->firings->len; i++) {
        if (firing_end_us(witness_firing(witness, i)) >= scene->from_us) {
            stage_firing(scene, witness_firing(witness, i), draft);
        }
    }
    if (scene->take >= TAKE_SECOND_COMMAND) {
        strike_later_command(scene, draft);
    }
}

enum offer edit_stage_scene(const struct subject *subject, int number, struct draft *draft)
{
    const struct witness *witness = subject->witness;
    g_autoptr(GPtrArray) rounds = g_ptr_array_new();
    g_autoptr(GPtrArray) cast = g_ptr_array_new();
    struct scene scene = {subject, number / TAKE_COUNT % STAGING_COUNT, number % TAKE_COUNT, rounds,
                          .cast = cast};
    guint step = number / TAKE_COUNT / STAGING_COUNT;
    if (step >= G_N_ELEMENTS(scene_lengths) ||
        !choose_rounds(&scene, scene_lengths[step], step > 0 ? scene_lengths[step - 1] : 0)) {
        return OFFER_END;
    }
    stage(&scene, draft);
    if (scene.take != TAKE_AS_SEEN && !scene.differs) {
        return OFFER_NOTHING;
    }
    bool smaller = (int)(draft->groups->len + draft->faults->len) <
                   witness->scenario->client_count + witness->scenario->fault_count;
    return (smaller || !subject->scripted) && draft->faults->len <= MOST_SCRIPTED_FAULTS
               ? OFFER_MADE
               : OFFER_NOTHING;
}
