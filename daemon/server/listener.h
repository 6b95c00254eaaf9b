/* The daemon's socket in the file system. */
#pragma once

#include <sys/stat.h>

#include "proto/base/error.h"

struct listener {
    const char *path;
    int socket;
    struct stat identity;
};

/* Replaces a socket that nothing answers at, and nothing else. */
int listener_open(const char *path, struct listener *ret, struct error *err);

/* Removes the socket, unless another has taken its place. May be called again. */
void listener_close(struct listener *listener);
