#include "sim/live/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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
    strain_free(child->strain);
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
    *child = (struct child){.live = live};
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
    child->strain = strain_new(child->pid);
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

int64_t child_stall_us(struct child *child)
{
    int64_t stall_us = strain_sample(child->strain);
    /* Someone else, such as a debugger's user, may have stopped it. */
    int64_t now_us = g_get_monotonic_time();
    if (child->stopped || peek_at(child, WSTOPPED).si_pid == 0) {
        child->seen_running_us = now_us;
    }
    return MAX(stall_us, now_us - child->seen_running_us);
}
