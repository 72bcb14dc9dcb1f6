#include "sim/servers/server.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/base/units.h"

#define SOCKET_NAME "redis.sock"
#define LOG_NAME "redis.log"
#define START_TIMEOUT_US (30 * SECOND)
/* Stops a runaway script before it takes the machine with it. */
#define MEMORY_LIMIT_BYTES (UINT64_C(4) << 30)

struct server {
    char *program;
    char *folder;
    int folder_fd;
    pid_t pid;
};

/* Symbolic links stay unresolved: Redis reads its own name to decide what to be. */
static char *find_program(const char *program, GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);
    if (path == NULL) {
        error_set(error, ERROR_RUN,
                  "cannot find the program '%s'; install Redis 6.2 or later, or name a server "
                  "with --redis-server",
                  program);
        return NULL;
    }
    return g_canonicalize_filename(path, NULL);
}

struct server *server_new(const char *program, GError **error)
{
    g_autofree char *path = find_program(program, error);
    if (path == NULL) {
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_dir_make_tmp("locksim-XXXXXX", &cause);
    if (folder == NULL) {
        error_set(error, ERROR_RUN, "cannot make a folder for Redis: %s", cause->message);
        return NULL;
    }
    struct server *server = g_new0(struct server, 1);
    server->program = g_steal_pointer(&path);
    server->folder = g_canonicalize_filename(folder, NULL);
    server->folder_fd = open(folder, O_DIRECTORY | O_CLOEXEC);
    return server;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    return place->level > 0 ? remove(path) : 0;
}

void server_wipe(struct server *server)
{
    nftw(server->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void server_kill(struct server *server)
{
    if (server->pid == 0) {
        return;
    }
    /* Its group includes any child that it has forked to save. */
    kill(-server->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(server->pid, NULL, 0));
    server->pid = 0;
}

void server_free(struct server *server)
{
    if (server == NULL) {
        return;
    }
    server_kill(server);
    server_wipe(server);
    close(server->folder_fd);
    rmdir(server->folder);
    g_free(server->program);
    g_free(server->folder);
    g_free(server);
}

int server_connect(const struct server *server, GError **error)
{
    /* Going through the descriptor keeps the address short, however deep TMPDIR is. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME,
               server->folder_fd);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0) {
        return fd;
    }
    error_set(error, ERROR_RUN, "cannot connect to Redis: %s", g_strerror(errno));
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

/* A demand for a password is an answer too. */
static bool answers(const struct server *server)
{
    int fd = server_connect(server, NULL);
    if (fd < 0) {
        return false;
    }
    char reply[16] = "";
    struct timeval patience = {.tv_sec = 1};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    bool answered = send(fd, "PING\r\n", 6, MSG_NOSIGNAL) == 6 &&
                    read(fd, reply, sizeof reply - 1) > 0 && !g_str_has_prefix(reply, "-LOADING");
    close(fd);
    return answered;
}

static bool fail_with_log(struct server *server, const char *cause, GError **error)
{
    server_kill(server);
    g_autofree char *path = g_build_filename(server->folder, LOG_NAME, NULL);
    g_autofree char *log = NULL;
    gsize size = 0;
    g_file_get_contents(path, &log, &size, NULL);
    return error_set(error, ERROR_RUN, "cannot start %s: %s. Its log ends:\n%s", server->program,
                     cause, log != NULL ? g_strchomp(log + size - MIN(size, 600)) : "");
}

static bool await_start(struct server *server, GError **error)
{
    int64_t deadline_us = g_get_monotonic_time() + START_TIMEOUT_US;
    while (!answers(server)) {
        if (waitpid(server->pid, NULL, WNOHANG) != 0) {
            server->pid = 0;
            return fail_with_log(server, "it exited", error);
        }
        if (g_get_monotonic_time() > deadline_us) {
            return fail_with_log(server, "it doesn't answer", error);
        }
        g_usleep(500);
    }
    return true;
}

/* In a group of its own, Ctrl-C doesn't reach it before its parent has finished with it. */
static void set_up_child(gpointer parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent)) {
        _exit(1);
    }
    setrlimit(RLIMIT_DATA, &(struct rlimit){MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES});
}

static char **command_line(const struct server *server, const char *const *arguments)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, server->program);
    if (arguments != NULL && *arguments != NULL && !g_str_has_prefix(*arguments, "--")) {
        g_strv_builder_add(words, *arguments++);
    }
    g_strv_builder_add_many(words, "--port", "0", "--unixsocket", SOCKET_NAME, "--save", "", NULL);
    if (arguments != NULL) {
        g_strv_builder_addv(words, (const char **)arguments);
    }
    return g_strv_builder_end(words);
}

bool server_start(struct server *server, const char *const *arguments,
                  const char *const *environment, GError **error)
{
    g_auto(GStrv) words = command_line(server, arguments);
    g_auto(GStrv) variables = g_get_environ();
    for (; environment != NULL && *environment != NULL; environment++) {
        g_auto(GStrv) pair = g_strsplit(*environment, "=", 2);
        variables = g_environ_setenv(variables, pair[0], pair[1], TRUE);
    }
    int log = openat(server->folder_fd, LOG_NAME, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    g_autoptr(GError) cause = NULL;
    bool spawned = g_spawn_async_with_fds(
        server->folder, words, variables, G_SPAWN_DO_NOT_REAP_CHILD, set_up_child,
        GINT_TO_POINTER(getpid()), &server->pid, -1, log, log, &cause);
    close(log);
    if (!spawned) {
        server->pid = 0;
        return error_set(error, ERROR_RUN, "cannot start %s: %s", server->program, cause->message);
    }
    return await_start(server, error);
}

const char *server_folder(const struct server *server)
{
    return server->folder;
}

pid_t server_pid(const struct server *server)
{
    return server->pid;
}

bool server_version(const char *program, struct server_version *version, GError **error)
{
    g_autofree char *path = find_program(program, error);
    if (path == NULL) {
        return false;
    }
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char *[]){path, "--version", NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                 NULL, &output, NULL, NULL, NULL);
    g_autoptr(GRegex) form = g_regex_new("^(\\w+) server v=((\\d+)\\.(\\d+)\\S*)", 0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, output != NULL ? output : "", 0);
    if (g_strv_length(parts) < 5) {
        return error_set(error, ERROR_RUN, "cannot use %s: its --version names no Redis server",
                         path);
    }
    g_snprintf(version->text, sizeof version->text, "%s %s", parts[1], parts[2]);
    version->major = (int)g_ascii_strtoll(parts[3], NULL, 10);
    version->minor = (int)g_ascii_strtoll(parts[4], NULL, 10);
    if (version->major < 6 || (version->major == 6 && version->minor < 2)) {
        return error_set(error, ERROR_RUN, "cannot use %s: it is %s, and 6.2 or later is needed",
                         path, version->text);
    }
    return true;
}
