#include "sandbox/trace/tracer.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/decoys/environment.h"
#include "sandbox/trace/notify.h"
#include "sandbox/trace/sockets.h"
#include "sandbox/trace/tracee.h"

/* Folding is only a saving, so the set may be forgotten when it grows large. */
#define MAX_FOLDED 50000
/* Then the sink and the pipes get their turn. */
#define MOST_IN_A_ROW 16

struct tracer {
    struct tracer_setup setup;
    struct processes processes;
    int listener;
    struct event *readable;
    struct strmap seen;
    int seen_call;
    enum phase seen_phase;
    uint64_t activity;
    bool blind, downloading;
};

struct trapped {
    struct tracer *tracer;
    const struct seccomp_notif *notice;
    const struct syscall_rule *rule;
    struct process *process;
};

static uint64_t argument(const struct trapped *call, uint8_t place)
{
    return call->notice->data.args[place - 1];
}

/* If the thread died meanwhile, what was read may be another's memory. */
static bool still_waiting(const struct trapped *call)
{
    return ioctl(call->tracer->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->notice->id) == 0;
}

/* Only to be believed if the thread is still waiting afterwards. */
static char *peek_path(const struct trapped *call, struct path_argument where)
{
    struct tracer *tracer = call->tracer;
    int dir = where.dir ? (int)argument(call, where.dir) : AT_FDCWD;
    char *path = tracee_path((pid_t)call->notice->pid, dir, argument(call, where.path));

    if (!path && (errno == EPERM || errno == ENOSYS) && !tracer->blind) {
        tracer->blind = true;
        evidence_gap(tracer->setup.log, "tracing",
                     "the host doesn't let the tracer read the server's memory, so its files and "
                     "programs went unseen; see kernel.yama.ptrace_scope");
    }
    return path;
}

static char *read_path(const struct trapped *call, struct path_argument where)
{
    scoped_free char *path = peek_path(call, where);
    return path && still_waiting(call) ? ptr_move(path) : NULL;
}

/* The numbers are spelt as letters, since printf would be the dearest part of a repeated open. */
static char *folding_key(const struct trapped *call, const char *type, int variant,
                         const char *subject)
{
    uint64_t numbers = (uint64_t)(uint32_t)call->process->id << 32 | (uint32_t)variant;
    char *key = xmalloc(strlen(type) + 1 + 2 * sizeof numbers + strlen(subject) + 1);
    char *end = stpcpy(stpcpy(key, type), " ");

    for (size_t i = 0; i < 2 * sizeof numbers; i++, numbers >>= 4)
        *end++ = (char)('a' + numbers % 16);
    (void)stpcpy(end, subject);
    return key;
}

/* An event, unless this process has done the same within the current call. */
static cJSON *first_event(const struct trapped *call, const char *type, int variant,
                          const char *subject)
{
    scoped_free char *key = folding_key(call, type, variant, subject);
    if (!strmap_add(&call->tracer->seen, key))
        return NULL;
    return evidence_event(call->tracer->setup.log, type, call->process->id);
}

static int open_flags(const struct trapped *call)
{
    if (!call->rule->flags)
        return O_CREAT | O_WRONLY | O_TRUNC;
    uint64_t flags = argument(call, call->rule->flags);
    if (call->rule->kind == SYSCALL_OPEN_HOW &&
        !tracee_read((pid_t)call->notice->pid, flags, &flags, sizeof flags))
        return 0;
    return (int)flags;
}

/* A package manager writes thousands of files, and none of them is the server's doing. */
static void note_write(const struct trapped *call, const char *path, int flags)
{
    if (!call->tracer->processes.installing || !call->process->first)
        writes_note(call->tracer->setup.writes, path, flags, call->process->id);
}

static void observe_open(const struct trapped *call)
{
    static const struct {
        int mask;
        const char *key;
    } traits[] = { { O_ACCMODE, "write" },
                   { O_CREAT, "create" },
                   { O_TRUNC, "truncate" },
                   { O_DIRECTORY, "directory" } };
    int flags = open_flags(call);
    scoped_free char *path = flags & O_PATH ? NULL : peek_path(call, call->rule->first);

    if (!path)
        return;
    /* A repeated read adds nothing to the log, so its path needn't be vouched for. */
    scoped_free char *key = folding_key(call, "open", flags, path);
    bool is_repeated_read = !(flags & O_ACCMODE) && strmap_has(&call->tracer->seen, key);
    if (!is_repeated_read && !still_waiting(call))
        return;
    witness_note_open(call->tracer->setup.witness, path, call->process->id);
    if (flags & O_ACCMODE)
        note_write(call, path, flags);
    if (is_repeated_read || !strmap_add(&call->tracer->seen, key))
        return;
    cJSON *event = evidence_event(call->tracer->setup.log, "open", call->process->id);
    json_put_string(event, "path", path);
    for (size_t i = 0; i < ARRAY_LEN(traits); i++)
        if (flags & traits[i].mask)
            json_put_bool(event, traits[i].key, true);
    evidence_write(call->tracer->setup.log, event);
}

static void observe_change(const struct trapped *call)
{
    const struct syscall_rule *rule = call->rule;
    scoped_free char *path = read_path(call, rule->first);
    scoped_free char *to = rule->second.path ? read_path(call, rule->second) : NULL;
    bool removes_folder = rule->flags && (argument(call, rule->flags) & AT_REMOVEDIR);
    const char *op = removes_folder ? "rmdir" : rule->label;

    if (!path)
        return;
    if (to && str_eq(op, "rename"))
        note_write(call, to, O_TRUNC);
    scoped_free char *subject = xformat("%s %s\n%s", op, path, to ? to : "");
    cJSON *event = first_event(call, "change", 0, subject);
    if (!event)
        return;
    json_put_string(event, "op", op);
    json_put_string(event, "path", path);
    if (to)
        json_put_string(event, "to", to);
    evidence_write(call->tracer->setup.log, event);
}

static void observe_exec(const struct trapped *call)
{
    uint8_t place = call->rule->first.path;
    scoped_free char *path = read_path(call, call->rule->first);
    if (path)
        processes_exec(&call->tracer->processes, call->process, (pid_t)call->notice->pid, path,
                       argument(call, place + 1), argument(call, place + 2));
}

static void observe_signal(const struct trapped *call)
{
    /* Signal 0 only asks whether a process exists. */
    int signal = (int)argument(call, 2);
    cJSON *event = signal ? first_event(call, "signal", signal, "") : NULL;
    if (!event)
        return;
    json_put_int(event, "signal", signal);
    evidence_write(call->tracer->setup.log, event);
}

static void observe_refusal(const struct trapped *call)
{
    int family = str_starts(call->rule->name, "socket") ? (int)argument(call, 1) : -1;
    cJSON *event = first_event(call, "refused", family, call->rule->name);
    if (!event)
        return;
    json_put_string(event, "syscall", call->rule->name);
    if (family >= 0)
        json_put_int(event, "family", family);
    json_put_string(event, "why", call->rule->label);
    evidence_write(call->tracer->setup.log, event);
}

static void observe(const struct trapped *call)
{
    struct tracer *tracer = call->tracer;

    switch (call->rule->kind) {
    case SYSCALL_OPEN:
    case SYSCALL_OPEN_HOW:
        return observe_open(call);
    case SYSCALL_CHANGE:
        return observe_change(call);
    case SYSCALL_EXEC:
        return observe_exec(call);
    case SYSCALL_SIGNAL:
        return observe_signal(call);
    case SYSCALL_REFUSED:
    case SYSCALL_ABSENT:
        return observe_refusal(call);
    default:
        return sockets_observe(&(struct socket_call){ tracer->setup.log, tracer->setup.net,
                                                      &tracer->seen, call->process, call->notice },
                               call->rule->kind);
    }
}

/* npm 9 runs a folder's `prepare` script whatever it is told, and the gateway is open. No package
 * code has run yet, so nothing can change the environment after it has been read. */
static bool is_early_script(const struct trapped *call)
{
    scoped_strlist struct strlist env = { 0 };

    if (!call->tracer->downloading || call->rule->kind != SYSCALL_EXEC || call->process->first)
        return false;
    tracee_strings((pid_t)call->notice->pid, argument(call, call->rule->first.path + 2), &env);
    if (!environment_get(&env, "npm_lifecycle_event"))
        return false;
    /* What npm is given in place of a shell does nothing. */
    scoped_free char *program = read_path(call, call->rule->first);
    if (str_eq(program, "/bin/true"))
        return false;
    evidence_gap(call->tracer->setup.log, "install",
                 "this npm runs a script while it downloads, which was refused; audit the tarball "
                 "from `npm pack`, or use a newer npm");
    return true;
}

static void forget_earlier_calls(struct tracer *tracer)
{
    const struct evidence_log *log = tracer->setup.log;
    if (log->call == tracer->seen_call && log->phase == tracer->seen_phase &&
        tracer->seen.count < MAX_FOLDED)
        return;
    strmap_free(&tracer->seen);
    tracer->seen_call = log->call;
    tracer->seen_phase = log->phase;
}

static void answer(struct tracer *tracer, const struct seccomp_notif *notice)
{
    struct trapped call = { tracer, notice, syscalls_rule(notice->data.arch, notice->data.nr),
                            processes_find(&tracer->processes, (pid_t)notice->pid) };
    struct process unknown = { .pid = (pid_t)notice->pid };
    struct seccomp_notif_resp response = { .id = notice->id };

    tracer->activity++;
    forget_earlier_calls(tracer);
    bool is_launcher = call.process && call.process->id == 0;
    if (!call.process)
        call.process = &unknown;
    bool early_script = is_early_script(&call);
    if (!early_script && (!is_launcher || call.rule->kind == SYSCALL_EXEC))
        observe(&call);

    if (call.rule->kind == SYSCALL_REFUSED || early_script)
        response.error = -EPERM;
    else
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    /* ENOENT is normal: a signal or death took the call away. */
    (void)ioctl(tracer->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void detach(struct tracer *tracer)
{
    if (tracer->readable)
        event_free(tracer->readable);
    tracer->readable = NULL;
    fd_drop(&tracer->listener);
    strmap_free(&tracer->seen);
}

static int pending(int listener)
{
    struct pollfd state = { listener, POLLIN, 0 };
    return poll(&state, 1, 0) > 0 ? state.revents : 0;
}

/* The loop reports a hang-up as readable too, and receiving then would block on older kernels. But
 * it also reports it as writable, which a listener with every call answered never is otherwise. */
static void on_readable(evutil_socket_t fd, short what, void *context)
{
    int state = what & EV_WRITE ? pending(fd) : POLLIN;

    /* An answer hands the CPU over, so the next call has often come by the time that we run again.
     */
    for (int count = 0; state == POLLIN && count < MOST_IN_A_ROW; count++, state = pending(fd)) {
        struct seccomp_notif notice = { 0 };
        if (ioctl(fd, SECCOMP_IOCTL_NOTIF_RECV, &notice) == 0)
            answer(context, &notice);
    }
    if (state & POLLHUP)
        detach(context);
}

struct tracer *tracer_new(const struct tracer_setup *setup)
{
    struct tracer *tracer = xcalloc(1, sizeof *tracer);
    tracer->setup = *setup;
    tracer->processes =
        (struct processes){ .log = setup->log, .root = setup->root, .init = setup->init };
    tracer->listener = -1;
    scoped_fd int trial = tracee_descriptor(getpid(), setup->root);
    if (trial < 0)
        evidence_weakened(
            setup->log, "tracing",
            "the host refuses pidfd_getfd, so listeners and shells on sockets go unseen");
    return tracer;
}

void tracer_attach(struct tracer *tracer, int listener, const char *role)
{
    detach(tracer);
    processes_reset(&tracer->processes, !str_eq(role, "server"));
    tracer->downloading = str_eq(role, "download");
    tracer->listener = listener;

    /* From Linux 6.6 the two sides can hand one CPU back and forth instead of waking another. */
    (void)ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    tracer->readable = event_new(tracer->setup.loop, listener, EV_READ | EV_WRITE | EV_PERSIST,
                                 on_readable, tracer);
    (void)event_add(tracer->readable, NULL);
}

uint64_t tracer_activity(const struct tracer *tracer)
{
    return tracer->activity;
}

void tracer_free(struct tracer *tracer)
{
    if (!tracer)
        return;
    detach(tracer);
    processes_reset(&tracer->processes, false);
    free(tracer);
}
