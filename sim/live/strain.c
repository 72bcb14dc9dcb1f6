#include "sim/live/strain.h"

#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

struct thread {
    int64_t ran_us;
    int64_t waited_us;
    int64_t behind_us;
};

struct strain {
    pid_t pid;
    GHashTable *threads; /* by id */
    int64_t sampled_us;
    int64_t busy_us;
};

/* One pass over the threads. */
struct sample {
    GHashTable *before;
    GHashTable *after;
    int64_t elapsed_us;
    int64_t busy_us;
    int64_t behind_us;
};

static GHashTable *thread_table(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct strain *strain_new(pid_t pid)
{
    struct strain strain = {pid, thread_table(), g_get_monotonic_time(), 0};
    return g_memdup2(&strain, sizeof strain);
}

void strain_free(struct strain *strain)
{
    if (strain != NULL) {
        g_hash_table_unref(strain->threads);
        g_free(strain);
    }
}

/* Leaves the text empty if the thread has gone. */
static void read_thread_file(pid_t pid, pid_t thread, const char *name, char *text, size_t size)
{
    char path[80];
    g_snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, thread, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = read(fd, text, size - 1);
    text[MAX(count, 0)] = '\0';
    close(fd);
}

static void sample_thread(struct sample *sample, pid_t pid, pid_t id)
{
    char text[80];
    char *rest = NULL;
    read_thread_file(pid, id, "schedstat", text, sizeof text);
    const struct thread *known = g_hash_table_lookup(sample->before, GINT_TO_POINTER(id));
    struct thread before = known != NULL ? *known : (struct thread){0};
    struct thread *now = g_new(struct thread, 1);
    now->ran_us = g_ascii_strtoll(text, &rest, 10) / 1000;
    now->waited_us = g_ascii_strtoll(rest, NULL, 10) / 1000;
    int64_t waited_us = now->waited_us - before.waited_us;
    int64_t slept_us = MAX(sample->elapsed_us - waited_us - (now->ran_us - before.ran_us), 0);
    now->behind_us = MAX(before.behind_us - slept_us, 0) + waited_us;
    g_hash_table_insert(sample->after, GINT_TO_POINTER(id), now);
    sample->busy_us += now->ran_us + now->waited_us;
    sample->behind_us = MAX(sample->behind_us, now->behind_us);
}

/* A driver is often started by a script or a build tool, so descendants count too. */
static void sample_process(struct sample *sample, pid_t pid)
{
    char text[512];
    g_snprintf(text, sizeof text, "/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(text, 0, NULL);
    for (const char *name; threads != NULL && (name = g_dir_read_name(threads)) != NULL;) {
        sample_thread(sample, pid, (pid_t)strtol(name, NULL, 10));
    }
    read_thread_file(pid, pid, "children", text, sizeof text);
    pid_t descendant = 0;
    for (char *next = text; (descendant = (pid_t)strtol(next, &next, 10)) > 0;) {
        sample_process(sample, descendant);
    }
}

int64_t strain_sample(struct strain *strain)
{
    int64_t now_us = g_get_monotonic_time();
    struct sample sample = {.before = strain->threads,
                            .after = thread_table(),
                            .elapsed_us = now_us - strain->sampled_us};
    sample_process(&sample, strain->pid);
    g_hash_table_unref(strain->threads);
    *strain = (struct strain){strain->pid, sample.after, now_us, sample.busy_us};
    return sample.behind_us;
}

void strain_forgive(struct strain *strain)
{
    strain_sample(strain);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, strain->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);) {
        ((struct thread *)thread)->behind_us = 0;
    }
}

int64_t strain_busy_us(const struct strain *strain)
{
    return strain->busy_us;
}
