/* Help, mistakes on the command line, and the terminal. */
#include "tests/support/run.h"
#include "tests/support/samples.h"

static void every_command_has_help_with_an_example(void **state)
{
    struct sandbox *box = *state;
    const char *names[] = {"run",    "check", "report", "explain", "shrink", "sweep",
                           "margin", "merge", "init",   "list",    "schema", "completion"};
    assert_locksim(box, 0, "--help");
    const char *overview = box->out;
    assert_locksim(box, 0, "man");
    const char *man_page = box->out;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *call = g_strconcat("locksim ", names[i], NULL);
        g_autofree char *heading = g_strconcat(".SS locksim \\&", names[i], NULL);
        assert_contains(overview, names[i]);
        assert_contains(man_page, heading);
        assert_locksim(box, 0, "%s --help", names[i]);
        assert_contains(strstr(box->out, "Example:"), call);
    }
    assert_locksim(box, 0, "--version");
    assert_string_equal(box->out, "locksim " LOCKSIM_VERSION "\n");
}

static void a_mistake_is_named_and_nothing_is_written(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    sandbox_write(box, "empty/notes.txt", "");
    const char *mistakes[][2] = {
        {"", "Usage:"},
        {"rnu s.yaml", "unknown command 'rnu'; did you mean 'run'?"},
        {"run", "run needs FILE|DIR..."},
        {"check a b", "unexpected argument 'b'"},
        {"run s.yaml --sedes 3", "unknown option '--sedes'; did you mean '--seeds'?"},
        {"run s.yaml --seeds", "--seeds"},
        {"run s.yaml --seeds 0", "--seeds: "},
        {"run s.yaml --seeds 9..3", "--seeds: "},
        {"run s.yaml --seed 1..3", "did you mean --seeds 1..3?"},
        {"run s.yaml --seed 1 --seeds 2", "not both"},
        {"run s.yaml --shard 0/4", "I from 1 to N"},
        {"run s.yaml --shard 5/4", "I from 1 to N"},
        {"run s.yaml --jobs 0", "--jobs takes a whole number"},
        {"run s.yaml --engine fast", "virtual or live"},
        {"run s.yaml --speed nan", "--speed takes a number"},
        {"run s.yaml --speed 10", "--speed is for the live engine"},
        {"run s.yaml --keep some", "all or failing"},
        {"run s.yaml --time-limit 10", "--time-limit: "},
        {"run s.yaml --tolerance 5%", "needs a --baseline"},
        {"run s.yaml --baseline b --tolerance 0.2", "a percentage such as 20%"},
        {"run s.yaml --set lock.leese=1s", "did you mean 'lease'?"},
        {"run s.yaml --out s.yaml", "--out takes a folder"},
        {"run s.yaml absent.yaml", "absent.yaml"},
        {"run empty", "empty has no scenario files"},
        {"merge a b", "merge needs --out DIR"},
        {"completion csh", "bash, zsh and fish"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        assert_locksim(box, 2, "%s", mistakes[i][0]);
        assert_contains(box->err, mistakes[i][1]);
        assert_false(sandbox_has(box, "locksim-out"));
    }
}

static void assert_completes(struct sandbox *box, const char *words, const char *offers)
{
    assert_shell(box, 0,
                 "bash -c 'source <(locksim completion bash); COMP_WORDS=(locksim %s); "
                 "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _locksim; printf %%s \"${COMPREPLY[*]}\"'",
                 words);
    assert_string_equal(box->out, offers);
}

static void bash_completes_commands_options_and_choices(void **state)
{
    struct sandbox *box = *state;
    assert_completes(box, "me", "merge");
    assert_completes(box, "run --see", "--seed --seeds");
    assert_completes(box, "run --engine v", "virtual");
    assert_completes(box, "run my-fi", "");
}

static void colour_and_progress_are_for_terminals(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "s.yaml", CALM);
    const char *run = "locksim run s.yaml --no-report --seeds 1000000000 --time-limit 1s";
    assert_shell(box, 0, "TERM=xterm NO_COLOR= script -qc '%s' /dev/null", run);
    assert_contains(box->out, " of 1,000,000,000 seeds");
    assert_true(g_regex_match_simple("\033\\[[0-9;]+m", box->out, 0, 0));

    run = "locksim run s.yaml --no-report";
    assert_shell(box, 0, "TERM=xterm NO_COLOR=1 script -qec '%s' /dev/null", run);
    assert_null(strchr(box->out, '\033'));
    assert_shell(box, 0, "TERM=xterm NO_COLOR= %s 2>&1", run);
    assert_null(strpbrk(box->out, "\033\r"));
}

static void output_that_cannot_be_written_is_an_error(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 3, "locksim man > /dev/full");
    assert_contains(box->err, "cannot write to standard output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_command_has_help_with_an_example),
        sandbox_test(a_mistake_is_named_and_nothing_is_written),
        sandbox_test(bash_completes_commands_options_and_choices),
        sandbox_test(colour_and_progress_are_for_terminals),
        sandbox_test(output_that_cannot_be_written_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
