/* A budget of effort. It is counted, not timed, so that a schema gives the same result anywhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A unit is about one step through a list. */
struct work {
    size_t left;
    bool guessed; /* a smaller limit was hit, or a part couldn't be read, so an answer may be wrong
                   */
};

/* False, now and from then on, once the budget is used up. */
static inline bool work_spend(struct work *work, size_t units)
{
    work->left = units < work->left ? work->left - units : 0;
    return work->left > 0;
}
