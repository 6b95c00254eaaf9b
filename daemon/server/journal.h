/* What the log says of jobs. */
#pragma once

#include "daemon/server/store/record.h"

void journal_job(const struct record *record, int64_t running_ms);

/* `call` is the worker's frame, which is trusted no more than the server. */
void journal_call(const struct record *record, const cJSON *call);

void journal_trouble(const struct record *record, const char *message);
