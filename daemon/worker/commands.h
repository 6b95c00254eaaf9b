/* The commands that a command line runs, seen through `env`, its like, and `sh -c`. No I/O. */
#pragma once

#include "proto/base/str.h"

/* Gives `visit` each one's words, from its program on, until it returns a text; else NULL. */
char *commands_search(char *const *words, char *(*visit)(char *const *words));
