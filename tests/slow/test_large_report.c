/* The report of a million events. tests/bench/report.sh times it. */
#include "tests/support/run.h"

static void a_million_events_make_a_small_report_with_every_property(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 1, "run '%s/tests/reports/million.yaml' --out out", box->top);
    assert_string_equal(box->err, "");
    assert_true(sandbox_number(box, "out", "SELECT count(*) FROM events") > 1000000);

    const char *html = sandbox_read(box, "out/report.html");
    assert_in_range(strlen(html), 0, 5000000);
    g_auto(GStrv) violated =
        g_strsplit(sandbox_query(box, "out", "SELECT DISTINCT property FROM violations"), "\n", -1);
    assert_true(g_strv_length(violated) >= 3);
    for (char **property = violated; *property != NULL; property++) {
        g_autofree char *zoom = g_strconcat("What led to the ", *property, NULL);
        g_autofree char *mark = g_strdup_printf("\nviolation\t%s\t", *property);
        assert_contains(html, zoom);
        assert_contains(sandbox_read(box, "out/plots/timeline.tsv"), mark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_million_events_make_a_small_report_with_every_property),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
