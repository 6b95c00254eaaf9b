#include "daemon/dashboard/errand.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "daemon/cli/request.h"
#include "daemon/common/answer.h"
#include "daemon/common/process.h"
#include "proto/base/fd.h"

#define MOST_ERRANDS 64
#define MOST_SAID (8 * KIB)

static struct errand *running;
static bool interrupted;
static int to_parent = -1; /* in the child */

static void send_progress(const cJSON *progress)
{
    struct error ignored;
    (void)frame_send(to_parent, progress, NULL, 0, &ignored);
}

static int make_page(const struct frame *result, int *ret_fd, struct error *err)
{
    scoped_buf struct buf events = { 0 }, page = { 0 };
    scoped_json cJSON *report = NULL;
    int log = frame_result_file(result, "events");

    if (answer_read_json(result->fds[0], &report, err) < 0 ||
        (log >= 0 && memfile_read(log, SIZE_MAX, &events, err) < 0))
        return failure_in(err, "cannot read the report");
    report_show(&page, report, &(struct report_view){ REPORT_HTML, .events = buf_slice(&events) });
    return memfile_create(buf_slice(&page), ret_fd, err);
}

static int send_answer(const struct options *options, const struct frame *frame)
{
    scoped_fd int page = -1;
    struct error err;
    int result = 0;

    if (answer_complaint(frame))
        result = failure(&err, EINVAL, "%s", answer_complaint(frame));
    else if (options->format == REPORT_HTML && frame->fd_count > 0)
        result = make_page(frame, &page, &err);
    if (result == 0)
        result = frame_send(to_parent, frame->json, (int[]){ frame->fds[0], page },
                            page >= 0 ? 2 : frame->fd_count > 0, &err);
    if (result < 0)
        process_complain("%s", err.text);
    /* The client adds its hints to a status of 1. */
    return result < 0 || str_eq(json_get_string(frame->json, "verdict"), "incomplete");
}

static int run_child(char *const *argv, int socket, int stderr_file, pid_t parent)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    struct options options;
    struct error err;
    sigset_t none;

    /* No audit outlives the dashboard, and a terminal's Ctrl-C arrives only once, through it. */
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent || setsid() < 0 ||
        dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0 ||
        dup2(stderr_file, STDERR_FILENO) < 0)
        return 1;
    fd_close_others(&socket, 1);
    (void)sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    program_invocation_short_name = (char *)"mcpassay";
    to_parent = socket;

    struct display display = { .options = &options,
                               .fd = STDOUT_FILENO,
                               .on_progress = send_progress,
                               .on_answer = send_answer };
    if (options_parse(argv, &options, &err) < 0)
        return display_failure(&display, err.text);
    return request_run(&options, &display);
}

static void release(struct errand *errand)
{
    if (errand->readable)
        event_free(errand->readable);
    frame_reader_free(&errand->reader);
    fd_drop(&errand->socket);
    fd_drop(&errand->stderr_file);
    fd_drop(&errand->data);
    fd_drop(&errand->page);
    json_drop(&errand->progress);
    json_drop(&errand->answer);
    buf_free(&errand->said);
    free(errand);
}

static void finish(struct errand *errand)
{
    struct errand **at = &running;
    int status = 0;

    /* Its socket closes as it exits, so this doesn't wait long. */
    fd_drop(&errand->socket);
    (void)waitpid(errand->pid, &status, 0);
    if (lseek(errand->stderr_file, 0, SEEK_SET) == 0)
        (void)fd_read_all(errand->stderr_file, MOST_SAID, &errand->said);
    if (!errand->answer && errand->said.len == 0) {
        scoped_free char *end = process_describe_end(status);
        buf_printf(&errand->said, "the client %s before it had an answer", end);
    }
    while (*at != errand)
        at = &(*at)->next;
    *at = errand->next;
    errand->on_end(errand, errand->context);
    release(errand);
}

static void on_readable(evutil_socket_t socket, short what __attribute__((unused)), void *context)
{
    struct errand *errand = context;
    scoped_frame struct frame frame = { 0 };
    struct error err;
    int result = frame_receive(socket, &errand->reader, &frame, &err);

    if (result == -EAGAIN)
        return;
    if (result <= 0) {
        (void)event_del(errand->readable);
        errand_interrupt(errand);
        finish(errand);
    } else if (str_eq(json_get_string(frame.json, "type"), "progress")) {
        json_drop(&errand->progress);
        errand->progress = ptr_move(frame.json);
    } else if (!errand->answer) {
        errand->answer = ptr_move(frame.json);
        errand->data = frame.fd_count > 0 ? fd_take(&frame.fds[0]) : -1;
        errand->page = frame.fd_count > 1 ? fd_take(&frame.fds[1]) : -1;
    }
}

static int launch(struct errand *errand, struct event_base *base, char *const *argv,
                  struct error *err)
{
    pid_t parent = getpid();
    int ends[2];

    errand->stderr_file = memfd_create("stderr", MFD_CLOEXEC);
    if (errand->stderr_file < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return failure(err, errno, "cannot start a client: %m");
    scoped_fd int theirs = ends[1];
    errand->socket = ends[0];
    (void)fd_set_nonblocking(errand->socket);
    errand->readable = event_new(base, errand->socket, EV_READ | EV_PERSIST, on_readable, errand);
    if (!errand->readable || event_add(errand->readable, NULL) < 0 || (errand->pid = fork()) < 0)
        return failure(err, errno, "cannot start a client: %m");
    if (errand->pid == 0)
        _exit(run_child(argv, theirs, errand->stderr_file, parent));
    return 0;
}

int errand_start(struct event_base *base, char *const *argv,
                 void (*on_end)(struct errand *, void *), void *context, struct errand **ret,
                 struct error *err)
{
    if (interrupted)
        return failure(err, EBUSY, "the dashboard is stopping");
    if (errands_running() >= MOST_ERRANDS)
        return failure(err, EBUSY, "the dashboard has %d requests in hand already", MOST_ERRANDS);
    struct errand *errand = xmalloc(sizeof *errand);
    *errand = (struct errand){
        .data = -1, .page = -1, .on_end = on_end, .context = context, .socket = -1, .next = running
    };
    if (launch(errand, base, argv, err) < 0) {
        release(errand);
        return pass_on(err);
    }
    running = errand;
    if (ret)
        *ret = errand;
    return 0;
}

void errand_interrupt(const struct errand *errand)
{
    (void)kill(errand->pid, SIGTERM);
}

const char *errand_failure(const struct errand *errand)
{
    const char *said = buf_str(&errand->said);
    return said + (str_starts(said, "mcpassay: ") ? strlen("mcpassay: ") : 0);
}

void errands_interrupt(void)
{
    interrupted = true;
    for (const struct errand *errand = running; errand; errand = errand->next)
        errand_interrupt(errand);
}

size_t errands_running(void)
{
    size_t count = 0;

    for (const struct errand *errand = running; errand; errand = errand->next)
        count++;
    return count;
}
