/* Times, sizes and counts as people write them. */
#pragma once

#include <stdint.h>

#include "proto/job.h"

enum unit {
    UNIT_COUNT,
    UNIT_MILLISECONDS, /* written in seconds: 1.5, 30s, 2m, 12h, 7d */
    UNIT_BYTES,        /* 4096, 512K, 2G, 16MiB: powers of 1024 */
};

int quantity_parse(const char *text, enum unit unit, int64_t least, int64_t most, int64_t *ret,
                   struct error *err);
char *quantity_text(int64_t value, enum unit unit);

/* A job's limit as options and the daemon's config name it: "max-memory". */
const char *limit_option(const struct job_limit *limit);
enum unit limit_unit(const struct job_limit *limit);
