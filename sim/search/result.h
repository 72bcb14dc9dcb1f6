/* The runs of one scenario, added up and judged against its `expect`. The order in which runs are
 * added makes no difference. */
#pragma once

#include "sim/history/history.h"

/* The worst comes last. */
enum verdict { VERDICT_PASS, VERDICT_INCONCLUSIVE, VERDICT_FAIL };

extern const char *const verdict_names[];

struct property_tally {
    int64_t count;      /* of violations */
    int64_t seeds;      /* that show it */
    int64_t first_seed; /* the lowest; both count only if `count` is above 0 */
};

struct fault_tally {
    int64_t count; /* of firings */
    int64_t seeds; /* in which it fired */
};

struct limit_result {
    const struct limit_kind *kind;
    int64_t bound;
    int64_t measured; /* NO_VALUE without samples */
    int64_t baseline; /* the earlier figure; NO_VALUE for one of expect.limits */
    bool met;
};

enum reason_kind {
    REASON_VIOLATION, /* an unexpected one */
    REASON_LIMIT,
    REASON_REGRESSION,
    REASON_NOT_SHOWN, /* an unmet `violates` */
    REASON_ERROR,
    REASON_MISSING_SEEDS,
    REASON_NO_ROUND,
    REASON_NO_SAMPLES,
    REASON_NEVER_FIRED,
    REASON_DOUBT,
    REASON_REMARK,
};

struct reason {
    enum reason_kind kind;
    enum verdict verdict; /* what it leads to; VERDICT_PASS for what is only reported */
    char *text;           /* one line, without the scenario's name or a full stop */
};

struct result {
    /* The scenario, engine, versions and wall time. Borrowed: they must outlive the result. */
    struct history_entry entry;

    int64_t seeds;         /* a count, of those that finished */
    int64_t failing_seeds; /* with an unexpected violation */
    int64_t events;
    int64_t holds;
    int64_t rounds;
    int64_t doubtful;
    int64_t uncertainty_us;   /* the greatest */
    long double simulated_us; /* whole numbers add up alike in any order */
    double simulated_s;
    uint64_t digest;
    struct property_tally violations[PROPERTY_COUNT];
    struct fault_tally *faults; /* one for each of the scenario's */
    struct timings timings;
    /* The lowest seed with an unexpected violation, else with an expected or tolerated one, else
     * the lowest; always one whose events were kept. NO_VALUE if there is none. */
    int64_t telling_seed;
    int telling_rank;
    struct seed_set finished;
    property_set doubted; /* the properties that the doubtful violations are of */
    GError *error;        /* what stopped it, or NULL */

    /* From result_judge(). */
    char *missing_seeds; /* such as "4, 8, 20..100"; NULL if none is */
    enum verdict verdict;
    struct reason *reasons; /* the worst first */
    int reason_count;
    struct limit_result *limits; /* expect.limits in order, then the baseline's */
    int limit_count;
};

void result_init(struct result *result, const struct history_entry *entry);
void result_add(struct result *result, const struct run_record *record);
void result_judge(struct result *result);
/* Adds an error that came after the judging, and rules out a pass. */
void result_disown(struct result *result, const char *cause);
void result_clear(struct result *result);

/* The properties whose violation fails the scenario. */
property_set forbidden_properties(const struct scenario *scenario);
property_set result_violated(const struct result *result);
/* Those violated that are neither in `violates` nor in `tolerates`. */
property_set result_unexpected(const struct result *result);
/* The shell-quoted `locksim run ... --seed N` that replays one seed. The caller frees it. */
char *result_replay_command(const struct result *result, int64_t seed);

/* As summary.json and the `runs` view show it. */
struct digest_text {
    char text[17];
};
struct digest_text digest_text(uint64_t digest);

/* Results, in the order of their tasks or of a history's entries. */
struct results {
    struct result *of;
    int count;
};

/* Each result is still to be given to result_init(). */
struct results *results_new(int count);
/* The worst. */
enum verdict results_verdict(const struct results *results);
void results_free(struct results *results);

/* For g_autoptr(OwnedResults). */
typedef struct results OwnedResults;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedResults, results_free)

/* Judges what a history has recorded, without reading events. The history must outlive the
 * results. */
struct results *results_recorded(struct history *history, GError **error);
/* The same, but every run whose events were kept is checked and timed afresh. */
struct results *results_rechecked(struct history *history, GError **error);
