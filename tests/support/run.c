#include "tests/support/run.h"

#include <fcntl.h>
#include <jansson.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *keep(struct sandbox *box, char *text)
{
    const char *kept = g_string_chunk_insert(box->strings, text);
    g_free(text);
    return kept;
}

static void assert_no_error(const GError *error)
{
    if (error != NULL) {
        fail_msg("%s", error->message);
    }
}

int sandbox_setup(void **state)
{
    struct sandbox *box = g_new0(struct sandbox, 1);
    box->strings = g_string_chunk_new(4096);
    box->top = g_get_current_dir();
    box->folder = g_dir_make_tmp("locksim-test-XXXXXX", NULL);
    box->environment = g_get_environ();
    g_autofree char *build = g_canonicalize_filename(BUILD_FOLDER, NULL);
    sandbox_setenv(box, "PATH", keep(box, g_strconcat(build, ":", g_getenv("PATH"), NULL)));
    *state = box;
    g_autofree char *scenarios = g_build_filename(box->top, "scenarios", NULL);
    return symlink(scenarios, sandbox_path(box, "scenarios"));
}

int sandbox_teardown(void **state)
{
    struct sandbox *box = *state;
    char *argv[] = {"rm", "-rf", box->folder, NULL};
    g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
    g_string_chunk_free(box->strings);
    g_strfreev(box->environment);
    g_free(box->folder);
    g_free(box->top);
    g_free(box);
    return 0;
}

const char *sandbox_path(struct sandbox *box, const char *path)
{
    return keep(box, g_canonicalize_filename(path, box->folder));
}

void sandbox_write(struct sandbox *box, const char *path, const char *text)
{
    const char *whole = sandbox_path(box, path);
    g_mkdir_with_parents(keep(box, g_path_get_dirname(whole)), 0777);
    GError *error = NULL;
    g_file_set_contents_full(whole, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error);
    assert_no_error(error);
}

const char *sandbox_read(struct sandbox *box, const char *path)
{
    char *text = NULL;
    GError *error = NULL;
    g_file_get_contents(sandbox_path(box, path), &text, NULL, &error);
    assert_no_error(error);
    return keep(box, text);
}

bool sandbox_has(struct sandbox *box, const char *path)
{
    return g_file_test(sandbox_path(box, path), G_FILE_TEST_EXISTS);
}

void sandbox_setenv(struct sandbox *box, const char *name, const char *value)
{
    box->environment = g_environ_setenv(box->environment, name, value, true);
}

static int create(struct sandbox *box, const char *path)
{
    return open(sandbox_path(box, path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

static GPid start(struct sandbox *box, char **argv)
{
    int out = create(box, ".stdout");
    int err = create(box, ".stderr");
    GPid pid = 0;
    GError *error = NULL;
    g_spawn_async_with_fds(box->folder, argv, box->environment, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                           NULL, &pid, -1, out, err, &error);
    close(out);
    close(err);
    assert_no_error(error);
    return pid;
}

static GPid start_locksim(struct sandbox *box, const char *arguments)
{
    g_autofree char *line = g_strconcat("locksim ", arguments, NULL);
    g_auto(GStrv) argv = NULL;
    GError *error = NULL;
    g_shell_parse_argv(line, NULL, &argv, &error);
    assert_no_error(error);
    g_free(argv[0]);
    argv[0] = g_canonicalize_filename(BUILD_FOLDER "/locksim", box->top);
    return start(box, argv);
}

int sandbox_wait(struct sandbox *box, GPid pid)
{
    int status = 0;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    box->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    box->out = sandbox_read(box, ".stdout");
    box->err = sandbox_read(box, ".stderr");
    return box->status;
}

#define FORMAT_ARGUMENTS(text, format)                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    (text) = g_strdup_vprintf(format, arguments);                                                  \
    va_end(arguments)

GPid sandbox_start(struct sandbox *box, const char *format, ...)
{
    g_autofree char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    return start_locksim(box, text);
}

int sandbox_locksim(struct sandbox *box, const char *format, ...)
{
    g_autofree char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    return sandbox_wait(box, start_locksim(box, text));
}

int sandbox_shell(struct sandbox *box, const char *format, ...)
{
    g_autofree char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    return sandbox_wait(box, start(box, (char *[]){"/bin/sh", "-c", text, NULL}));
}

void assert_status_at(const struct sandbox *box, int status, const char *file, int line)
{
    if (box->status != status) {
        print_error("the exit status is %d, not %d:\n", box->status, status);
        fprintf(stderr, "%s%s", box->out, box->err);
        _fail(file, line);
    }
}

static int append_row(void *context, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++) {
        g_string_append(context, values[i] != NULL ? values[i] : "");
        g_string_append_c(context, i + 1 < count ? '|' : '\n');
    }
    return 0;
}

const char *sandbox_query(struct sandbox *box, const char *out, const char *sql)
{
    g_autofree char *path = g_build_filename(sandbox_path(box, out), "history.db", NULL);
    GString *rows = g_string_new("");
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK ||
        sqlite3_busy_timeout(db, 10000) != SQLITE_OK ||
        sqlite3_exec(db, sql, append_row, rows, NULL) != SQLITE_OK) {
        fail_msg("%s: %s: %s", path, sql, sqlite3_errmsg(db));
    }
    sqlite3_close(db);
    g_string_truncate(rows, rows->len > 0 ? rows->len - 1 : 0);
    return keep(box, g_string_free(rows, false));
}

int64_t sandbox_number(struct sandbox *box, const char *out, const char *sql)
{
    gint64 number = 0;
    GError *error = NULL;
    g_ascii_string_to_signed(sandbox_query(box, out, sql), 10, INT64_MIN, INT64_MAX, &number,
                             &error);
    assert_no_error(error);
    return number;
}

const char *sandbox_summary(struct sandbox *box, const char *out, const char *path)
{
    g_autofree char *file = g_build_filename(out, "summary.json", NULL);
    json_t *summary = json_loads(sandbox_read(box, file), 0, NULL);
    assert_non_null(summary);
    json_t *value = summary;
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step != NULL; step++) {
        value = json_is_array(value) ? json_array_get(value, strtoul(*step, NULL, 10))
                                     : json_object_get(value, *step);
    }
    char *dump = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    const char *text = json_is_string(value) ? json_string_value(value) : dump;
    const char *kept = g_string_chunk_insert(box->strings, text != NULL ? text : "");
    free(dump);
    json_decref(summary);
    return kept;
}
