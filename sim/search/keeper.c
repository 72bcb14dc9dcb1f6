#include "sim/search/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_FD = 3, OPEN_FOLDERS = 16 };

static int plain_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void signal_on_death_of(pid_t parent, int signal_number)
{
    prctl(PR_SET_PDEATHSIG, signal_number);
    if (getppid() != parent) {
        raise(signal_number);
    }
}

static void keep_only(int fd)
{
    dup2(fd, KEPT_FD);
    fcntl(KEPT_FD, F_SETFD, FD_CLOEXEC);
    closefrom(KEPT_FD + 1);
    int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
}

static void become_kept(pid_t keeper, const char *scratch)
{
    signal_on_death_of(keeper, SIGKILL);
    setpgid(0, 0);
    prctl(PR_SET_NAME, "locksim");
    setenv("TMPDIR", scratch, true);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    /* It is in the background now, but may still have to complain on the terminal. */
    signal(SIGTTOU, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Returns once the child has ended, and leaves it unreaped so that its group's id stays ours. */
static void watch(pid_t child)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    for (;;) {
        siginfo_t ended = {0};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == child) {
            return;
        }
        if (ended.si_pid != 0) {
            waitpid(ended.si_pid, NULL, 0);
        } else if (sigwaitinfo(&awaited, NULL) == SIGTERM) {
            kill(child, SIGKILL);
        }
    }
}

/* As a subreaper, the keeper inherits each generation when the one before it dies. */
static void kill_orphans(void)
{
    for (bool found = true; found;) {
        g_autofree char *list = NULL;
        found = g_file_get_contents("/proc/thread-self/children", &list, NULL, NULL) && list[0];
        pid_t orphan = 0;
        for (char *next = list; found && (orphan = (pid_t)strtol(next, &next, 10)) > 0;) {
            kill(orphan, SIGKILL);
            waitpid(orphan, NULL, 0);
        }
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static int clear_up_after(pid_t child)
{
    watch(child);
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    while (waitpid(-child, NULL, 0) > 0) {
    }
    kill_orphans();
    return plain_status(status);
}

static _Noreturn void keep(void (*function)(int, void *), void *context, const char *scratch)
{
    /* Under another name, it is still there to clear up after `killall -9 locksim`. */
    prctl(PR_SET_NAME, "keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t keeper = getpid();
    pid_t child = fork();
    if (child == 0) {
        become_kept(keeper, scratch);
        function(KEPT_FD, context);
        exit(0);
    }
    close(KEPT_FD);
    int status = child > 0 ? clear_up_after(child) : ERROR_RUN;
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    _exit(status);
}

/* g_get_tmp_dir() would remember its answer, and the child would then ignore its own TMPDIR. */
static bool make_scratch(char scratch[PATH_MAX], GError **error)
{
    const char *parent = g_getenv("TMPDIR");
    parent = parent != NULL && parent[0] != '\0' ? parent : "/tmp";
    g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
    g_snprintf(scratch, PATH_MAX, "%s/locksim-XXXXXX", absolute);
    return g_mkdtemp(scratch) != NULL ||
           error_set(error, ERROR_RUN, "cannot make a temporary folder in %s: %s", parent,
                     g_strerror(errno));
}

pid_t keeper_start(void (*function)(int fd, void *context), int fd, void *context, GError **error)
{
    /* Not on the heap: the children never return here to free it. */
    char scratch[PATH_MAX];
    if (!make_scratch(scratch, error)) {
        return -1;
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    fflush(NULL);
    pid_t parent = getpid();
    pid_t keeper = fork();
    if (keeper == 0) {
        /* In a group of its own, it outlives a signal to the caller's. */
        setpgid(0, 0);
        signal_on_death_of(parent, SIGTERM);
        keep_only(fd);
        keep(function, context, scratch);
    }
    if (keeper < 0) {
        error_set(error, ERROR_RUN, "cannot start a process: %s", g_strerror(errno));
        rmdir(scratch);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return keeper;
}

void keeper_interrupt(pid_t keeper)
{
    kill(keeper, SIGTERM);
}

int keeper_wait(pid_t keeper)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(keeper, &status, 0));
    return plain_status(status);
}
