/* Runs the built locksim as a user would, in a temporary folder. Anything that goes wrong on the
 * way fails the test.
 *
 *     static void a_lone_client_passes(void **state)
 *     {
 *         struct sandbox *box = *state;
 *         sandbox_write(box, "lone.yaml", "clients: [{name: app}]\n");
 *         assert_locksim(box, 0, "run lone.yaml --out out --no-report");
 *         assert_string_equal(sandbox_summary(box, "out", "scenarios.0.verdict"), "pass");
 *         assert_int_equal(sandbox_number(box, "out", "SELECT count(*) FROM runs"), 1);
 *     }
 *     ... sandbox_test(a_lone_client_passes) ...
 *
 * Every string that is returned belongs to the sandbox, and lasts as long. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "tests/support/testing.h"

struct sandbox {
    char *folder; /* commands run here; `scenarios` in it links to the shipped ones */
    char *top;    /* of the checkout */
    char **environment;
    /* Of the last command. A signal gives 128 plus its number. */
    int status;
    const char *out;
    const char *err;
    GStringChunk *strings;
};

int sandbox_setup(void **state);
int sandbox_teardown(void **state);
#define sandbox_test(test) cmocka_unit_test_setup_teardown(test, sandbox_setup, sandbox_teardown)

/* Paths are relative to the sandbox. Writing makes the folders on the way. */
const char *sandbox_path(struct sandbox *box, const char *path);
void sandbox_write(struct sandbox *box, const char *path, const char *text);
const char *sandbox_read(struct sandbox *box, const char *path);
bool sandbox_has(struct sandbox *box, const char *path);
void sandbox_setenv(struct sandbox *box, const char *name, const char *value);

/* Runs locksim with arguments that are split as a shell would split them, and returns `status`. */
int sandbox_locksim(struct sandbox *box, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Runs a command line in sh, with the built locksim first on PATH. */
int sandbox_shell(struct sandbox *box, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These show the output if the status is another. */
#define assert_locksim(box, status, ...)                                                           \
    (sandbox_locksim(box, __VA_ARGS__), assert_status_at(box, status, __FILE__, __LINE__))
#define assert_shell(box, status, ...)                                                             \
    (sandbox_shell(box, __VA_ARGS__), assert_status_at(box, status, __FILE__, __LINE__))
void assert_status_at(const struct sandbox *box, int status, const char *file, int line);

/* Starts locksim and returns at once; sandbox_wait() then gives its status and output. */
GPid sandbox_start(struct sandbox *box, const char *format, ...) G_GNUC_PRINTF(2, 3);
int sandbox_wait(struct sandbox *box, GPid pid);

/* Queries OUT/history.db. The answer looks like the sqlite3 shell's, with no last newline:
 * "overlap|2\nstall|1". */
const char *sandbox_query(struct sandbox *box, const char *out, const char *sql);
int64_t sandbox_number(struct sandbox *box, const char *out, const char *sql);

/* A value in OUT/summary.json, by a path such as "scenarios.0.violations.overlap.count": a string
 * as it is, anything else as compact JSON, and "" if it isn't there. */
const char *sandbox_summary(struct sandbox *box, const char *out, const char *path);
