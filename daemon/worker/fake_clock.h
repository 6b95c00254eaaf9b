/* Moves a server's clock on, through libfaketime. */
#pragma once

#include "sandbox/sandbox.h"

/* Adds the variables for a clock that is over a year ahead and runs `speed` times as fast. */
int fake_clock_set(struct strlist *env, int root, int speed, struct error *err);

/* Whether this program reads the kernel's clock whatever is preloaded. */
bool fake_clock_is_ignored_by(int root, const char *program);
