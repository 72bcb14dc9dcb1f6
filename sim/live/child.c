#include "sim/live/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reports/text.h"

#define LOG_END_BYTES 2000
#define LOG_END_LINES 15

static bool open_log(struct child *child, const char *name, GError **error)
{
    const char *folder = child->live->options->log_folder;
    if (folder == NULL) {
        child->log_fd = memfd_create("log", MFD_CLOEXEC);
    } else {
        g_mkdir_with_parents(folder, 0777);
        child->log_path = g_build_filename(folder, name, NULL);
        child->log_fd = open(child->log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    }
    return child->log_fd >= 0 ||
           error_set(error, ERROR_RUN, "cannot write the log %s: %s", name, g_strerror(errno));
}

static void child_free(struct child *child)
{
    if (child->log_path != NULL && lseek(child->log_fd, 0, SEEK_END) == 0) {
        unlink(child->log_path);
    }
    duct_close(child->input);
    duct_close(child->output);
    close(child->log_fd);
    g_hash_table_unref(child->waits);
    g_free(child->log_path);
    g_free(child);
}

static void set_up_child(gpointer parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent)) {
        _exit(1);
    }
}

static void do_nothing(void *context)
{
    (void)context;
}

struct child *child_start(struct live *live, char **argv, const char *folder, const char *log_name,
                          const struct duct_handler *output, void *context, GError **error)
{
    static const struct duct_handler write_only = {do_nothing, do_nothing};
    struct child *child = g_new(struct child, 1);
    *child = (struct child){.live = live, .waits = g_hash_table_new(NULL, NULL)};
    int input_fd = -1;
    int output_fd = -1;
    g_autoptr(GError) cause = NULL;
    if (!open_log(child, log_name, error) ||
        !g_spawn_async_with_pipes_and_fds(
            folder, (const char *const *)argv, NULL,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES, set_up_child,
            GINT_TO_POINTER(getpid()), -1, -1, child->log_fd, NULL, NULL, 0, &child->pid, &input_fd,
            &output_fd, NULL, &cause)) {
        error_set(error, ERROR_RUN, "cannot start the driver in %s: %s",
                  folder != NULL ? folder : ".", cause != NULL ? cause->message : "");
        child_free(child);
        return NULL;
    }
    child->input = duct_open(&live->loop, input_fd, &write_only, NULL);
    child->output = duct_open(&live->loop, output_fd, output, context);
    child->running_since_us = child->seen_running_us = g_get_monotonic_time();
    return child;
}

void child_kill(struct child *child)
{
    if (child != NULL) {
        kill(-child->pid, SIGKILL);
        kill(child->pid, SIGKILL); /* in case it has left its group */
        g_array_append_val(child->live->unreaped, child->pid);
        child_free(child);
    }
}

void children_reap(struct live *live, bool waits)
{
    for (guint i = live->unreaped->len; i-- > 0;) {
        if (waitpid(g_array_index(live->unreaped, pid_t, i), NULL, waits ? 0 : WNOHANG) != 0) {
            g_array_remove_index_fast(live->unreaped, i);
        }
    }
}

void child_close_input(struct child *child)
{
    g_clear_pointer(&child->input, duct_close);
}

void child_stop(struct child *child, bool stopped)
{
    kill(-child->pid, stopped ? SIGSTOP : SIGCONT);
    child->stopped = stopped;
    child->running_since_us = child->seen_running_us = g_get_monotonic_time();
}

/* It stays unreaped, so that its group's id can't be given to another. */
static siginfo_t peek_at(const struct child *child, int states)
{
    siginfo_t state = {0};
    waitid(P_PID, (id_t)child->pid, &state, states | WNOHANG | WNOWAIT);
    return state;
}

bool child_has_ended(const struct child *child, int64_t until_us, int *status)
{
    siginfo_t state = peek_at(child, WEXITED);
    while (state.si_pid == 0 && g_get_monotonic_time() < until_us) {
        g_usleep(500);
        state = peek_at(child, WEXITED);
    }
    *status = state.si_code == CLD_EXITED ? state.si_status : -state.si_status;
    return state.si_pid != 0;
}

char *child_log_end(const struct child *child)
{
    char bytes[LOG_END_BYTES];
    off_t size = lseek(child->log_fd, 0, SEEK_END);
    ssize_t count = pread(child->log_fd, bytes, sizeof bytes, MAX(size - LOG_END_BYTES, 0));
    g_autofree char *text = g_utf8_make_valid(bytes, MAX(count, 0));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    int total = (int)g_strv_length(lines);
    GString *end = g_string_new(NULL);
    for (int i = MAX(total - LOG_END_LINES, 0); i < total; i++) {
        g_string_append(end, end->len > 0 ? "\n" : "");
        append_printable(end, g_strdelimit(lines[i], "\t\r", ' '), FALSE);
    }
    return g_string_free(end, FALSE);
}

/* Leaves the text empty if the thread has gone. */
static void read_thread_file(pid_t pid, const char *thread, const char *name, char *text,
                             size_t size)
{
    char path[80];
    g_snprintf(path, sizeof path, "/proc/%d/task/%s/%s", pid, thread, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(fd, text, size - 1);
    text[MAX(count, 0)] = '\0';
    close(fd);
}

static void sample_thread(const struct child *child, pid_t pid, const char *thread,
                          GHashTable *waits, struct strain *strain)
{
    char text[80];
    char *rest = NULL;
    read_thread_file(pid, thread, "schedstat", text, sizeof text);
    int64_t ran_us = g_ascii_strtoll(text, &rest, 10) / 1000;
    int64_t waited_us = g_ascii_strtoll(rest, NULL, 10) / 1000;
    gpointer key = GINT_TO_POINTER(g_ascii_strtoll(thread, NULL, 10));
    int64_t before_us = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(child->waits, key));
    g_hash_table_insert(waits, key, GSIZE_TO_POINTER(waited_us));
    strain->busy_us += ran_us + waited_us;
    strain->stall_us = MAX(strain->stall_us, waited_us - before_us);
}

/* A driver is often started by a script or a build tool, so their descendants count too. */
static void sample_process(const struct child *child, pid_t pid, GHashTable *waits,
                           struct strain *strain)
{
    char text[512];
    g_snprintf(text, sizeof text, "/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(text, 0, NULL);
    for (const char *thread; threads != NULL && (thread = g_dir_read_name(threads)) != NULL;) {
        sample_thread(child, pid, thread, waits, strain);
    }
    g_autofree char *main_thread = g_strdup_printf("%d", pid);
    read_thread_file(pid, main_thread, "children", text, sizeof text);
    pid_t descendant = 0;
    for (char *next = text; (descendant = (pid_t)strtol(next, &next, 10)) > 0;) {
        sample_process(child, descendant, waits, strain);
    }
}

struct strain child_sample(struct child *child)
{
    struct strain strain = {0};
    GHashTable *waits = g_hash_table_new(NULL, NULL);
    sample_process(child, child->pid, waits, &strain);
    g_hash_table_unref(child->waits);
    child->waits = waits;
    /* Someone else, such as a debugger's user, may have stopped it. */
    int64_t now_us = g_get_monotonic_time();
    if (!child->stopped && peek_at(child, WSTOPPED).si_pid != 0) {
        strain.stall_us = MAX(strain.stall_us, now_us - child->seen_running_us);
    } else {
        child->seen_running_us = now_us;
    }
    return strain;
}
