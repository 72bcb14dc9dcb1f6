/* A driver's process, with whatever it starts: its pipes, its log, signals, and how the machine's
 * scheduler has treated it. */
#pragma once

#include "sim/live/live.h"
#include "sim/live/strain.h"

struct child {
    struct live *live;
    pid_t pid; /* also its group's id */
    struct duct *input;
    struct duct *output;
    int log_fd;
    char *log_path; /* or NULL */
    bool stopped;   /* by a fault */
    int64_t running_since_us;
    int64_t seen_running_us;
    struct strain *strain;
};

/* `output` hears its standard output. Its standard error is added to the log of that name. */
struct child *child_start(struct live *live, char **argv, const char *folder, const char *log_name,
                          const struct duct_handler *output, void *context, GError **error);
/* SIGKILL. It is reaped later, since a big process takes a while to go. Takes NULL. */
void child_kill(struct child *child);
void children_reap(struct live *live, bool waits);

void child_close_input(struct child *child);
void child_stop(struct child *child, bool stopped);
/* Waits until this time on CLOCK_MONOTONIC. The status is an exit status, or minus a signal. */
bool child_has_ended(const struct child *child, int64_t until_us, int *status);
/* The last lines, fit for a terminal. The caller frees them. */
char *child_log_end(const struct child *child);

/* The most that it has been held up since this was last asked, other than by a fault. */
int64_t child_stall_us(struct child *child);
