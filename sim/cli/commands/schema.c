/* locksim schema: the keys of a scenario file, for an editor or for a reader. */
#include "sim/scenario/schema.h"

#include <stdio.h>

#include "sim/cli/command.h"

static gboolean markdown;

static const GOptionEntry own_options[] = {
    {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Print the reference of keys instead", NULL},
    {0},
};

static enum exit_status run(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv,
                            G_GNUC_UNUSED GError **error)
{
    g_autofree char *text = markdown ? schema_markdown() : schema_json();
    (void)fputs(text, stdout);
    return EXIT_AS_EXPECTED;
}

const struct command schema_command = {
    .name = "schema",
    .rank = 110,
    .summary = "Print the JSON Schema of scenario files, for an editor",
    .example = "locksim schema > scenario.schema.json",
    .options = own_options,
    .run = run,
};
