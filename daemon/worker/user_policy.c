#include "daemon/worker/user_policy.h"

#include "policy/report/ruling.h"
#include "proto/base/fd.h"
#include "proto/policy_file.h"

/* Leaves NULL if the job has none. */
static int read_policy(const struct job *job, cJSON **ret, struct error *err)
{
    int file = job->files[JOB_FILE_POLICY];
    scoped_buf struct buf text = { 0 };

    if (file < 0)
        return 0;
    if (memfile_read(file, POLICY_FILE_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    return ruling_parse_policy(buf_slice(&text), ret, err);
}

/* The date is evidence like any other, so that judging needs no clock. */
static void put_ruling(cJSON *event, const cJSON *policy)
{
    char today[POLICY_DATE_SIZE];

    policy_file_date(time(NULL), today);
    json_remove(event, "today");
    json_put_string(event, "today", today);
    if (!policy)
        return;
    (void)json_set(event, "severities", json_copy(json_get(policy, "severities")));
    (void)json_set(event, "waivers", json_copy(json_get(policy, "waivers")));
}

void user_policy_load(struct worker *worker)
{
    struct error err;

    if (read_policy(&worker->job, &worker->policy, &err) < 0)
        evidence_gap(&worker->log, "the policy", "%s", err.text);
    if (!worker->policy)
        return;
    cJSON *event = evidence_event(&worker->log, "policy", 0);
    cJSON *tools = json_put_array(event, "tools");
    json_each(tool, json_get_object(worker->policy, "arguments"))
        json_put_string(tools, NULL, tool->string);
    put_ruling(event, worker->policy);
    evidence_write(&worker->log, event);
}

int user_policy_renew(const struct job *job, cJSON *event, struct error *err)
{
    scoped_json cJSON *policy = NULL;

    if (read_policy(job, &policy, err) < 0)
        return failure_in(err, "the policy");
    put_ruling(event, policy);
    return 0;
}
