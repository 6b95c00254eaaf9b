/* The daemon's log: one JSON object a line, on stderr. */
#pragma once

#include "proto/json.h"

/* A line with `time` and `event`, to fill in and pass to log_write, which frees it. */
cJSON *log_line(const char *event);

/* Never blocks. Lines that a stalled reader makes it drop are counted in the next one. */
void log_write(cJSON *line);

void log_message(const char *event, const char *message);
