/* The daemon's socket in the file system. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "proto/base/error.h"

struct listener {
    char *path;
    int socket;
    bool is_own; /* made here, not by the service manager */
    struct stat identity;
};

/* The socket that the service manager has passed; else `path`, or the system's if that is NULL. */
int listener_choose(const char *path, struct listener *ret, struct error *err);

/* Removes a socket that nothing answers at, and nothing else. */
int listener_check_place(const struct listener *listener, struct error *err);
int listener_open(struct listener *listener, struct error *err);

/* Removes a socket of its own, unless another has taken its place. */
void listener_close(struct listener *listener);
