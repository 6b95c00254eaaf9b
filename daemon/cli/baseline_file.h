/* The client's half of --baseline: reading the file, and writing it anew. */
#pragma once

#include "daemon/cli/options.h"

/* Attaches the file to the job, or asks the job for a new one. */
int baseline_file_attach(struct options *options, struct error *err);

/* `fd` is the new baseline from the result, or -1 if the audit gave none. */
int baseline_file_save(const struct options *options, int fd, struct error *err);
