#include "daemon/cli/batch/child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "daemon/cli/batch/config/secrets.h"
#include "daemon/cli/batch/folder.h"
#include "daemon/cli/batch/target.h"
#include "daemon/cli/request.h"
#include "daemon/common/answer.h"
#include "daemon/common/process.h"
#include "daemon/common/stand_in.h"
#include "policy/batch/member.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/baseline.h"

#define MOST_MESSAGE_BYTES MIB

static int attach_baseline(struct job *job, const cJSON *baseline, struct error *err)
{
    scoped_free char *text = baseline ? json_text(baseline, JSON_COMPACT) : NULL;
    return text ? memfile_create(slice_str(text), &job->files[JOB_FILE_BASELINE], err) : 0;
}

static int audit(const struct child *child, struct options *options)
{
    struct display display = { .options = options, .fd = STDOUT_FILENO };
    struct error err;

    options->command = COMMAND_AUDIT;
    options->format = REPORT_JSON;
    options->output = NULL;
    options->batch.is_member = true;
    options->batch.definitions = child->definitions;
    if (options->evidence)
        options->evidence =
            folder_for_evidence(options->evidence, child->position, child->entry->name, child->run);
    if (attach_baseline(&options->job, child->baseline, &err) < 0 ||
        target_take(options, child->entry, &err) < 0)
        return display_failure(&display, err.text);
    return request_run(options, &display);
}

/* In a group of its own, so that Ctrl-C reaches it once, from the batch: twice cuts short the wait
 * for a daemon's clean-up. */
static bool detach(const struct child *child, pid_t parent)
{
    scoped_fd int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    return setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent &&
           dup2(nothing, STDIN_FILENO) >= 0 && dup2(child->report, STDOUT_FILENO) >= 0 &&
           dup2(child->messages, STDERR_FILENO) >= 0;
}

static void close_files(struct child *child)
{
    fd_drop(&child->report);
    fd_drop(&child->messages);
    fd_drop(&child->definitions);
    child->pid = 0;
}

int child_start(struct child *child, struct options *options, struct error *err)
{
    pid_t parent = getpid();

    child->report = memfd_create("report", MFD_CLOEXEC);
    child->messages = memfd_create("messages", MFD_CLOEXEC);
    child->definitions = memfd_create("definitions", MFD_CLOEXEC);
    child->pid = child->report < 0 || child->messages < 0 || child->definitions < 0 ? -1 : fork();
    if (child->pid == 0)
        _exit(detach(child, parent) ? audit(child, options) : 1);
    if (child->pid > 0)
        return 0;
    (void)failure(err, errno, "cannot start the audit: %m");
    close_files(child);
    return pass_on(err);
}

static void read_masked(int fd, size_t limit, const struct server_entry *entry, struct buf *out)
{
    struct error ignored;

    if (memfile_read(fd, limit, out, &ignored) < 0)
        buf_truncate(out, 0);
    if (entry)
        secrets_hide_url_keys(entry, out);
}

static cJSON *read_json(int fd, size_t limit, const struct server_entry *entry)
{
    struct json_parsing parsing = { BASELINE_MAX_DEPTH, BASELINE_MAX_VALUES };
    scoped_buf struct buf text = { 0 };
    struct error ignored;
    cJSON *value = NULL;

    read_masked(fd, limit, entry, &text);
    (void)json_parse(buf_slice(&text), &parsing, &value, &ignored);
    return value;
}

static void read_messages(const struct child *child, struct strlist *out)
{
    scoped_buf struct buf text = { 0 };
    scoped_free char *prefix = xformat("%s: ", program_invocation_short_name);
    struct slice line;

    read_masked(child->messages, MOST_MESSAGE_BYTES, child->entry, &text);
    for (struct slice rest = buf_slice(&text); slice_split(&rest, '\n', &line);) {
        (void)slice_skip(&line, slice_starts(line, prefix) ? strlen(prefix) : 0);
        strlist_add_owned(out, xstrndup((const char *)line.at, line.len));
    }
}

static cJSON *result_of(cJSON *report, const struct server_entry *entry)
{
    cJSON *result = json_new_object();

    json_each(note, entry ? entry->not_checked : NULL)
        report_add_note(report, "notChecked", json_get_string(note, "what"),
                        json_get_string(note, "why"));
    (void)json_put(result, "report", report);
    return result;
}

cJSON *child_stand_in(const struct server_entry *entry, const struct options *options,
                      const char *why)
{
    scoped_frame struct frame frame = { 0 };
    struct job job;

    job_init(&job);
    job.sandboxed = !options || options->job.sandboxed;
    if (entry)
        strlist_extend(&job.config_secrets, &entry->literal_places);
    scoped_json cJSON *description = stand_in_describe(&job);
    job_free(&job);
    stand_in_answer(description, why, &frame);
    cJSON *report = read_json(frame.fd_count ? frame.fds[0] : -1, REPORT_MAX_BYTES, entry);
    if (!report) {
        report = json_new_object();
        (void)json_put_array(report, "findings");
        report_add_note(report, "incomplete", "the audit", why);
    }
    return result_of(report, entry);
}

/* An audit that says more than its report does has lost something, such as its evidence. */
static void check_status(cJSON *result, int wait_status, const char *why)
{
    cJSON *report = (cJSON *)json_get(result, "report");

    if (wait_status == 0 || report_exit_status(report) != 0)
        return;
    report_add_note(report, "incomplete", "the audit", why);
    json_put_string(json_get(report, "incomplete")->child->prev, "phase", "shutdown");
}

cJSON *child_finish(struct child *child, const struct options *options, int wait_status)
{
    scoped_json cJSON *report = read_json(child->report, 4 * REPORT_MAX_BYTES, child->entry);
    cJSON *definitions = read_json(child->definitions, BASELINE_MAX_BYTES, child->entry);
    scoped_strlist struct strlist messages = { 0 };
    scoped_free char *end = process_describe_end(wait_status);

    read_messages(child, &messages);
    close_files(child);
    scoped_free char *why =
        messages.count > 0 ? strlist_join(&messages, "; ") : xformat("its process %s", end);
    if (!json_get_array(report, "findings") || !json_get_array(report, "incomplete")) {
        cJSON_Delete(definitions);
        return child_stand_in(child->entry, options, why);
    }
    strlist_each(message, &messages)
        if (child->run == 0)
            process_complain("%s: %s", child->entry->name, message);
    cJSON *result = result_of(ptr_move(report), child->entry);
    if (definitions)
        (void)json_put(result, "definitions", definitions);
    check_status(result, wait_status, why);
    return result;
}
