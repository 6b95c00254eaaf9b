#include "daemon/cli/inputs.h"

#include "daemon/cli/baseline_file.h"
#include "daemon/cli/evidence_folder.h"
#include "daemon/cli/plan/cache_folder.h"
#include "policy/report/ruling.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/listing.h"
#include "proto/policy_file.h"
#include "proto/textfile.h"

static int attach_listing(struct job *job, const char *path, struct error *err)
{
    struct json_parsing parsing = { .max_depth = (size_t)job->limits.depth };
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *listing = NULL;

    if (textfile_read(path, (size_t)job->limits.message_bytes, &text, err) < 0)
        return pass_on(err);
    if (listing_parse(buf_slice(&text), &parsing, (size_t)job->limits.list_items, &listing, err) <
        0)
        return failure_in(err, "%s is not a listing", path);
    return memfile_create(buf_slice(&text), &job->files[JOB_FILE_LISTING], err);
}

int inputs_read_policy(struct options *options, struct error *err)
{
    struct job *job = &options->job;
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *policy = NULL;

    if (!options->policy || options->report.policy)
        return 0;
    if (textfile_read(options->policy, POLICY_FILE_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    if (ruling_parse_policy(buf_slice(&text), &policy, err) < 0)
        return failure_in(err, "the policy %s", options->policy);
    json_each(item, json_get_array(policy, "allowHosts")) {
        scoped_free char *host = job_host_as_written(json_string(item));
        strlist_add_once(&job->allow_hosts, host);
    }
    if (job->min_coverage < 0)
        job->min_coverage = json_get_int(policy, "minCoverage", -1);
    if (!job->fail_on && json_get_string(policy, "failOn"))
        job->fail_on = xstrdup(json_get_string(policy, "failOn"));
    policy_file_date(time(NULL), options->report.today);
    options->report.policy = ptr_move(policy);
    return memfile_create(buf_slice(&text), &job->files[JOB_FILE_POLICY], err);
}

int inputs_attach(struct options *options, struct error *err)
{
    if (options->job.install.installer && !options->no_cache)
        cache_folder_attach(&options->job.install);
    if (options->format == REPORT_HTML && options->command == COMMAND_AUDIT)
        options->job.keeps_evidence = true;
    if (options->listing && attach_listing(&options->job, options->listing, err) < 0)
        return pass_on(err);
    if ((options->evidence && evidence_folder_prepare(options, err) < 0) ||
        (options->command == COMMAND_JUDGE && evidence_folder_attach(options, err) < 0))
        return pass_on(err);
    return baseline_file_attach(options, err);
}
