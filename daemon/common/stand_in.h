/* The `incomplete` report that stands in for one that no worker delivered. */
#pragma once

#include "proto/frame.h"
#include "proto/job.h"

/* What that report needs to know of a job. It holds none of the job's variables. */
cJSON *stand_in_describe(const struct job *job);

/* A `result` frame with the report. Without a description, an `error` frame. */
void stand_in_answer(const cJSON *description, const char *why, struct frame *ret);
