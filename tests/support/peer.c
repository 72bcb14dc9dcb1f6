#include "tests/support/peer.h"

#include <glib.h>
#include <sys/wait.h>

#include "tests/support/testing.h"

struct peer peer_start(const char *command_line)
{
    g_auto(GStrv) words = g_strsplit(command_line, " ", 0);
    GPid pid = 0;
    int input = -1;
    int output = -1;
    assert_true(g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                         &pid, &input, &output, NULL, NULL));
    return (struct peer){pid, fdopen(input, "w"), fdopen(output, "r")};
}

int peer_finish(struct peer *peer)
{
    int status = 0;
    if (peer->pid != 0) {
        fclose(peer->input);
        while (fgetc(peer->output) != EOF) {
            /* Its last words must not meet a closed pipe. */
        }
        fclose(peer->output);
        waitpid(peer->pid, &status, 0);
        peer->pid = 0;
    }
    return status;
}
