/* Reading the frame that answers a request, be it a worker's, a clerk's or the daemon's. */
#pragma once

#include "proto/base/alloc.h"
#include "proto/frame.h"

#define REPORT_MAX_BYTES (256 * MIB)

/* The message of an `error` frame; NULL for any other. */
const char *answer_complaint(const struct frame *answer);

/* Parses a file that came with an answer. `file` may be -1, which is an error. */
int answer_read_json(int file, cJSON **ret, struct error *err);
