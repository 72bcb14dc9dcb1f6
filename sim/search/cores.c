#include "sim/search/cores.h"

#include <errno.h>
#include <glib.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

int cores_allowed(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)g_get_num_processors();
}

/* A claim is a name in the abstract socket namespace: nothing listens on it, it needs no file, and
 * it ends with the process. */
static bool is_taken(int claim, int core, int turn)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    g_snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "locksim-core-%d-%d", core, turn);
    return bind(claim, (struct sockaddr *)&name, sizeof name) != 0 && errno == EADDRINUSE;
}

void cores_claim_one(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
        return;
    }
    int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    /* The core that the kernel chose is the best first guess. */
    int first = MAX(sched_getcpu(), 0);
    for (int tried = 0;; tried++) {
        int core = (first + tried) % CPU_SETSIZE;
        if (CPU_ISSET(core, &cores) && !is_taken(claim, core, tried / CPU_SETSIZE)) {
            CPU_ZERO(&cores);
            CPU_SET(core, &cores);
            sched_setaffinity(0, sizeof cores, &cores);
            return;
        }
    }
}
