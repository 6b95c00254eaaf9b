#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and owns no memory. */
struct batch_settings {
    bool installed, dry_run;
    int64_t jobs, repeat;  /* 0 if not given */
    int64_t shard, shards; /* from 0; no shards if not given */
    const char *output_dir;

    /* In the process that audits one of a batch's servers: where its definitions go. */
    bool is_member;
    int definitions;
};
