/* Auditing many servers at once. */
#include "daemon/cli/options/table.h"
#include "daemon/common/quantity.h"
#include "policy/batch/record.h"
#include "proto/base/alloc.h"

#define MOST_JOBS_OR_RUNS 100

static APPLY(set_count)
{
    return quantity_parse(value, UNIT_COUNT, 1, MOST_JOBS_OR_RUNS, MEMBER_OF(int64_t), err);
}

/* Kubernetes counts from 0 and GitLab from 1. With N/N the same as 0/N, both cover every shard. */
static APPLY(set_shard)
{
    struct batch_settings *batch = &options->batch;
    scoped_free char *index = xstrndup(value, strcspn(value, "/"));
    const char *count = strchr(value, '/');

    if (!count ||
        quantity_parse(count + 1, UNIT_COUNT, 1, RECORD_MAX_SHARDS, &batch->shards, err) < 0 ||
        quantity_parse(index, UNIT_COUNT, 0, batch->shards, &batch->shard, err) < 0)
        return failure(err, EINVAL, "'%s' is not I/N, with N from 1 to %d and I from 0 to N", value,
                       RECORD_MAX_SHARDS);
    batch->shard %= batch->shards;
    return 0;
}

const struct option batch_options[] = {
    { "--installed", NULL, FOR(BATCH), set_true, AT(batch.installed),
      "add the configs of your own clients and of this project" },
    { "--dry-run", NULL, FOR(BATCH), set_true, AT(batch.dry_run),
      "list the servers, and start nothing" },
    { "--jobs", "N", FOR(BATCH), set_count, AT(batch.jobs),
      "audits at a time (default one for each core)" },
    { "--repeat", "N", FOR(BATCH), set_count, AT(batch.repeat),
      "audit each server N times, and say whether the results agree" },
    { "--shard", "I/N", FOR(BATCH), set_shard, 0, "audit only part I of N, for merge" },
    { "--output-dir", "DIR", FOR(BATCH) | FOR(MERGE), set_text, AT(batch.output_dir),
      "keep each server's report, and what merge needs" },
    { 0 },
};
