/* How far a busy machine has set a process back, from the time that the kernel says its threads and
 * its descendants' have waited for a processor. A thread falls behind while it waits, and catches
 * up while it sleeps, since it then has time to spare. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct strain *strain_new(pid_t pid);
/* Takes NULL. */
void strain_free(struct strain *strain);

/* How far behind its worst thread is now. */
int64_t strain_sample(struct strain *strain);
/* What has happened so far doesn't count. */
void strain_forgive(struct strain *strain);
/* The time that its threads had run or wanted to, at the last sample. */
int64_t strain_busy_us(const struct strain *strain);
