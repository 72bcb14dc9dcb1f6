/* locksim list: the names that a scenario can use, each from the table that defines it. */
#include <stdio.h>
#include <string.h>

#include "reports/table.h"
#include "sim/cli/command.h"
#include "sim/cli/terminal.h"
#include "sim/scenario/names.h"
#include "sim/timing/limits.h"

/* A bundled lock describes itself in its first line. */
static struct table *locks_table(void)
{
    static const struct column columns[] = {
        {"Lock", COLUMN_STATUS}, {"What it is", COLUMN_TEXT}, {0}};
    struct table *table = table_new(columns);
    table_row(table, TONE_STRONG, "watchlock", "libwatchlock's own core, and the default.");
    g_auto(GStrv) names = bundled_lock_names();
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = bundled_lock_path(*name);
        g_autofree char *script = NULL;
        if (g_file_get_contents(path, &script, NULL, NULL)) {
            script[strcspn(script, "\n")] = '\0';
            table_row(table, TONE_STRONG, *name, script + strspn(script, "- "));
        }
    }
    return table;
}

static struct table *faults_table(void)
{
    static const struct column columns[] = {
        {"Fault", COLUMN_STATUS}, {"On", COLUMN_TEXT}, {"What happens", COLUMN_TEXT}, {0}};
    struct table *table = table_new(columns);
    for (const struct fault_info *info = fault_kinds; info < fault_kinds + FAULT_KIND_COUNT;
         info++) {
        if (info->on_client != NULL) {
            table_row(table, TONE_STRONG, info->name, "a client", info->on_client);
        }
        if (info->on_redis != NULL) {
            table_row(table, TONE_STRONG, info->on_client != NULL ? "" : info->name, "Redis",
                      info->on_redis);
        }
    }
    return table;
}

static struct table *properties_table(void)
{
    static const struct column columns[] = {
        {"Property", COLUMN_STATUS}, {"Violated when", COLUMN_TEXT}, {0}};
    struct table *table = table_new(columns);
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        table_row(table, TONE_STRONG, properties[i].name, properties[i].violated_when);
    }
    return table;
}

static struct table *limits_table(void)
{
    static const struct column columns[] = {{"Limit", COLUMN_STATUS}, {"Bounds", COLUMN_TEXT}, {0}};
    struct table *table = table_new(columns);
    for (const struct limit_kind *kind = limit_kinds; kind < limit_kinds + LIMIT_KIND_COUNT;
         kind++) {
        const struct timing_info *timing = &timing_kinds[kind->timing];
        g_autofree char *family = g_strdup_printf("%s-p50, -p99, -max", timing->name);
        if (kind->source != FIGURE_PERCENTILE) {
            table_row(table, TONE_STRONG, kind->name,
                      kind->source == FIGURE_LOST_HOLDS
                          ? "How many holds were lost, told or not"
                          : "How many releases were refused or failed");
        } else if (kind->percent % 100 == 0) {
            table_row(table, TONE_STRONG, kind->at_least ? kind->name : family, timing->meaning);
        }
    }
    return table;
}

static const char *const topics[] = {"locks", "faults", "properties", "limits", NULL};
static struct table *(*const tables[])(void) = {locks_table, faults_table, properties_table,
                                                limits_table};

static enum exit_status run(int argc, char **argv, GError **error)
{
    int only = argc > 1 ? name_choose("list", argv[1], topics, error) : -1;
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; topics[i] != NULL; i++) {
        if (argc == 1 || i == only) {
            g_autoptr(OwnedTable) table = tables[i]();
            g_string_append(out, out->len > 0 ? "\n" : "");
            append_table_text(out, table, "", terminal_has_colour(stdout));
        }
    }
    (void)fputs(out->str, stdout);
    return EXIT_AS_EXPECTED;
}

const struct command list_command = {
    .name = "list",
    .rank = 100,
    .arguments = "[locks|faults|properties|limits]",
    .summary = "List the bundled locks, the faults, the properties and the limits",
    .example = "locksim list\nlocksim list faults",
    .run = run,
};
