#include "daemon/common/task.h"

#include <signal.h>
#include <sys/wait.h>

#include "daemon/common/process.h"
#include "daemon/common/stand_in.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"

#define CLEANUP_MS 15000
/* A worker keeps the job's time limits itself. This is only for one that is stuck. */
#define OVERTIME_MS 120000

cJSON *task_request(const struct job *job)
{
    cJSON *request = frame_message(job ? "job" : "doctor");

    if (job) {
        (void)json_put(request, "job", job_to_json(job));
        (void)json_put(request, "audit", stand_in_describe(job));
    }
    return request;
}

int task_init(struct task *task, const struct frame *request, struct error *err)
{
    const cJSON *limits = json_get(json_get(request->json, "job"), "limits");
    const cJSON *audit = json_get(request->json, "audit");

    *task = (struct task){
        .audit = audit ? json_copy(audit) : NULL,
        .socket = -1,
        .budget_ms =
            OVERTIME_MS + json_get_int(limits, "totalMs", 0) + json_get_int(limits, "installMs", 0),
        .deadline_ms = INT64_MAX,
    };
    if (frame_queue(&task->request, request->json, request->fds, request->fd_count, err) < 0)
        return failure_in(err, "cannot hand over the job");
    return 0;
}

static void hang_up(struct task *task)
{
    fd_drop(&task->socket);
    frame_writer_free(&task->request);
    frame_reader_free(&task->reader);
}

void task_free(struct task *task)
{
    hang_up(task);
    cJSON_Delete(ptr_move(task->audit));
    free(ptr_move(task->stop_reason));
}

void task_start(struct task *task, struct idle_worker worker)
{
    struct error err;
    task->deadline_ms = clock_ms() + task->budget_ms;
    task->started = true;
    if (worker.pid == 0 && idle_worker_start(&worker, &err) < 0) {
        task_stop(task, err.text);
        return;
    }
    task->pid = worker.pid;
    task->socket = worker.socket;
}

void task_stop(struct task *task, const char *reason)
{
    if (task->stop_reason)
        return;
    task->stop_reason = xstrdup(reason);
    task->started = true;
    task->deadline_ms = clock_ms() + CLEANUP_MS;
    if (task->pid <= 0)
        hang_up(task);
    else if (!task->answered)
        (void)kill(task->pid, SIGTERM);
}

struct pollfd task_pollfd(const struct task *task)
{
    return (struct pollfd){ .fd = task->answered ? -1 : task->socket,
                            .events = task->request.first ? POLLIN | POLLOUT : POLLIN };
}

static void keep_time(struct task *task)
{
    if (task->pid <= 0 || clock_ms() < task->deadline_ms)
        return;
    if (!task->stop_reason) {
        task_stop(task, "the worker ran past the audit's time limits");
        return;
    }
    (void)kill(task->pid, SIGKILL);
    task->deadline_ms = INT64_MAX;
}

static bool is_answer(const struct frame *frame)
{
    const char *type = json_get_string(frame->json, "type");
    return str_eq(type, "error") || (str_eq(type, "result") && frame->fd_count >= 1);
}

static bool receive(struct task *task, struct frame *ret)
{
    struct error err;
    int result = frame_flush(task->socket, &task->request, &err);
    if (result < 0 && result != -EAGAIN)
        frame_writer_free(&task->request);

    result = frame_receive(task->socket, &task->reader, ret, &err);
    if (result == -EAGAIN)
        return false;
    if (result > 0 && str_in(json_get_string(ret->json, "type"), "progress", "call"))
        return true;
    if (result > 0 && is_answer(ret)) {
        /* The socket stays open: closing it would tell a worker that is cleaning up to cancel. */
        task->answered = true;
        task->deadline_ms = clock_ms() + OVERTIME_MS;
        return true;
    }
    if (result != 0)
        task_stop(task, result < 0 ? err.text : "the worker sent a frame that makes no sense");
    frame_free(ret);
    hang_up(task);
    return false;
}

static void answer_for_worker(struct task *task, struct frame *ret)
{
    scoped_free char *end = process_describe_end(task->wait_status);
    if (!task->stop_reason)
        task->stop_reason =
            WIFEXITED(task->wait_status) && WEXITSTATUS(task->wait_status) == WORKER_EXIT_MEMORY
                ? xstrdup("the worker passed its own memory limit, which grows with "
                          "--max-evidence and --max-message")
                : xformat("the worker %s before it reported", end);
    stand_in_answer(task->audit, task->stop_reason, ret);
    task->answered = task->stood_in = true;
}

enum task_step task_next(struct task *task, struct frame *ret)
{
    if (!task->started)
        return TASK_WAITING;
    keep_time(task);
    /* Reaping comes first, so that what the worker wrote just before it ended is still read. */
    if (task->pid > 0 && waitpid(task->pid, &task->wait_status, WNOHANG) != 0)
        task->pid = 0;
    if (!task->answered && task->socket >= 0 && receive(task, ret))
        return TASK_FRAME;
    if (task->pid > 0)
        return TASK_WAITING;
    hang_up(task);
    if (task->answered)
        return TASK_ENDED;
    answer_for_worker(task, ret);
    return TASK_FRAME;
}
