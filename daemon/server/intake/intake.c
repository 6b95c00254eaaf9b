#include "daemon/server/intake/intake.h"

#include <sys/stat.h>

#include "daemon/common/task.h"
#include "daemon/server/intake/discretion.h"
#include "daemon/server/intake/permits.h"
#include "proto/base/alloc.h"

static int64_t file_bytes(const struct job *job)
{
    int64_t bytes = 0;
    struct stat st;

    for (size_t i = 0; i < JOB_FILE_COUNT; i++)
        bytes += job->files[i] >= 0 && fstat(job->files[i], &st) == 0 ? st.st_size : 0;
    return bytes;
}

int intake_admit(const void *context, struct frame *reply, struct error *err)
{
    const struct intake *intake = context;
    struct sourcing sourcing = intake->sourcing;
    struct frame sent = *intake->sent;
    scoped_json cJSON *sources = json_new_array();
    struct job job;

    /* The job's descriptors go out with the reply, and the clerk's end frees the rest. */
    if (job_from_json(json_get(sent.json, "job"), sent.fds, sent.fd_count, &job, err) < 0 ||
        permits_apply(intake->config, sourcing.submitter->uid, &job, err) < 0)
        return pass_on(err);
    job.keeps_evidence = true;
    bool secret = discretion_holds_secret(&job);
    if (sources_settle(&sourcing, &job, !secret, sources, err) < 0)
        return pass_on(err);

    reply->json = task_request(&job);
    reply->fd_count = job_descriptors(&job, reply->fds);
    submitter_put(sourcing.submitter, reply->json);
    (void)json_put(reply->json, "sources", ptr_move(sources));
    discretion_describe(&job, secret, reply->json);
    json_put_int(reply->json, "storedBytes", intake->sourcing.room - sourcing.room);
    json_put_int(reply->json, "fileBytes", file_bytes(&job));
    return 0;
}

int intake_reopen(const void *context, struct frame *reply, struct error *err)
{
    const struct reopening *reopening = context;
    __attribute__((cleanup(submitter_free))) struct submitter submitter = { 0 };
    struct sourcing sourcing = { reopening->state, reopening->id, &submitter };

    if (submitter_get(reopening->request, &submitter, err) < 0)
        return pass_on(err);
    reply->json = json_copy(reopening->request);
    return sources_reopen(&sourcing, json_get_array(reply->json, "sources"), reply, err);
}
