/* fenced-write URL NAME FILE [WORK_MS [LEASE_MS]]
 *
 * Adds one to a counter under a lock, safely even if this process is paused for longer than its
 * lease. No lock can stop a paused holder from writing late; the store can, by remembering the
 * greatest token that it has seen and refusing lower ones. Reads carry the token too, so that a new
 * holder shuts the old one out before it relies on what it read.
 *
 * FILE stands in for the store. In SQL the two steps are:
 *     UPDATE counters SET token = :token WHERE name = :name AND token <= :token RETURNING value;
 *     UPDATE counters SET value = :value WHERE name = :name AND token = :token;
 */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>
#include <watchlock.h>

enum access { READ, WRITE };

/* One atomic step of the store. Returns false if it is refused. */
static bool store_access(int fd, enum access access, uint64_t token, uint64_t *value)
{
    struct {
        uint64_t token;
        uint64_t value;
    } record = {0, 0};
    flock(fd, LOCK_EX);
    bool accepted = pread(fd, &record, sizeof record, 0) >= 0 && token >= record.token;
    if (accepted) {
        record.token = token;
        record.value = access == WRITE ? *value : record.value;
        accepted = pwrite(fd, &record, sizeof record, 0) == sizeof record;
        *value = record.value;
    }
    flock(fd, LOCK_UN);
    return accepted;
}

static bool add_one(int fd, uint64_t token, int work_ms)
{
    uint64_t value = 0;
    if (!store_access(fd, READ, token, &value)) {
        return false;
    }
    printf("read %" PRIu64 " with token %" PRIu64 "\n", value, token);
    fflush(stdout);

    poll(NULL, 0, work_ms);
    value++;
    if (!store_access(fd, WRITE, token, &value)) {
        return false;
    }
    printf("wrote %" PRIu64 "\n", value);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc > 6) {
        fprintf(stderr, "usage: fenced-write URL NAME FILE [WORK_MS [LEASE_MS]]\n");
        return 2;
    }
    int work_ms = argc > 4 ? (int)strtoul(argv[4], NULL, 10) : 0;
    struct wl_options options = {.url = argv[1],
                                 .lease_ms = argc > 5 ? strtol(argv[5], NULL, 10) : 0};
    int fd = open(argv[3], O_RDWR | O_CREAT, 0666);
    if (fd < 0) {
        perror(argv[3]);
        return 1;
    }

    struct wl_client *client = NULL;
    struct wl_error error;
    struct wl_hold hold;
    bool written = false;
    if (wl_open(&options, &client, &error) != WL_OK ||
        wl_lock(client, argv[2], NULL, &hold, &error) != WL_OK) {
        fprintf(stderr, "fenced-write: %s\n", error.message);
    } else {
        written = add_one(fd, hold.token, work_ms);
        if (!written) {
            fprintf(stderr, "fenced-write: the store refused token %" PRIu64 "\n", hold.token);
        }
        wl_unlock(client, argv[2], NULL);
    }
    wl_close(client);
    close(fd);
    return written ? 0 : 1;
}
