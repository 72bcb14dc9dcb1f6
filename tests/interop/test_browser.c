/* Opens reports in Chromium, and asks it what it shows. */
#include "tests/support/run.h"

/* Its own sandbox cannot start as root, as in a container. It reads local files only. */
#define CHROMIUM                                                                                   \
    "chromium --headless --no-sandbox --disable-gpu --no-first-run --user-data-dir=profile "       \
    "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "                     \
    "--allow-file-access-from-files"

/* Every report has to pass what is asserted here. Returns the findings of inspect_report.html. */
static const char *inspect(struct sandbox *box)
{
    assert_shell(box, 0,
                 "cp '%s/tests/interop/inspect_report.html' . && " CHROMIUM
                 " --dump-dom inspect_report.html | sed -n '/<pre/,/<\\/pre>/p'",
                 box->top);
    g_autofree char *findings = g_uri_unescape_string(box->out, NULL);
    assert_contains(findings, "collapsed plots: 0\n");
    assert_contains(findings, "clipped labels: []\n");
    assert_contains(findings, "scrolls sideways: false\n");
    assert_contains(findings, "active elements: 0\n");
    return g_string_chunk_insert(box->strings, findings);
}

static void two_clients_have_a_lane_each(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run scenarios/basics/pause-unfenced.yaml --out out");
    const char *findings = inspect(box);
    assert_contains(findings, "heading: pass pause-unfenced\n");
    assert_contains(findings, "plots: What led to the stale-write, seed 1; Time left on the key");
    assert_contains(findings, "; Redis; alice; bob;");
}

static void five_hundred_clients_fit_the_page(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "run '%s/tests/reports/crowd.yaml' --out out", box->top);
    const char *findings = inspect(box);
    assert_contains(findings, " other clients;");
    assert_contains(findings, "app-476 +24");
    assert_contains(findings, "Fairness between clients");
}

static void awkward_names_are_shown_and_not_run(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 1, "run '%s/tests/reports/awkward.yaml' --out out", box->top);
    const char *findings = inspect(box);
    assert_contains(findings,
                    "title: fail: <script>document.title='run'</script> `touch ran` \"锁\"");
    assert_contains(findings, "; a'\"`touch ran`<b>&$1_^{x}\\n@客户; EOD Txt0 %s %n ]]>;");
    assert_contains(findings, "</svg>'; system('touch ran') #订单");
}

static void the_index_lists_the_scenarios(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(
        box, 0, "run scenarios/basics/pause-fenced.yaml scenarios/basics/long-work.yaml --out out");
    assert_contains(inspect(box), "heading: pass 2 scenarios went as expected\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(two_clients_have_a_lane_each),
        sandbox_test(five_hundred_clients_fit_the_page),
        sandbox_test(awkward_names_are_shown_and_not_run),
        sandbox_test(the_index_lists_the_scenarios),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
