#include "sandbox/process/init.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "proto/base/fd.h"
#include "proto/frame.h"
#include "sandbox/fs/rootfs.h"
#include "sandbox/privilege.h"
#include "sandbox/process/spawn.h"

struct init {
    const struct confinement *confinement;
    int socket;
    bool in_cgroup;
    pid_t first;
};

static void tell(const struct init *init, cJSON *message, const int *fds, size_t fd_count)
{
    struct error ignored;
    (void)frame_send(init->socket, message, fds, fd_count, &ignored);
    cJSON_Delete(message);
}

static void tell_failure(const struct init *init, const struct error *err)
{
    cJSON *message = frame_message("failed");
    json_put_int(message, "code", err->code);
    json_put_string(message, "message", err->text);
    tell(init, message, NULL, 0);
}

/* False once there is nothing to wait for. */
static bool reap(struct init *init, int options)
{
    int status;
    pid_t pid = waitpid(-1, &status, options | __WALL);

    if (pid > 0 && pid == init->first) {
        cJSON *message = frame_message("exited");
        json_put_int(message, "status", status);
        tell(init, message, NULL, 0);
        init->first = 0;
    }
    return pid > 0;
}

/* On the host only our own children are ours to end; theirs come to us as they die. */
static void kill_children(void)
{
    scoped_buf struct buf children = { 0 };
    struct error ignored;
    char *at;

    if (file_read(AT_FDCWD, "/proc/thread-self/children", MIB, &children, &ignored) < 0)
        return;
    at = children.data;
    for (long pid; (pid = strtol(at, &at, 10)) > 0;)
        (void)kill((pid_t)pid, SIGKILL);
}

static void clear(struct init *init)
{
    do {
        if (init->first)
            (void)kill(init->first, SIGKILL);
        if (init->confinement && getpid() == 1)
            (void)kill(-1, SIGKILL);
        else
            kill_children();
    } while (reap(init, 0));
}

static void launch(struct init *init, const struct frame *request)
{
    const struct confinement *confinement = init->confinement;
    struct spawn spawn = {
        .cwd = json_get_string(request->json, "cwd"),
        .stdio = request->fds,
        .filter = confinement ? &confinement->filter : NULL,
        .limits = confinement && !init->in_cgroup ? confinement->limits : NULL,
    };
    scoped_fd int listener = -1;
    struct error err;

    json_get_strings(request->json, "argv", &spawn.argv);
    json_get_strings(request->json, "env", &spawn.env);
    if (spawn_process(&spawn, &init->first, &listener, &err) < 0)
        tell_failure(init, &err);
    else
        tell(init, frame_message("started"), &listener, listener >= 0);
    strlist_free(&spawn.argv);
    strlist_free(&spawn.env);
}

/* False when the worker has gone. */
static bool obey(struct init *init, struct frame_reader *reader)
{
    for (;;) {
        scoped_frame struct frame request = { 0 };
        struct error ignored;
        int result = frame_receive(init->socket, reader, &request, &ignored);
        if (result <= 0)
            return result == -EAGAIN;

        const char *type = json_get_string(request.json, "type");
        if (str_eq(type, "launch") && request.fd_count == 3) {
            launch(init, &request);
        } else if (str_eq(type, "terminate") && init->first) {
            (void)kill(-init->first, SIGTERM);
        } else if (str_eq(type, "kill") && init->confinement) {
            (void)kill((pid_t)json_get_int(request.json, "pid", getpid()), SIGKILL);
        } else if (str_eq(type, "clear")) {
            clear(init);
            tell(init, frame_message("cleared"), NULL, 0);
        }
    }
}

static void serve(struct init *init)
{
    struct frame_reader reader = { 0 };
    struct signalfd_siginfo signal;
    sigset_t children;

    (void)sigemptyset(&children);
    (void)sigaddset(&children, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &children, NULL);
    (void)fd_set_nonblocking(init->socket);
    struct pollfd sources[] = {
        { init->socket, POLLIN, 0 },
        { signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC), POLLIN, 0 },
    };
    do {
        (void)poll(sources, ARRAY_LEN(sources), -1);
        while (read(sources[1].fd, &signal, sizeof signal) > 0 || reap(init, WNOHANG))
            continue;
    } while (obey(init, &reader));
    clear(init);
}

/* The job can read any process's name and command line. */
static void hide_name(void)
{
    size_t room = strlen(program_invocation_name);
    memset(program_invocation_name, 0, room);
    memcpy(program_invocation_name, "init", room < 4 ? room : 4);
    (void)prctl(PR_SET_NAME, "init");
}

static int confine(struct init *init, struct error *err)
{
    init->in_cgroup = cgroup_join(init->confinement->cgroup);
    if (setns(init->confinement->network, CLONE_NEWNET) < 0 ||
        unshare(CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP) < 0 ||
        sethostname(SANDBOX_HOSTNAME, strlen(SANDBOX_HOSTNAME)) < 0 || setdomainname("", 0) < 0)
        return failure(err, errno, "cannot enter the job's namespaces: %m");
    if (rootfs_enter(err) < 0 || privilege_drop_all(err) < 0)
        return pass_on(err);

    /* Being undumpable keeps the job out of this process's memory, descriptors and program file. */
    scoped_fd int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 ||
        dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 ||
        dup2(null, STDERR_FILENO) < 0)
        return failure(err, errno, "cannot seal the job's init: %m");
    hide_name();
    return 0;
}

static void run(struct init *init)
{
    struct error err;

    if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return;
    if (init->confinement && confine(init, &err) < 0) {
        tell_failure(init, &err);
        return;
    }
    fd_close_others(&init->socket, 1);

    int views[] = { open("/", O_PATH | O_CLOEXEC), open("/proc", O_PATH | O_CLOEXEC) };
    cJSON *ready = frame_message("ready");
    json_put_bool(ready, "cgroup", init->in_cgroup);
    tell(init, ready, views, ARRAY_LEN(views));
    fd_close_others(&init->socket, 1);
    serve(init);
}

int init_start(const struct confinement *confinement, pid_t *ret_pid, int *ret_socket,
               struct error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return failure(err, errno, "cannot make a socket for the job's init: %m");
    scoped_fd int ours = pair[0], theirs = pair[1];

    pid_t pid = spawn_fork(confinement ? CLONE_NEWPID | CLONE_NEWNS : 0);
    if (pid < 0)
        return failure(err, errno, "cannot start the job's init: %m");
    if (pid == 0) {
        run(&(struct init){ .confinement = confinement, .socket = theirs });
        _exit(0);
    }
    *ret_pid = pid;
    *ret_socket = fd_take(&ours);
    return 0;
}
