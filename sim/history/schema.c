/* The tables of a history, and the public views over them. */
#include "sim/history/chunk.h"
#include "sim/history/format.h"
#include "sim/scenario/names.h"

static const char *const field_names[FIELD_COUNT] = {
    [FIELD_T] = "t",           [FIELD_KIND] = "kind",
    [FIELD_DETAIL] = "detail", [FIELD_CLIENT] = "client",
    [FIELD_THREAD] = "thread", [FIELD_ACTOR] = "actor",
    [FIELD_LOCK] = "lock",     [FIELD_NODE] = "node",
    [FIELD_SINCE] = "since",   [FIELD_DEADLINE] = "deadline",
    [FIELD_TOKEN] = "token",   [FIELD_VALUE] = "value",
    [FIELD_REF] = "ref",
};

static const char *const outcome_names[] = {
    [OUTCOME_OK] = "ok",
    [OUTCOME_REFUSED] = "refused",
    [OUTCOME_FAILED] = "failed",
    [OUTCOME_CANCELLED] = "cancelled",
    [OUTCOME_EXPIRED] = "expired",
    [OUTCOME_DIED] = "died",
    [OUTCOME_UNFINISHED] = "unfinished",
};

static const char tables[] =
    "CREATE TABLE scenario(id INTEGER PRIMARY KEY, name TEXT, source TEXT, settings TEXT,\n"
    "  checksum INTEGER);\n"
    "CREATE TABLE name(scenario INTEGER, list TEXT, id INTEGER, text TEXT,\n"
    "  PRIMARY KEY (scenario, list, id)) WITHOUT ROWID;\n"
    "CREATE TABLE run(id INTEGER PRIMARY KEY, scenario INTEGER, seed INTEGER, digest INTEGER,\n"
    "  events INTEGER, holds INTEGER, rounds INTEGER, simulated_us INTEGER, wall_us INTEGER,\n"
    "  uncertainty_us INTEGER, doubtful INTEGER, doubted INTEGER, kept INTEGER, failed INTEGER,\n"
    "  violations INTEGER, fired TEXT, timings BLOB, checksum INTEGER, UNIQUE (scenario, seed));\n"
    "CREATE TABLE violation(run INTEGER, number INTEGER, property INTEGER, lock INTEGER,\n"
    "  node INTEGER, start_us INTEGER, end_us INTEGER, client INTEGER, thread INTEGER,\n"
    "  other_client INTEGER, other_thread INTEGER, PRIMARY KEY (run, number)) WITHOUT ROWID;\n"
    "CREATE TABLE slot(i INTEGER PRIMARY KEY);\n";

/* {FIELD} stands for that field of event `i` in a chunk. */
#define NAME_OF(list, id)                                                                          \
    "(SELECT text FROM name WHERE name.scenario = run.scenario AND list = '" list                  \
    "' AND name.id = " id ")"
#define EVERY_EVENT                                                                                \
    "FROM run CROSS JOIN chunk ON chunk.run = run.id CROSS JOIN slot ON slot.i < chunk.count"

/* This keeps SQLite from folding a view into a join, where it would decode one side again for each
 * row of the other. It decodes each side once and indexes it, and still applies WHERE first. */
#define AND_NO_ROW(columns) "UNION ALL SELECT " columns " WHERE 0"

// clang-format off
static const char views[] =
    "CREATE VIEW scenarios AS SELECT name AS scenario,\n"
    "  json_extract(source, '$.path') AS path,\n"
    "  json_extract(source, '$.text') AS text,\n"
    "  json_extract(settings, '$.engine') AS engine,\n"
    "  json_extract(settings, '$.first_seed') AS first_seed,\n"
    "  json_extract(settings, '$.last_seed') AS last_seed,\n"
    "  json_extract(settings, '$.locksim') AS locksim_version,\n"
    "  json_extract(settings, '$.server') AS server_version\n"
    "FROM scenario;\n"

    "CREATE VIEW runs AS SELECT run.id AS run, scenario.name AS scenario, seed,\n"
    "  printf('%016x', digest) AS digest,\n"
    "  CASE WHEN failed THEN 'fail' WHEN rounds = 0 THEN 'inconclusive' ELSE 'pass' END\n"
    "    AS verdict,\n"
    "  events, holds, violations, simulated_us, wall_us, uncertainty_us, kept\n"
    "FROM run JOIN scenario ON scenario.id = run.scenario;\n"

    "CREATE VIEW events AS SELECT run.id AS run, {t} AS t_us,\n"
    "  CASE {kind} {kinds} END AS kind,\n"
    "  " NAME_OF("client", "{client}") " AS client,\n"
    "  nullif({thread}, 0) AS thread,\n"
    "  " NAME_OF("lock", "{lock}") " AS lock,\n"
    "  'redis-' || (1 + {node}) AS node,\n"
    "  {deadline} AS deadline_us, {since} AS since_us, {token} AS token,\n"
    "  CASE WHEN {kind} IN ({with_operation}) THEN nullif(CASE {detail} {operations} END, '')\n"
    "    WHEN {kind} IN ({with_outcome}) THEN CASE {detail} {outcomes} END\n"
    "    WHEN {kind} IN ({with_fault}) THEN CASE {detail} {faults} END END AS detail,\n"
    "  {value} AS value, {ref} AS ref, {actor} AS actor, chunk.first + i + 1 AS seq\n"
    EVERY_EVENT "\n"
    AND_NO_ROW("0, 0, '', '', 0, '', '', 0, 0, 0, '', 0, 0, 0, 0") ";\n"

    "CREATE VIEW holds AS SELECT run.id AS run,\n"
    "  " NAME_OF("client", "{client}") " AS client,\n"
    "  " NAME_OF("lock", "{lock}") " AS lock,\n"
    "  {token} AS token, {since} AS start_us, {t} AS end_us, {thread} AS thread, {ref} AS hold,\n"
    "  CASE {kind} WHEN {unlock} THEN 'released' WHEN {lost} THEN 'lost'\n"
    "    ELSE CASE {detail} {outcomes} END END AS ending\n"
    EVERY_EVENT "\n"
    "WHERE {kind} IN ({unlock}, {lost}, {drop})\n"
    AND_NO_ROW("0, '', '', 0, 0, 0, 0, 0, ''") ";\n"

    "CREATE VIEW violations AS SELECT run.id AS run, CASE property {properties} END AS property,\n"
    "  " NAME_OF("lock", "violation.lock") " AS lock,\n"
    "  start_us, end_us,\n"
    "  " NAME_OF("client", "violation.client") " AS client,\n"
    "  " NAME_OF("client", "other_client") " AS other_client,\n"
    "  'redis-' || nullif(1 + node, 0) AS node\n"
    "FROM violation JOIN run ON run.id = violation.run;\n";
// clang-format on

static void append_chunk_table(GString *sql)
{
    g_string_append(sql, "CREATE TABLE chunk(run INTEGER, first INTEGER, digest INTEGER, "
                         "count INTEGER");
    for (int field = 0; field < FIELD_COUNT; field++) {
        const char *name = field_names[field];
        g_string_append_printf(sql, ",\n  %s_base INTEGER, %s_width INTEGER, %s_digits BLOB", name,
                               name, name);
    }
    g_string_append(sql, ");\nCREATE INDEX chunk_of_run ON chunk(run);\n");
    g_string_append_printf(sql,
                           "WITH RECURSIVE up(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM up "
                           "LIMIT %d) INSERT INTO slot SELECT i FROM up;\n",
                           CHUNK_EVENTS);
}

/* Takes the text. */
static void define(GString *sql, const char *name, char *text)
{
    g_autofree char *placeholder = g_strdup_printf("{%s}", name);
    g_string_replace(sql, placeholder, text, 0);
    g_free(text);
}

/* The branches of a CASE that turns numbers into the names that begin each row of a table. */
static char *branches(const void *table, size_t row_size, int count)
{
    GString *text = g_string_new("");
    for (int i = 0; i < count; i++) {
        const char *const *name = (const void *)((const char *)table + i * row_size);
        g_string_append_printf(text, "%sWHEN %d THEN '%s'", i > 0 ? " " : "", i, *name);
    }
    return g_string_free(text, false);
}
#define BRANCHES(table, count) branches(table, sizeof(table)[0], count)

static void define_words(GString *sql)
{
    define(sql, "kinds", BRANCHES(event_names, EVENT_KIND_COUNT));
    define(sql, "properties", BRANCHES(properties, PROPERTY_COUNT));
    define(sql, "faults", BRANCHES(fault_kinds, FAULT_KIND_COUNT));
    define(sql, "outcomes", BRANCHES(outcome_names, G_N_ELEMENTS(outcome_names)));
    define(sql, "operations", BRANCHES(operation_names, OP_WRITE + 1));
    define(sql, "with_operation",
           g_strdup_printf("%d, %d, %d, %d, %d", EVENT_ACQUIRE, EVENT_REFUSE, EVENT_RENEW,
                           EVENT_RELEASE, EVENT_COMMAND));
    define(sql, "with_outcome",
           g_strdup_printf("%d, %d, %d, %d, %d", EVENT_GIVE_UP, EVENT_LOST, EVENT_DROP,
                           EVENT_UNLOCKED, EVENT_REENTER));
    define(sql, "with_fault", g_strdup_printf("%d, %d, %d", EVENT_VANISH, EVENT_FAULT, EVENT_HEAL));
    define(sql, "unlock", g_strdup_printf("%d", EVENT_UNLOCK));
    define(sql, "lost", g_strdup_printf("%d", EVENT_LOST));
    define(sql, "drop", g_strdup_printf("%d", EVENT_DROP));
}

static void define_field(GString *sql, enum field field)
{
    /* Every event has the first three, which saves them the test for zero. */
    GString *text = g_string_new(
        field <= FIELD_DETAIL
            ? "(@_base + CAST(substr(@_digits, 1 + i * @_width, @_width) AS INT))"
            : "(@_base + nullif(CAST(substr(@_digits, 1 + i * @_width, @_width) AS INT), 0))");
    g_string_replace(text, "@", field_names[field], 0);
    define(sql, field_names[field], g_string_free(text, false));
}

char *format_schema(void)
{
    GString *sql = g_string_new(tables);
    append_chunk_table(sql);
    g_string_append(sql, views);
    define_words(sql);
    for (int field = 0; field < FIELD_COUNT; field++) {
        define_field(sql, field);
    }
    g_string_append_printf(sql, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                           HISTORY_APPLICATION_ID, HISTORY_FORMAT);
    return g_string_free(sql, false);
}
