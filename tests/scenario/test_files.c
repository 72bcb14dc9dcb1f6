/* Files as people save them, the paths in them, and the form that a history stores. */
#include <glib/gstdio.h>

#include "tests/scenario/loading.h"
#include "tests/support/run.h"

static const char clean[] = "name: 订单\n"
                            "lock: {lease: 30s, renew-every: 1500ms}\n"
                            "clients:\n"
                            "- {name: 甲, count: 2, work: 90s, locks: 3}\n"
                            "- {name: 乙, count: 2, work: 1s..2s, locks: 3}\n"
                            "resource: {fencing: false}\n";

static struct scenario *load_file(struct sandbox *box, const char *path, const char *bytes,
                                  size_t size)
{
    g_autoptr(GError) error = NULL;
    assert_true(g_file_set_contents(sandbox_path(box, path), bytes, (gssize)size, NULL));
    struct scenario *scenario = scenario_load(sandbox_path(box, path), NULL, &error);
    assert_string_equal(error != NULL ? error->message : "", "");
    return scenario;
}

static void any_editor_s_encoding_gives_the_same_scenario(void **state)
{
    g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);
    g_autofree char *windows = g_strjoinv("\r\n", lines);
    g_autofree char *marked = g_strconcat("\ufeff", windows, NULL);
    const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize size = 0;
        g_autofree char *bytes = g_convert(marked, -1, encodings[i], "UTF-8", NULL, &size, NULL);
        g_autoptr(OwnedScenario) scenario = load_file(*state, "my 场景.yaml", bytes, size);
        assert_means(scenario, clean);
    }
}

static void any_spelling_gives_the_same_scenario(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario = load("%YAML 1.1\n---\n"
                                             "# A comment.\n"
                                             "x-lock: &lock {lease: 1s, renew-every: 9s}\n"
                                             "'name': \"订单\"   \n"
                                             "Lock:\n"
                                             "    <<: *lock\n"
                                             "    lease: 30 S  # as typed\n"
                                             "    renew_every: '1.5s'\n"
                                             "clients:\n"
                                             "  - &first\n"
                                             "    name: 甲\n"
                                             "    count: \"2\"\n"
                                             "    work: 1m30s\n"
                                             "    locks: '3'\n"
                                             "  - {name: 乙, work: 1 s .. 2 s, <<: [*first]}\n"
                                             "resource: {fencing: No}\n"
                                             "faults:\n"
                                             "#  - {do: evict, at: 1s}\n"
                                             "---\n");
    assert_means(scenario, clean);
}

static void json_is_yaml_too(void **state)
{
    (void)state;
    g_autoptr(OwnedScenario) scenario = load("{\n\t\"clients\": [{\"name\": \"\\u7532\"}]\n}");
    assert_means(scenario, "clients: [{name: 甲}]");
}

static void a_file_that_is_not_text_is_not_cut_short_in_silence(void **state)
{
    static const char bytes[] = "clients: [{}]\n\0faults: []\n";
    const char *path = sandbox_path(*state, "torn.yaml");
    g_autoptr(GError) error = NULL;
    assert_true(g_file_set_contents(path, bytes, sizeof bytes - 1, NULL));
    assert_null(scenario_load(path, NULL, &error));
    assert_contains(error->message, "torn.yaml: it is not text");
}

static void paths_start_from_the_file_or_from_the_command_line(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "my tests/my lock.lua", "\ufeff-- beside the file");
    sandbox_write(box, "my lock.lua", "-- in the current folder");
    sandbox_write(box, "my tests/a.yaml",
                  "lock: {use: my lock.lua}\nclients: [{}, {lock: {driver: ./go}}]");
    assert_int_equal(g_chdir(box->folder), 0);
    g_autoptr(OwnedScenario) scenario = scenario_load("my tests/a.yaml", NULL, NULL);
    g_autoptr(OwnedScenario) changed =
        scenario_load("my tests/a.yaml", SET("lock.use=my lock.lua"), NULL);
    assert_int_equal(g_chdir(box->top), 0);
    assert_string_equal(scenario->name, "a");
    assert_string_equal(scenario->groups[0].lock.script, "-- beside the file");
    assert_true(g_str_has_suffix(scenario->groups[1].lock.folder, "/my tests"));
    assert_string_equal(changed->groups[0].lock.script, "-- in the current folder");
    assert_false(scenario_same(scenario, changed));
}

static void a_stored_scenario_needs_no_file(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "lock.lua", "-- a comment in GBK: \xcb\xf8");
    sandbox_write(box, "a.yaml", "lock: {use: lock.lua}\nclients: [{}]");
    struct scenario_changes changes = {SET("lock.lease=9s")->overrides, 3};
    g_autoptr(OwnedScenario) scenario = scenario_load(sandbox_path(box, "a.yaml"), &changes, NULL);
    g_autofree char *stored = scenario_store(scenario);
    assert_shell(box, 0, "rm a.yaml lock.lua");

    g_autoptr(OwnedScenario) restored = scenario_restore(stored, NULL);
    assert_true(scenario_same(scenario, restored));
    assert_int_equal(restored->groups[0].lock.lease_us, 3 * SECOND);
    assert_string_equal(restored->groups[0].lock.script, "-- a comment in GBK: \xcb\xf8");

    g_autoptr(GError) error = NULL;
    stored[strlen(stored) / 2] = '\0';
    assert_null(scenario_restore(stored, &error));
    assert_contains(error->message, "damaged");
}

static void the_reference_page_follows_the_table_of_keys(void **state)
{
    struct sandbox *box = *state;
    g_autofree char *page = NULL;
    assert_true(g_file_get_contents("docs/scenarios.md", &page, NULL, NULL));
    assert_locksim(box, 0, "schema --markdown");
    assert_contains(page, box->out);
}

static void the_schema_describes_each_key(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "schema");
    json_auto_t *schema = json_loads(box->out, 0, NULL);
    const char *required = NULL;
    const char *pattern = NULL;
    assert_int_equal(json_unpack(schema, "{s[s] s{s{s{s{s{ss}}}}}}", "required", &required,
                                 "properties", "clients", "items", "properties", "wait", "pattern",
                                 &pattern),
                     0);
    assert_string_equal(required, "clients");
    assert_true(g_regex_match_simple(pattern, "1.5s..1m30s", 0, 0));
    assert_true(g_regex_match_simple(pattern, "forever", 0, 0));
    assert_false(g_regex_match_simple(pattern, "30", 0, 0));
}

static void list_names_what_a_scenario_can_use(void **state)
{
    struct sandbox *box = *state;
    assert_locksim(box, 0, "list");
    const char *const names[] = {"watchlock", "redisson", "flush-scripts", "stale-write",
                                 "lost-holds"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_contains(box->out, names[i]);
    }
    assert_locksim(box, 0, "list faults");
    assert_null(strstr(box->out, "redisson"));
    assert_locksim(box, 2, "list fault");
    assert_contains(box->err, "did you mean 'faults'?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(any_editor_s_encoding_gives_the_same_scenario),
        cmocka_unit_test(any_spelling_gives_the_same_scenario),
        cmocka_unit_test(json_is_yaml_too),
        sandbox_test(a_file_that_is_not_text_is_not_cut_short_in_silence),
        sandbox_test(paths_start_from_the_file_or_from_the_command_line),
        sandbox_test(a_stored_scenario_needs_no_file),
        sandbox_test(the_reference_page_follows_the_table_of_keys),
        sandbox_test(the_schema_describes_each_key),
        sandbox_test(list_names_what_a_scenario_can_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
