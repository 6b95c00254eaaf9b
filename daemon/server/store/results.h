/* A job's report and the files beside it, on their way to and from the shelf. */
#pragma once

#include "daemon/server/store/store.h"
#include "proto/frame.h"

struct shelving {
    const char *state;
    const struct record *record;
    const struct frame *result; /* the worker's */
    int64_t room;
};

/* An errand on a `struct shelving`. Its reply is the result as it was kept, with `bytes`, and with
 * `unkept` saying why if the other files didn't fit. It fails if the report didn't. */
int results_keep(const void *context, struct frame *reply, struct error *err);

/* The `result` or `error` frame of a job that has ended. */
void results_fetch(struct store *store, const struct record *record, struct frame *ret);
