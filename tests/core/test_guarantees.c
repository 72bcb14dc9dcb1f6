/* The table of guarantees and the scenarios stay in step. */
#include <glib.h>

#include "tests/support/testing.h"

static char *read_page(void)
{
    char *page = NULL;
    assert_true(g_file_get_contents("docs/guarantees.md", &page, NULL, NULL));
    return page;
}

static void every_scenario_that_the_table_names_exists(void **state)
{
    (void)state;
    g_autofree char *page = read_page();
    g_autoptr(GRegex) name = g_regex_new("`([a-z]+/[a-z-]+)`", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    assert_true(g_regex_match(name, page, 0, &match));
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);
        g_autofree char *path = g_strdup_printf("scenarios/%s.yaml", found);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            fail_msg("%s does not exist", path);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scenario_that_the_table_names_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
