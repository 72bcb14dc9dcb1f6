/* Every mistake gets its file, line and cause, and input past a limit is refused. */
#include "tests/scenario/loading.h"

/* Each text starts on line 2, after the clients. */
static void assert_all_refused(const char *const cases[][2], size_t count, const char *lead)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text =
            g_strconcat("clients: [{name: app, count: 2}]\n", lead, cases[i][0], NULL);
        g_autofree char *message = g_strconcat("./scenario.yaml:", cases[i][1], NULL);
        assert_refused(text, message);
    }
}

static void mistakes_in_yaml(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"lock:\n\tlease: 3s", "3: this line is indented with a tab"},
        {"lock:\n  lease: 3s\n\ttimeout: 1s", "4: this line is indented with a tab"},
        {"lock:\n  lease: 3s\n  lease: 4s", "4: repeated key 'lease'; it is also on line 3"},
        {"lock:\n  renew-every: 3s\n  renew_every: 4s", "4: repeated key 'renew_every'"},
        {"lock: {options: {a: 1,\n  a: 2}}", "3: repeated key 'a'"},
        {"lock: {lease: 3s\nseeds: 2", "3: not valid YAML"},
        {"seeds:\u00a02\nname: x", "2: this line has a no-break"},
        {"```", "2: this line is a Markdown fence"},
        {"lock: {lease:3s}", "2: 'lease:3s' needs a plain colon and a space"},
        {"lock: {options: {limit:5}}", "2: the option 'limit:5' has no value"},
        {"lock: *shared", "2: the alias *shared has no finished anchor"},
        {"x-loop: &a [*a]", "2: the alias *a has no finished anchor"},
        {"lock: {<<: 3}", "2: '<<' takes a mapping"},
        {"---\nclients: []", "2: a second document starts here"},
        {"name: !env NAME", "2: unknown tag '!env'"},
        {"name: {{name}}", "2: a key must be a word"},
        {"name: \"a\\0b\"", "2: text cannot hold a NUL"},
        {"\nname: caf\xe9 noir", "3: invalid trailing UTF-8 octet; save the file as UTF-8"},
    };
    assert_all_refused(cases, G_N_ELEMENTS(cases), "");
    assert_refused("# nothing yet\n", ":1: the scenario is empty");
    assert_refused("- name: app\n", ":1: a scenario is made of 'key: value' pairs");
}

static void mistakes_in_keys_and_values(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"lock:\n  leese: 3s", "3: unknown key 'leese'; did you mean 'lease'?"},
        {"lease: 3s", "2: unknown key 'lease'; it belongs under 'lock'"},
        {"colour: red", "2: unknown key 'colour'; choose from name, description"},
        {"lock:\n  lease: 30", "3: lease: '30' has no unit"},
        {"lock:\n  lease:\n\n  timeout: 1s", "3: lease has no value"},
        {"lock: {lease: 1s..2s}", "2: lease: takes one duration"},
        {"lock: {lease: 0s}", "2: lease: '0s' must be above zero"},
        {"lock: {lease: 1500us}", "2: lease: Redis counts whole milliseconds"},
        {"lock: {lease: [3s]}", "2: lease takes a single value, not a list"},
        {"lock: {renew-every: 30s}", "2: renew-every (30s) must be shorter than the lease (30s)"},
        {"lock: redisson", "2: lock takes 'key: value' pairs, not 'redisson'"},
        {"lock: {use: redison}", "2: use: unknown lock 'redison'; did you mean 'redisson'?"},
        {"lock: {use: missing.lua}", "2: use: cannot read missing.lua: No such file"},
        {"lock: {use: set-nx, driver: [x]}", "2: give either 'use' or 'driver'"},
        {"lock: {driver: []}", "2: driver needs a program"},
        {"lock: {driver: x}\nengine: virtual", "3: drivers, sentinel and cluster need"},
        {"duration: forever", "2: duration: 'forever' is not a duration"},
        {"network: {latency: 2ms..1ms}", "2: latency: the range '2ms..1ms' is backwards"},
        {"network: {latency: -1ms}", "2: latency: '-1ms' cannot be negative"},
        {"resource: {fencing: maybe}", "2: fencing: 'maybe' is neither true nor false"},
        {"redis: {nodes: 3}", "2: nodes: the single topology takes 1"},
        {"redis: {failover-after: 1s}", "2: 'failover-after' only goes with sentinel"},
        {"redis: {config: {dir: /tmp}}", "2: unknown or disallowed Redis setting 'dir'"},
        {"redis: {config: {maxmemory: \"1mb\\nport 1\"}}", "2: maxmemory takes a value such as"},
        {"expect: {violates: [overlaps]}",
         "2: unknown property 'overlaps'; did you mean 'overlap'?"},
        {"expect: {limits: {wait-p95: 1s}}", "2: unknown limit 'wait-p95'"},
        {"expect: {limits: {lost-holds: 1s}}", "2: lost-holds: '1s' is not a whole number"},
        {"name: \"\\e[2J\"", "2: a name has 1 to 1024 bytes and no control characters"},
    };
    assert_all_refused(cases, G_N_ELEMENTS(cases), "");
}

static void mistakes_in_clients(void **state)
{
    (void)state;
    assert_refused("seeds: 2", ":1: 'clients' is missing");
    assert_refused("clients: []", ":1: clients needs at least one item");
    assert_refused("clients:\n  name: app", ":2: clients takes a list");
    assert_refused("clients:\n- name: a\n-\n", "this item of clients is empty");
    assert_refused("clients:\n- name: redis", ":2: the name 'redis' is a server's");
    assert_refused("clients:\n- count: 0", ":2: count: '0' is not a whole number from 1");
    assert_refused("clients:\n- locks: a, b", ":2: locks: put several names in brackets");
    assert_refused("clients:\n- {name: a, count: 2}\n- {name: a-2}",
                   ":3: the name 'a-2' is given to two");
    assert_refused("clients:\n- locks: [ab]\n- {locks: [b], lock: {key-prefix: a}}",
                   ":3: the locks 'ab' and 'b' would share the key 'ab'");
}

static void a_fault_that_cannot_mean_what_it_says(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"{do: pasue, target: app, at: 1s}", "3: do: unknown value 'pasue'; did you mean 'pause'?"},
        {"{target: app, at: 1s}", "3: 'do' is missing"},
        {"{do: pause, at: 1s}", "3: pause needs a 'target'"},
        {"{do: pause, target: app-3, at: 1s}", "3: unknown target 'app-3'"},
        {"{do: pause, target: redis-2, at: 1s}", "3: unknown target 'redis-2'"},
        {"{do: pause, target: replica, at: 1s}", "3: this single topology has no replica"},
        {"{do: pause, target: app}", "3: this fault needs 'at', 'every' or 'when'"},
        {"{do: pause, target: app, at: 1s, when: before write}", "3: 'when' cannot go with 'at'"},
        {"{do: pause, target: app, at: 1s, nth: 2}", "3: 'nth' only goes with 'when'"},
        {"{do: pause, target: app, every: 0s..1s}", "3: every: '0s..1s' must be above zero"},
        {"{do: pause, target: app, when: acquire}", "3: when: 'acquire' is not a moment"},
        {"{do: pause, target: app, when: after aquire}",
         "3: when: unknown operation or Redis command 'aquire'; did you mean 'acquire'?"},
        {"{do: pause, target: app, when: before read}",
         "3: when: unknown operation or Redis command 'read'"},
        {"{do: pause, target: app, when: after GET in write}",
         "3: when: a write goes to the resource"},
        {"{do: pause, target: app, when: after GET, chance: 2}", "3: chance: '2' is not a number"},
        {"{do: pause, target: app, when: after GET, chance: nan}",
         "3: chance: 'nan' is not a number"},
        {"{do: pause, target: app, when: after GET, nth: 1, chance: 1}", "3: give either 'nth' or"},
        {"{do: pause, target: redis, part: worker, at: 1s}", "3: 'part' only goes with a client's"},
        {"{do: pause, target: app, by: 1s, at: 1s}", "3: 'by' only goes with delay or clock-jump"},
        {"{do: crash, target: app, part: watchdog, at: 1s}", "3: a watchdog cannot crash"},
        {"{do: reset, target: app, at: 1s, for: 1s}", "3: 'for' only goes with a fault that lasts"},
        {"{do: delay, target: app, at: 1s}", "3: delay needs 'by'"},
        {"{do: delay, target: app, at: 1s, by: -1s}", "3: by: a delay cannot be negative"},
        {"{do: cancel, target: redis, at: 1s}", "3: cancel only applies to clients"},
        {"{do: partition, target: app, from: clients, at: 1s}", "3: from: this target has no link"},
        {"{do: failover, at: 1s}", "3: failover needs a replica"},
    };
    assert_all_refused(cases, G_N_ELEMENTS(cases), "faults:\n- ");
}

static void input_past_a_limit_is_refused(void **state)
{
    (void)state;
    g_autofree char *brackets = g_strnfill(1000000, '[');
    assert_refused(brackets, "nested deeper than the limit of 32");

    g_autoptr(GString) laughs = g_string_new("x-0: &a0 [ha, ha]\n");
    for (int i = 1; i < 30; i++) {
        g_string_append_printf(laughs, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    assert_refused(laughs->str, "over the limit of 1000000 values");

    assert_refused("clients: [{count: 100001}]", "from 1 to 100000");
    assert_refused("clients: [{count: 1000, threads: 1001}]", "1000000 workers");
    assert_refused("clients: [{locks: 1}, {locks: 1000000}]", "over the limit of 1000000 locks");

    g_autofree char *word = g_strnfill(1000000, 'x');
    g_autoptr(GString) repeats = g_string_new(NULL);
    g_string_printf(repeats, "lock: {options: {a: %s}}\nclients:\n", word);
    for (int i = 0; i < 40; i++) {
        g_string_append(repeats, "- {}\n");
    }
    assert_refused(repeats->str, "lock settings are over the limit of 32 MiB");

    g_autoptr(GError) error = NULL;
    assert_null(scenario_load("/dev/zero", NULL, &error));
    assert_contains(error->message, "over the size limit of 4 MiB");
}

static void a_message_stays_short_and_harmless(void **state)
{
    (void)state;
    g_autofree char *noise = g_strnfill(100000, 'x');
    g_autofree char *text = g_strconcat("clients: [{work: \"\\e[2J", noise, "\"}]", NULL);
    g_autoptr(GError) error = NULL;
    assert_null(scenario_parse(text, ".", NULL, &error));
    assert_in_range(strlen(error->message), 1, 1000);
    assert_null(strchr(error->message, '\033'));
    assert_contains(error->message, "is not a duration");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_in_yaml),
        cmocka_unit_test(mistakes_in_keys_and_values),
        cmocka_unit_test(mistakes_in_clients),
        cmocka_unit_test(a_fault_that_cannot_mean_what_it_says),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(a_message_stays_short_and_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
