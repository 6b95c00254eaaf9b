/* What each tool's calls have set off so far, read back from the log. It decides only where more
 * payloads are worth their time. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

struct reach {
    bool programs, files;
    size_t decoys; /* how often one was opened */
};

/* Starts zeroed. */
struct reaches {
    struct strmap by_name;
    struct reach *calling;
    size_t read; /* bytes of the log */
};

/* Up to date with the log, until the next event. */
struct reach reach_of(struct reaches *reaches, const struct evidence_log *log, const char *tool);
void reaches_free(struct reaches *reaches);
