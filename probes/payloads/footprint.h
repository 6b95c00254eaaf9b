/* What each tool's calls have set off so far, read back from the log. It decides only where more
 * payloads are worth their time. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

struct footprint {
    bool programs, files;
    size_t decoys; /* how often one was opened */
};

/* Starts zeroed. */
struct footprints {
    struct strmap by_name;
    struct footprint *calling;
    size_t read; /* bytes of the log */
};

/* Up to date with the log, until the next event. */
struct footprint footprint_of(struct footprints *footprints, const struct evidence_log *log,
                              const char *tool);
void footprints_free(struct footprints *footprints);
