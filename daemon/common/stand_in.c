#include "daemon/common/stand_in.h"

#include "policy/judge.h"
#include "proto/base/fd.h"

cJSON *stand_in_describe(const struct job *job)
{
    cJSON *description = json_new_object();
    job_describe(job, description);
    json_put_string(description, "cwd", job->cwd ? job->cwd : "/");
    return description;
}

static int judge_gap(const cJSON *description, const char *why, int *ret_fd, struct error *err)
{
    struct evidence_log log = { .limit = 16 * FRAME_MAX_BYTES };
    cJSON *audit = evidence_event(&log, "audit", 0);
    json_put_int(audit, "version", EVIDENCE_VERSION);
    json_each(member, description)
        (void)json_put(audit, member->string, json_copy(member));
    evidence_write(&log, audit);
    evidence_gap(&log, "the audit", "%s", why);
    evidence_write(&log, evidence_event(&log, "end", 0));

    scoped_buf struct buf text = log.text;
    struct evidence evidence;
    if (evidence_read(buf_slice(&text), &evidence, err) < 0)
        return -EINVAL;
    scoped_json cJSON *report = judge(&evidence);
    evidence_free(&evidence);
    scoped_free char *printed = json_text(report, JSON_COMPACT);
    return memfile_create(slice_str(printed), ret_fd, err);
}

void stand_in_answer(const cJSON *description, const char *why, struct frame *ret)
{
    struct error err;
    *ret = (struct frame){ 0 };
    if (description && judge_gap(description, why, &ret->fds[0], &err) == 0) {
        ret->fd_count = 1;
        ret->json = frame_message("result");
        json_put_string(ret->json, "verdict", "incomplete");
    } else {
        ret->json = frame_error(why);
    }
}
