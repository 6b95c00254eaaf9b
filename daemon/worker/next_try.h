/* What to add to the command of a server that wouldn't start. No I/O. */
#pragma once

#include "proto/base/slice.h"
#include "proto/base/str.h"

struct next_try {
    struct strlist options;   /* of mcpassay */
    struct strlist arguments; /* of the server */
};

/* Adds the way to choose stdio that a text shows. False if it shows none. */
bool next_try_stdio(struct next_try *next, struct slice text);

/* Adds the argument that an error or a usage line asks for, with its value in capitals. */
bool next_try_argument(struct next_try *next, struct slice output);

/* Adds the subcommand that serves, from a list of them, unless `command` has it already. */
bool next_try_subcommand(struct next_try *next, struct slice output, const struct strlist *command);

void next_try_variable(struct next_try *next, const char *name);

void next_try_free(struct next_try *next);
#define scoped_next_try __attribute__((cleanup(next_try_free)))
