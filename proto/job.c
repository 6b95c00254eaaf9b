/* A job's defaults and its life. */
#include "proto/job.h"

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/job_form.h"

#define SECONDS(n) ((int64_t)(n)*1000)
#define MEBIBYTES(n) ((int64_t)(n) << 20)
#define DAY SECONDS(86400)
#define LIMIT(member) offsetof(struct job_limits, member)

const struct job_limit job_limit_table[] = {
    { "startMs", LIMIT(start_ms), SECONDS(60), 1, DAY },
    { "callMs", LIMIT(call_ms), SECONDS(10), 1, DAY },
    { "totalMs", LIMIT(total_ms), SECONDS(600), 1, DAY },
    { "installMs", LIMIT(install_ms), SECONDS(300), 1, DAY },
    { "messageBytes", LIMIT(message_bytes), MEBIBYTES(16), 1024, MEBIBYTES(1024) },
    { "depth", LIMIT(depth), JSON_DEFAULT_DEPTH, 8, 1000 },
    { "listItems", LIMIT(list_items), 10000, 1, 1000000 },
    { "pages", LIMIT(pages), 1000, 1, 1000000 },
    { "requests", LIMIT(requests), 1000, 1, 1000000 },
    { "memoryBytes", LIMIT(memory_bytes), MEBIBYTES(2048), MEBIBYTES(16), MEBIBYTES(1 << 20) },
    { "processes", LIMIT(processes), 512, 4, 65536 },
    { "scratchBytes", LIMIT(scratch_bytes), MEBIBYTES(2048), MEBIBYTES(1), MEBIBYTES(1 << 20) },
    { "evidenceBytes", LIMIT(evidence_bytes), MEBIBYTES(256), 1024, MEBIBYTES(4096) },
    { 0 },
};

int64_t *job_limit_in(struct job_limits *limits, const struct job_limit *limit)
{
    return job_member_at(limits, limit->offset);
}

void job_secret_hosts(const struct job *job, const char *name, struct strlist *out)
{
    strlist_each(secret, &job->secrets) {
        const char *at = strchr(secret, '@');
        if (at && (!name || slice_is(slice_of(secret, (size_t)(at - secret)), name)))
            strlist_add_once(out, at + 1);
    }
}

void job_init(struct job *job)
{
    *job = (struct job){ .sandboxed = true, .probe = PROBE_ALL, .min_coverage = -1 };
    job->install.cache = -1;
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        job->files[i] = -1;
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        *job_limit_in(&job->limits, limit) = limit->usual;
}

void job_free(struct job *job)
{
    for (const struct job_field *field = job_fields; field->key; field++) {
        void *member = job_member_at(job, field->offset);
        if (field->is_list)
            strlist_free(member);
        else
            free(*(char **)member);
    }
    for (size_t i = 0; i < job->mount_count; i++) {
        free(job->mounts[i].path);
        fd_drop(&job->mounts[i].fd);
    }
    for (size_t i = 0; i < job->link_count; i++) {
        free(job->links[i].path);
        free(job->links[i].target);
    }
    for (size_t i = 0; i < job->upstream.registry_count; i++) {
        free(job->upstream.registries[i].scope);
        free(job->upstream.registries[i].url);
        free(job->upstream.registries[i].authorization);
    }
    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        fd_drop(&job->files[i]);
    fd_drop(&job->install.cache);
    free(job->mounts);
    free(job->links);
    free(job->upstream.registries);
    job_init(job);
}

bool job_starts_server(const struct job *job)
{
    return !job->url && job->files[JOB_FILE_LISTING] < 0 && job->files[JOB_FILE_EVIDENCE] < 0;
}
