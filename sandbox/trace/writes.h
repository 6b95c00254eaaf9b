/* Records what the job wrote: each file that it opened for writing is read once the job is quiet.
 */
#pragma once

#include "proto/base/strmap.h"
#include "sandbox/trace/witness.h"

/* Starts zeroed, apart from the first four. */
struct writes {
    struct evidence_log *log;
    const struct witness *witness;
    int root;
    const char *project; /* where git's opinion counts */

    struct strmap files;
    size_t bytes;
    bool left_out;
};

/* Before the open, with its flags, goes ahead. O_TRUNC also stands for a file that is moved there.
 */
void writes_note(struct writes *writes, const char *path, int flags, int process);

void writes_flush(struct writes *writes);
void writes_free(struct writes *writes);
