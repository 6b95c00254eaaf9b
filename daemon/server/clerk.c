#include "daemon/server/clerk.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "proto/base/clock.h"
#include "proto/base/fd.h"

static int serve(errand *run, const void *context, int socket)
{
    struct frame reply = { 0 };
    struct error err;

    if (run(context, &reply, &err) == 0) {
        reply.json = reply.json ? reply.json : frame_message("done");
        if (frame_send(socket, reply.json, reply.fds, reply.fd_count, &err) == 0)
            return 0;
    }
    return frame_send(socket, frame_error(err.text), NULL, 0, &err) < 0;
}

void clerk_start(struct clerk *clerk, errand *run, const void *context, const int *fds,
                 size_t fd_count, int64_t time_ms)
{
    int ends[2] = { -1, -1 }, kept[FRAME_MAX_FDS + 1];
    bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t pid = paired ? fork() : -1;

    if (pid == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (size_t i = 0; i < fd_count; i++)
            kept[i] = fds[i];
        kept[fd_count] = ends[1];
        fd_close_others(kept, fd_count + 1);
        _exit(serve(run, context, ends[1]));
    }
    fd_drop(&ends[1]);
    *clerk = (struct clerk){ pid > 0 ? pid : 0, ends[0], true, clock_ms() + time_ms };
    if (pid < 0) {
        scoped_free char *why = xformat("the daemon cannot start a process: %m");
        clerk_stop(clerk, why);
        clerk->deadline_ms = 0;
    }
    (void)fd_set_nonblocking(clerk->socket);
}

void clerk_stop(struct clerk *clerk, const char *why)
{
    if (!clerk->busy)
        return;
    if (clerk->pid > 0) {
        (void)kill(clerk->pid, SIGKILL);
        clerk->deadline_ms = INT64_MAX;
    }
    if (!clerk->reply.json)
        clerk->reply.json = frame_error(why);
    fd_drop(&clerk->socket);
}

struct pollfd clerk_pollfd(const struct clerk *clerk)
{
    return (struct pollfd){ .fd = clerk->busy ? clerk->socket : -1, .events = POLLIN };
}

bool clerk_finish(struct clerk *clerk, struct frame *ret)
{
    struct error err;

    if (!clerk->busy)
        return false;
    if (clock_ms() >= clerk->deadline_ms)
        clerk_stop(clerk, "reading or writing the job's files took too long");
    /* Reaping comes first, so that what it wrote just before it ended is still read. */
    if (clerk->pid > 0 && waitpid(clerk->pid, NULL, WNOHANG) != 0)
        clerk->pid = 0;
    if (clerk->socket >= 0 &&
        frame_receive(clerk->socket, &clerk->reader, &clerk->reply, &err) != -EAGAIN)
        fd_drop(&clerk->socket);
    if (clerk->pid > 0)
        return false;
    clerk_stop(clerk, "the process that handled the job's files ended without an answer");
    frame_reader_free(&clerk->reader);
    *ret = clerk->reply;
    *clerk = (struct clerk){ 0 };
    return true;
}
