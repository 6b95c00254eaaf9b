/* Programs that start another: plain wrappers such as env and sudo, and those that fetch a package
 * first. */
#pragma once

#include "policy/launch/specs.h"
#include "proto/base/str.h"

/* It borrows from the words, apart from `specs`. */
struct run {
    enum ecosystem ecosystem;
    struct strlist specs; /* the packages that it may fetch */
    bool prefers_local;   /* it fetches only what isn't installed */
    const char *script;   /* a command line that it was given as one word, or NULL */
    char *const *command; /* what it starts, or NULL */
};

/* `program` is from words_program, and `arguments` follow it. False if it is no runner. */
bool runner_read(const char *program, char *const *arguments, struct run *ret);
