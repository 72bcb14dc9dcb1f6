/* A program that a test talks to, line by line. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

struct peer {
    pid_t pid;
    FILE *input;
    FILE *output;
};

/* The command line is split at its spaces. */
struct peer peer_start(const char *command_line);
/* Closes its input, and returns its wait status. Does nothing to a peer that isn't running. */
int peer_finish(struct peer *peer);
