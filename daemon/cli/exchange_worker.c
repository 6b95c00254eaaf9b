#include <unistd.h>

#include "daemon/cli/exchange.h"
#include "daemon/common/process.h"
#include "daemon/common/task.h"

static void wait_for_news(struct task *task, int signals)
{
    struct pollfd watched[] = { task_pollfd(task), { .fd = signals, .events = POLLIN } };
    (void)poll(watched, ARRAY_LEN(watched), process_timeout(task->deadline_ms));
}

static int prepare(struct task *task, const struct options *options, struct error *err)
{
    scoped_json cJSON *message =
        task_request(options->command == COMMAND_DOCTOR ? NULL : &options->job);
    cJSON *self = json_put_object(message, "submitter");
    struct frame request = { message };

    json_put_int(self, "uid", geteuid());
    json_put_int(self, "gid", getegid());
    request.fd_count = job_descriptors(&options->job, request.fds);
    return task_init(task, &request, err);
}

int exchange_with_worker(struct display *display, int signals)
{
    __attribute__((cleanup(task_free))) struct task task;
    struct error err;
    if (prepare(&task, display->options, &err) < 0)
        return display_failure(display, err.text);
    task_start(&task, NO_WORKER);

    int status = 1;
    for (;;) {
        if (process_stop_requested(signals))
            task_stop(&task, CANCELLED_REASON);
        scoped_frame struct frame frame = { 0 };
        enum task_step step = task_next(&task, &frame);
        if (step == TASK_ENDED)
            break;
        if (step == TASK_WAITING) {
            wait_for_news(&task, signals);
        } else if (task.answered) {
            status = display_answer(display, &frame);
        } else if (str_eq(json_get_string(frame.json, "type"), "progress")) {
            display_progress(display, frame.json);
        }
    }
    if (status != 1 && task.wait_status != 0) {
        scoped_free char *end = process_describe_end(task.wait_status);
        process_complain("after its report, the worker %s", end);
    }
    return status;
}
