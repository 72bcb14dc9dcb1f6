/* The options that several commands share. A command names the ones that it takes in
 * `shared_options`, and reads them all with run_options_read(). */
#pragma once

#include "sim/scenario/load.h"
#include "sim/search/pool.h"

enum shared_option {
    OPTION_SEED = 1 << 0,
    OPTION_SEEDS = 1 << 1,
    OPTION_SHARD = 1 << 2,
    OPTION_SET = 1 << 3,
    OPTION_JOBS = 1 << 4,
    OPTION_ENGINE = 1 << 5,
    OPTION_SPEED = 1 << 6,
    OPTION_REDIS_SERVER = 1 << 7,
    OPTION_MAX_EVENTS = 1 << 8,
    OPTIONS_OF_ANY_SEARCH = OPTION_SET | OPTION_JOBS | OPTION_ENGINE | OPTION_SPEED |
                            OPTION_REDIS_SERVER | OPTION_MAX_EVENTS,
};

/* Entry i belongs to bit i. It ends in an empty entry. */
extern const GOptionEntry shared_options[];

/* It owns nothing. */
struct run_options {
    struct scenario_changes changes;
    struct pool_options pool;
    const struct engine_type *engine; /* NULL: whichever each scenario needs */
    bool seeds_given;
    struct seed_plan seeds; /* the range counts only if `seeds_given` */
};

bool run_options_read(struct run_options *options, GError **error);

/* The task that runs a scenario as the options say. Refuses what its engine cannot perform. */
bool run_options_task(const struct run_options *options, const struct scenario *scenario,
                      struct task *task, GError **error);

/* Reads the value of --NAME. If `text` is NULL, *number stays as it is. */
bool option_number(const char *name, const char *text, struct range allowed, int64_t *number,
                   GError **error);
