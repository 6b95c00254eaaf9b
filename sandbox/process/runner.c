#include "sandbox/process/runner.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "proto/base/clock.h"
#include "proto/base/fd.h"

#define ANSWER_MS 20000
#define STDERR_CHUNK (64 * KIB)
#define MAX_STDERR (16 * MIB)

static void note_exit(struct runner *runner, int status)
{
    bool killed = runner->cleared && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    cJSON *event = evidence_event(runner->log, "exit", 0);
    if (WIFSIGNALED(status))
        json_put_int(event, "signal", WTERMSIG(status));
    else
        json_put_int(event, "code", WEXITSTATUS(status));
    json_put_bool(event, "stopped", runner->terminated || killed);
    evidence_write(runner->log, event);
    runner->running = false;
    runner->status = status;
}

static void drop_event(struct event **event)
{
    if (*event)
        event_free(*event);
    *event = NULL;
}

/* False when there is no more for now. */
static bool read_stderr(struct runner *runner)
{
    static char chunk[STDERR_CHUNK];
    ssize_t len = runner->errors < 0 ? -1 : read(runner->errors, chunk, sizeof chunk);

    if (len == 0) {
        drop_event(&runner->errors_event);
        fd_drop(&runner->errors);
    }
    if (len <= 0 || runner->stderr_bytes > MAX_STDERR)
        return len > 0;
    runner->stderr_bytes += (size_t)len;
    if (runner->stderr_bytes > MAX_STDERR) {
        evidence_gap(runner->log, "stderr", "it passed the limit of %zu MiB; the rest was not read",
                     MAX_STDERR / MIB);
        return true;
    }
    cJSON *event = evidence_event(runner->log, "stderr", 0);
    json_put_bytes(event, "data", slice_of(chunk, (size_t)len));
    evidence_write(runner->log, event);
    return true;
}

static void on_stderr(evutil_socket_t fd, short what, void *runner)
{
    (void)fd;
    (void)what;
    (void)read_stderr(runner);
}

static void give_up(struct runner *runner, const char *why)
{
    if (!runner->broken && runner->root >= 0)
        evidence_gap(runner->log, "sandbox", "%s", why);
    if (!runner->failure.code)
        (void)failure(&runner->failure, ECHILD, "%s", why);
    drop_event(&runner->socket_event);
    fd_drop(&runner->socket);
    runner->broken = runner->answered = true;
    runner->running = false;
}

static void take_frame(struct runner *runner, struct frame *frame)
{
    const char *type = json_get_string(frame->json, "type");

    if (str_eq(type, "exited")) {
        (void)read_stderr(runner);
        note_exit(runner, (int)json_get_int(frame->json, "status", 0));
        return;
    }
    runner->answered = true;
    if (str_eq(type, "failed")) {
        (void)failure(&runner->failure, (int)json_get_int(frame->json, "code", EIO), "%s",
                      json_get_string(frame->json, "message"));
    } else if (str_eq(type, "ready") && frame->fd_count == 2) {
        runner->in_cgroup = json_get_bool(frame->json, "cgroup");
        runner->root = fd_take(&frame->fds[0]);
        runner->proc = fd_take(&frame->fds[1]);
    } else if (str_eq(type, "started")) {
        runner->running = true;
        runner->listener = frame->fd_count ? fd_take(&frame->fds[0]) : -1;
    }
}

static void on_frames(evutil_socket_t fd, short what, void *context)
{
    struct runner *runner = context;
    struct error ignored;
    int result;

    (void)what;
    do {
        scoped_frame struct frame frame = { 0 };
        result = frame_receive(fd, &runner->reader, &frame, &ignored);
        if (result > 0)
            take_frame(runner, &frame);
    } while (result > 0);
    if (result != -EAGAIN)
        give_up(runner, "the job's init ended early, as it does when the memory limit is reached");
}

static void on_wake(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    (void)context;
}

void runner_pump(struct runner *runner, int64_t wait_ms)
{
    struct timeval wait = { wait_ms / 1000, wait_ms % 1000 * 1000 };
    if (wait_ms > 0)
        (void)event_add(runner->wake, &wait);
    (void)event_base_loop(runner->loop, wait_ms > 0 ? EVLOOP_ONCE : EVLOOP_ONCE | EVLOOP_NONBLOCK);
    (void)event_del(runner->wake);
}

static int await_answer(struct runner *runner, struct error *err)
{
    int64_t deadline = clock_ms() + ANSWER_MS;

    while (!runner->answered && clock_ms() < deadline)
        runner_pump(runner, deadline - clock_ms());
    if (!runner->answered)
        give_up(runner, "the job's init stopped answering");
    *err = runner->failure;
    return err->code ? pass_on(err) : 0;
}

static void send_request(struct runner *runner, cJSON *request, const int *fds, size_t fd_count)
{
    struct error err;

    /* A large request must wait for room, and init is always reading. */
    if (!runner->broken && (fcntl(runner->socket, F_SETFL, 0) < 0 ||
                            frame_send(runner->socket, request, fds, fd_count, &err) < 0 ||
                            fd_set_nonblocking(runner->socket) < 0))
        give_up(runner, "the job's init could not be reached");
    cJSON_Delete(request);
}

static int ask(struct runner *runner, cJSON *request, const int *fds, size_t fd_count,
               struct error *err)
{
    if (!runner->broken) {
        runner->answered = false;
        runner->failure.code = 0;
    }
    send_request(runner, request, fds, fd_count);
    return await_answer(runner, err);
}

static struct event *watch(struct runner *runner, int fd, event_callback_fn callback)
{
    struct event *event = event_new(runner->loop, fd, EV_READ | EV_PERSIST, callback, runner);
    (void)fd_set_nonblocking(fd);
    (void)event_add(event, NULL);
    return event;
}

int runner_open(struct runner *runner, const struct confinement *confinement,
                struct event_base *loop, struct evidence_log *log, struct error *err)
{
    *runner = (struct runner){ .loop = loop, .log = log, .wake = evtimer_new(loop, on_wake, NULL) };
    runner->root = runner->proc = runner->socket = runner->errors = runner->listener = -1;
    if (init_start(confinement, &runner->init, &runner->socket, err) < 0)
        return pass_on(err);
    runner->socket_event = watch(runner, runner->socket, on_frames);
    return await_answer(runner, err);
}

static bool make_pipe(int *ret_read, int *ret_write)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    *ret_read = ends[0];
    *ret_write = ends[1];
    return true;
}

static void record_launch(struct runner *runner, const struct launch *launch)
{
    runner->log->launch++;
    runner->terminated = runner->cleared = false;
    cJSON *event = evidence_event(runner->log, "launch", 0);
    json_put_string(event, "role", launch->role);
    if (launch->scenario)
        json_put_string(event, "scenario", launch->scenario);
    json_put_strings(event, "argv", launch->argv);
    evidence_write(runner->log, event);
}

int runner_launch(struct runner *runner, const struct launch *launch,
                  struct launch_pipes *ret_pipes, int *ret_listener, struct error *err)
{
    scoped_fd int their_input = -1, input = -1, output = -1, their_output = -1, their_errors = -1;

    drop_event(&runner->errors_event);
    fd_drop(&runner->errors);
    if (!make_pipe(&their_input, &input) || !make_pipe(&output, &their_output) ||
        !make_pipe(&runner->errors, &their_errors) || fd_set_nonblocking(input) < 0 ||
        fd_set_nonblocking(output) < 0)
        return failure(err, errno, "cannot make the server's pipes: %m");
    runner->errors_event = watch(runner, runner->errors, on_stderr);
    record_launch(runner, launch);

    cJSON *request = frame_message("launch");
    json_put_strings(request, "argv", launch->argv);
    json_put_strings(request, "env", launch->env);
    json_put_string(request, "cwd", launch->cwd);
    int stdio[] = { their_input, ret_pipes ? their_output : their_errors, their_errors };
    if (ask(runner, request, stdio, ARRAY_LEN(stdio), err) < 0)
        return pass_on(err);
    if (ret_pipes)
        *ret_pipes = (struct launch_pipes){ fd_take(&input), fd_take(&output) };
    *ret_listener = fd_take(&runner->listener);
    return 0;
}

void runner_terminate(struct runner *runner)
{
    runner->terminated = true;
    send_request(runner, frame_message("terminate"), NULL, 0);
}

void runner_kill(struct runner *runner, pid_t pid)
{
    cJSON *request = frame_message("kill");
    json_put_int(request, "pid", pid);
    send_request(runner, request, NULL, 0);
}

void runner_clear(struct runner *runner)
{
    struct error ignored;

    runner->cleared = true;
    if (ask(runner, frame_message("clear"), NULL, 0, &ignored) == 0)
        while (read_stderr(runner))
            continue;
}

void runner_close(struct runner *runner)
{
    drop_event(&runner->socket_event);
    drop_event(&runner->errors_event);
    drop_event(&runner->wake);
    fd_drop(&runner->socket);
    fd_drop(&runner->errors);
    fd_drop(&runner->listener);
    fd_drop(&runner->root);
    fd_drop(&runner->proc);
    frame_reader_free(&runner->reader);
}
