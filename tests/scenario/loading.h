/* Loads scenarios from text, for the tests in this folder. */
#pragma once

#include "sim/scenario/load.h"
#include "tests/support/testing.h"

#define SET(...) (&(struct scenario_changes){(const char *const[]){__VA_ARGS__, NULL}, 1})

static inline struct scenario *load_with(const char *text, const struct scenario_changes *changes)
{
    g_autoptr(GError) error = NULL;
    struct scenario *scenario = scenario_parse(text, ".", changes, &error);
    if (scenario == NULL) {
        print_error("%s\nin:\n%s\n", error->message, text);
        abort();
    }
    return scenario;
}

static inline struct scenario *load(const char *text)
{
    return load_with(text, NULL);
}

static inline void assert_refused_with(const char *text, const struct scenario_changes *changes,
                                       const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OwnedScenario) scenario = scenario_parse(text, ".", changes, &error);
    assert_contains(error != NULL ? error->message : "it was accepted", message);
    assert_true(scenario == NULL && error != NULL && error->code == ERROR_INPUT);
}

static inline void assert_refused(const char *text, const char *message)
{
    assert_refused_with(text, NULL, message);
}

/* Compares the written forms, so that a failure shows the difference. */
static inline void assert_means(const struct scenario *scenario, const char *clean_text)
{
    g_autoptr(OwnedScenario) clean = load(clean_text);
    g_autofree char *written = scenario_to_yaml(scenario);
    g_autofree char *clean_written = scenario_to_yaml(clean);
    assert_string_equal(written, clean_written);
    assert_true(scenario_same(scenario, clean));
}
