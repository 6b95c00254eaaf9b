/* The files of the state folder: inputs/ID until a job has ended, results/ID from then on, and
 * trash/ for what a clerk is yet to delete. */
#pragma once

#include "proto/frame.h"

#define SHELF_INPUTS "inputs"
#define SHELF_RESULTS "results"

/* What a file or folder is counted as, beyond its bytes. */
#define SHELF_ENTRY_BYTES 4096

int shelf_prepare(const char *state, struct error *err);

/* Opens a job's folder on a shelf. With `make`, it is made if it is missing. */
int shelf_open(const char *state, const char *shelf, const char *id, bool make, int *ret_fd,
               struct error *err);

/* Copies the regular file `from` to `to`, taking its size from `*room`; -EDQUOT if it won't fit. */
int shelf_copy(int from, int to, int64_t *room);

/* The same into a new file of a job's folder. */
int shelf_put(int folder, const char *name, int from, int64_t *room, struct error *err);

/* Returns once a job's folder, and the files that were put in it, are on disk. */
int shelf_flush(int folder, struct error *err);

/* Moves a job's folder to the trash. False if it has none. */
bool shelf_discard(const char *state, const char *shelf, const char *id);

/* An errand, whose context is the state folder's path. */
int shelf_empty_trash(const void *state, struct frame *reply, struct error *err);
