/* The search. Any edit shifts the random draws, so a candidate that loses the violation on the
 * present seed gets a few other seeds: the more, the cheaper it is to run. */
#include "sim/search/shrink/shrink.h"

#include <inttypes.h>

#include "sim/scenario/load.h"
#include "sim/search/shrink/edits.h"

enum {
    EVENTS_TO_START_A_RUN = 100, /* what a run costs beyond its events */
    EFFORT_PER_CANDIDATE = 3000,
    SEEDS_OF_A_STEADY_ONE = 6,
    LEAST_TOTAL_EFFORT = 5000000,
    MOST_FULL_RUNS = 60,
};

/* Whether a scenario shows the property on every seed that was tried. */
enum steadiness { UNTESTED, STEADY, BY_CHANCE };

struct search {
    struct pool *pool;
    enum property property;
    struct witness *best;
    enum steadiness steadiness;
    bool scripted;
    int64_t effort_left;
    int64_t runs;
    GError *error; /* an interruption, or an engine that cannot run */
};

enum pass_trait {
    SCRIPTS = 1 << 0,
    STARTS_OVER = 1 << 1, /* after a success, since its candidates are then all different */
    /* It only makes the text plainer, which is not worth making the result depend on the seed: the
     * next change to the lock would then hide the bug from its regression test. */
    COSMETIC = 1 << 2,
};

static const struct pass {
    edit *edit;
    int other_seeds; /* at most */
    unsigned traits;
} passes[] = {
    {edit_shorten, 0, STARTS_OVER},
    {edit_stage_scene, 2, SCRIPTS | STARTS_OVER},
    /* These stay with the seed, and so with the cause that it showed. */
    {edit_script_faults, 0, SCRIPTS | STARTS_OVER},
    {edit_spare_servers, 0, 0},
    {edit_idle_bystanders, 0, 0},
    {edit_drop_faults, 0, 0},
    {edit_drop_clients, 12, 0},
    {edit_thin_groups, 12, 0},
    {edit_drop_faults, 12, 0},
    {edit_start_sooner, 12, COSMETIC | STARTS_OVER},
    {edit_count_moments, 12, COSMETIC},
    {edit_tidy_latency, 12, COSMETIC},
    {edit_tidy_durations, 12, COSMETIC},
};

static bool shows(const struct search *search, const struct witness *witness)
{
    return witness != NULL && (witness->violated & 1U << search->property) != 0;
}

/* A candidate that is refused, or that breaks its lock's script, is only a candidate that fails. */
static struct witness *run_text(struct search *search, const char *yaml, int64_t seed)
{
    g_autoptr(GError) error = NULL;
    struct scenario *scenario = scenario_parse(yaml, ".", NULL, &error);
    struct witness *witness =
        scenario != NULL ? witness_run(search->pool, scenario, seed, &error) : NULL;
    search->runs++;
    search->effort_left -=
        EVENTS_TO_START_A_RUN + (witness != NULL ? witness : search->best)->events;
    if (error != NULL && error->code != ERROR_INPUT) {
        search->error = g_steal_pointer(&error);
    }
    return witness;
}

/* Runs the witness's scenario on seeds from 1, as many as it can afford up to `most`. Returns how
 * many those are. */
static int64_t run_other_seeds(struct search *search, const struct witness *witness, int64_t most,
                               bool stop_at_first, struct property_tally *tally)
{
    int64_t cost = EVENTS_TO_START_A_RUN + witness->events;
    int64_t count = MIN(EFFORT_PER_CANDIDATE / cost, most);
    struct task task = {witness->scenario,
                        &virtual_engine,
                        {.range = {1, count}},
                        stop_at_first ? 1U << search->property : 0};
    g_autoptr(OwnedResults) results = count > 0 && search->error == NULL
                                          ? pool_run(search->pool, &task, 1, &search->error)
                                          : NULL;
    *tally =
        results != NULL ? results->of[0].violations[search->property] : (struct property_tally){0};
    /* Not the seeds that did run, whose number depends on the cores. */
    int64_t runs = stop_at_first && tally->count > 0 ? tally->first_seed : count;
    search->runs += runs;
    search->effort_left -= runs * cost;
    return count;
}

static bool is_steady(struct search *search, const struct witness *witness)
{
    struct property_tally tally;
    int64_t count = run_other_seeds(search, witness, SEEDS_OF_A_STEADY_ONE, false, &tally);
    return count > 0 && tally.seeds == count;
}

static void adopt(struct search *search, struct witness *witness, enum steadiness steadiness)
{
    witness_unref(search->best);
    search->best = witness_ref(witness);
    search->steadiness = steadiness;
}

static bool try_draft(struct search *search, const struct draft *draft, const struct pass *pass)
{
    bool cosmetic = (pass->traits & COSMETIC) != 0;
    if (cosmetic && search->steadiness == UNTESTED) {
        search->steadiness = is_steady(search, search->best) ? STEADY : BY_CHANCE;
    }
    bool must_be_steady = cosmetic && search->steadiness == STEADY;
    g_autofree char *yaml = draft_to_yaml(draft);
    g_autoptr(OwnedWitness) witness = run_text(search, yaml, search->best->seed);
    if (witness != NULL && !shows(search, witness) && !must_be_steady) {
        struct property_tally tally;
        run_other_seeds(search, witness, pass->other_seeds, true, &tally);
        witness_unref(witness);
        witness = tally.count > 0 ? run_text(search, yaml, tally.first_seed) : NULL;
    }
    /* Fewer words are no gain if they make the story much longer. */
    if (!shows(search, witness) || witness->events > 2 * search->best->events + 100 ||
        (must_be_steady && !is_steady(search, witness))) {
        return false;
    }
    adopt(search, witness, must_be_steady ? STEADY : UNTESTED);
    return true;
}

static bool can_go_on(const struct search *search)
{
    return search->error == NULL && search->effort_left > 0;
}

static bool run_pass(struct search *search, const struct pass *pass)
{
    bool gained = false;
    for (int number = 0; can_go_on(search); number++) {
        struct subject subject = {search->best, &search->best->first[search->property],
                                  search->scripted};
        g_autoptr(OwnedDraft) draft = draft_new(search->best->scenario);
        enum offer offer = pass->edit(&subject, number, draft);
        if (offer == OFFER_END) {
            break;
        }
        if (offer == OFFER_MADE && try_draft(search, draft, pass)) {
            gained = true;
            search->scripted |= (pass->traits & SCRIPTS) != 0;
            number = pass->traits & STARTS_OVER ? -1 : number - 1;
        }
    }
    return gained;
}

/* Whether any pass of that kind gained. */
static bool run_passes(struct search *search, bool cosmetic)
{
    bool gained = false;
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        if (((passes[i].traits & COSMETIC) != 0) == cosmetic) {
            gained |= run_pass(search, &passes[i]);
        }
    }
    return gained;
}

/* Long enough for a repaired lock to finish a round, so that it passes instead of being
 * inconclusive. */
static int64_t roomy_duration_us(const struct scenario *scenario)
{
    int64_t round_us = 0;
    int64_t faults_us = 0;
    for (int i = 0; i < scenario->group_count; i++) {
        const struct group *group = &scenario->groups[i];
        int64_t work_us = group->work_us.high < FOREVER ? group->work_us.high : 0;
        round_us = MAX(round_us, group->start_us.high + work_us + group->lock.timeout_us);
    }
    for (int i = 0; i < scenario->fault_count; i++) {
        int64_t for_us = scenario->faults[i].for_us.high;
        faults_us = MAX(faults_us, for_us < FOREVER ? for_us : 0);
    }
    int64_t duration_us = MAX(scenario->duration_us, round_us + faults_us);
    return rounded_up_us(duration_us, duration_us > 10 * SECOND ? 10 * SECOND : SECOND);
}

/* What was unexpected stays so, which makes a test that fails until the lock is repaired. */
static struct expectation expectation_for(const struct witness *original,
                                          const struct witness *shrunk, enum property property)
{
    struct expectation was = original->scenario->expect;
    property_set allowed = was.violates | was.tolerates;
    if ((allowed & 1U << property) == 0) {
        return (struct expectation){.tolerates = allowed};
    }
    return (struct expectation){.violates = 1U << property,
                                .tolerates = (allowed | shrunk->violated) & ~(1U << property)};
}

static struct shrink_size size_of(const struct witness *witness)
{
    return (struct shrink_size){witness->scenario->client_count, witness->firings->len,
                                witness->scenario->duration_us};
}

static void lengthen(struct search *search, const struct scenario *original)
{
    g_autoptr(OwnedDraft) draft = draft_new(search->best->scenario);
    draft->scenario.duration_us = MIN(roomy_duration_us(&draft->scenario), original->duration_us);
    g_autofree char *yaml = draft_to_yaml(draft);
    g_autoptr(OwnedWitness) witness = run_text(search, yaml, search->best->seed);
    if (shows(search, witness)) {
        adopt(search, witness, UNTESTED);
    }
}

static char *write_result(const struct search *search, const struct witness *original,
                          const char *folder)
{
    const char *property = properties[search->property].name;
    g_autofree char *name = g_strdup_printf("%s-%s", original->scenario->name, property);
    g_autofree char *description =
        g_strdup_printf("Shows %s. Shrunk from seed %" PRId64 " of %s.", property, original->seed,
                        original->scenario->name);
    g_autoptr(OwnedDraft) draft = draft_new(search->best->scenario);
    draft->scenario.name = name;
    draft->scenario.description = description;
    draft->scenario.seeds = fixed(search->best->seed);
    draft->scenario.expect = expectation_for(original, search->best, search->property);
    draft_move(draft, folder);
    return draft_to_yaml(draft);
}

/* A stale write is damage done. The rest are listed from the gravest down, and a graver one tends
 * to bring along those that lead to it. */
static int gravest_of(property_set set)
{
    return set & 1U << PROPERTY_STALE_WRITE ? PROPERTY_STALE_WRITE : g_bit_nth_lsf(set, -1);
}

static int choose_property(const struct witness *witness, int wanted, GError **error)
{
    const struct expectation *expect = &witness->scenario->expect;
    const property_set choices[] = {~(expect->violates | expect->tolerates), expect->violates, ~0U};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        int property = gravest_of(witness->violated & (wanted >= 0 ? 1U << wanted : choices[i]));
        if (property >= 0) {
            return property;
        }
    }
    error_set(error, ERROR_INPUT, "cannot shrink %s: seed %" PRId64 " shows no %s",
              witness->scenario->path, witness->seed,
              wanted >= 0 ? properties[wanted].name : "violation");
    return -1;
}

static struct witness *run_original(struct pool *pool, const struct shrink_request *request,
                                    GError **error)
{
    struct scenario *copy = scenario_vary(request->scenario, NULL, error);
    return copy != NULL ? witness_run(pool, copy, request->seed, error) : NULL;
}

bool shrink(struct pool *pool, const struct shrink_request *request, struct shrunk *shrunk,
            GError **error)
{
    g_autoptr(OwnedWitness) original = run_original(pool, request, error);
    int property = original != NULL ? choose_property(original, request->property, error) : -1;
    if (property < 0) {
        return false;
    }
    struct search search = {pool, property, witness_ref(original), .runs = 1,
                            .effort_left = LEAST_TOTAL_EFFORT + MOST_FULL_RUNS * original->events};
    while (run_passes(&search, false) || run_passes(&search, true)) {
        /* Nothing is polished that may yet be cut. */
    }
    bool gave_up = search.effort_left <= 0;
    if (search.error == NULL) {
        lengthen(&search, original->scenario);
    }
    g_autoptr(OwnedWitness) best = search.best;
    if (search.error != NULL) {
        g_propagate_error(error, search.error);
        return false;
    }
    *shrunk = (struct shrunk){write_result(&search, original, request->folder),
                              property,
                              size_of(original),
                              size_of(best),
                              search.runs,
                              gave_up};
    return true;
}
