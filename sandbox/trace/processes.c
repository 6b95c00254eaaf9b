#include "sandbox/trace/processes.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "sandbox/decoys/environment.h"
#include "sandbox/fs/inroot.h"
#include "sandbox/trace/tracee.h"

/* A thread id can't come round again this quickly, so it needn't be looked up on every call. */
#define TRUSTED_MS 100
#define MAX_ANCESTORS 1024

/* Places in /proc/PID/stat, counted from the state that follows the name. */
#define STAT_PARENT 1
#define STAT_START_TIME 19
#define STAT_CODE_START 23
#define STAT_STACK_START 25

struct image {
    int id; /* of the exec that made it */
};

struct thread {
    pid_t id;
    struct process *process;
    int64_t checked_ms;
};

static struct strmap_entry *entry_for(struct strmap *map, pid_t pid)
{
    char key[16];
    (void)snprintf(key, sizeof key, "%d", pid);
    return strmap_entry(map, key);
}

void processes_reset(struct processes *processes, bool installing)
{
    strmap_free_values(&processes->by_pid, free);
    strmap_free_values(&processes->threads, free);
    strmap_free_values(&processes->by_image, free);
    processes->last_thread = NULL;
    processes->launcher_started = false;
    processes->installing = installing;
}

static unsigned long long stat_field(const struct buf *stat, int place)
{
    const char *at = strrchr(buf_str(stat), ')');
    for (int i = 0; at && i <= place; i++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

static cJSON *exec_event(struct processes *processes, const char *path, const char *program,
                         const struct strlist *argv)
{
    cJSON *event = evidence_event(processes->log, "exec", ++processes->last_id);
    json_put_string(event, "path", path);
    json_put_string(event, "program", program ? program : path);
    json_put_strings(event, "argv", argv);
    json_put_bool(event, "found", program != NULL);
    return event;
}

/* Its parent ended with no traced call since its exec, so all that is known is what it runs now. */
static int record_orphan(struct processes *processes, pid_t pid)
{
    scoped_free char *program = tracee_link(pid, "exe");
    scoped_buf struct buf command = { 0 };
    scoped_strlist struct strlist argv = { 0 };
    struct slice rest, word;

    (void)tracee_file(pid, "cmdline", &command);
    for (rest = buf_slice(&command); slice_split(&rest, '\0', &word);)
        strlist_add_owned(&argv, xstrndup((const char *)word.at, word.len));
    const char *name = program ? program : "unknown";
    cJSON *event = exec_event(processes, name, name, &argv);
    json_put_bool(event, "replaces", false);
    json_put_bool(event, "orphan", true);
    evidence_write(processes->log, event);
    return processes->last_id;
}

/* An exec lays a program out at random, and its forks keep that layout. NULL in mid-exec. */
static struct image *image_of(struct processes *processes, pid_t pid, const struct buf *stat)
{
    unsigned long long stack = stat_field(stat, STAT_STACK_START);
    scoped_free char *program = stack ? tracee_link(pid, "exe") : NULL;

    if (!program)
        return NULL;
    scoped_free char *key =
        xformat("%llx %llx %s", stack, stat_field(stat, STAT_CODE_START), program);
    struct strmap_entry *entry = strmap_entry(&processes->by_image, key);
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(struct image));
    return entry->value;
}

static struct process *find_process(struct processes *processes, pid_t pid, int generation);

/* The image goes first, since the parent may have ended or run something else since the fork. */
static int inherited_id(struct processes *processes, pid_t pid, const struct buf *stat,
                        const struct image *image, int generation)
{
    if (image && image->id)
        return image->id;
    const struct process *parent =
        find_process(processes, (pid_t)stat_field(stat, STAT_PARENT), generation + 1);
    return parent ? parent->id : record_orphan(processes, pid);
}

static struct process *find_process(struct processes *processes, pid_t pid, int generation)
{
    scoped_buf struct buf stat = { 0 };
    if (pid == processes->init || generation > MAX_ANCESTORS || !tracee_file(pid, "stat", &stat))
        return NULL;

    /* Nothing else is alive when a launch makes its first call. */
    struct process fresh = { .pid = pid,
                             .started = stat_field(&stat, STAT_START_TIME),
                             .first = processes->by_pid.count == 0 };
    struct image *image = image_of(processes, pid, &stat);
    struct strmap_entry *entry = entry_for(&processes->by_pid, pid);
    struct process *process = entry->value;
    if (!process || process->started != fresh.started) {
        if (!fresh.first)
            fresh.id = inherited_id(processes, pid, &stat, image, generation);
        if (!process)
            process = entry->value = xmalloc(sizeof *process);
        *process = fresh;
    }
    if (image && image != process->image) {
        process->image = image;
        image->id = process->id;
    }
    return process;
}

static struct thread *thread_by_id(struct processes *processes, pid_t id)
{
    if (processes->last_thread && processes->last_thread->id == id)
        return processes->last_thread;
    struct strmap_entry *entry = entry_for(&processes->threads, id);
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(struct thread));
    processes->last_thread = entry->value;
    processes->last_thread->id = id;
    return processes->last_thread;
}

struct process *processes_find(struct processes *processes, pid_t thread)
{
    struct thread *known = thread_by_id(processes, thread);
    int64_t now = clock_ms();

    if (known->process && !known->process->image_is_stale && now - known->checked_ms < TRUSTED_MS)
        return known->process;

    scoped_buf struct buf status = { 0 };
    (void)tracee_file(thread, "status", &status);
    const char *group = strstr(buf_str(&status), "\nTgid:");
    known->process =
        group ? find_process(processes, (pid_t)strtol(strchr(group, ':') + 1, NULL, 10), 0) : NULL;
    known->checked_ms = now;
    if (known->process)
        known->process->image_is_stale = false;
    return known->process;
}

/* What the kernel would run, or NULL if the exec is bound to fail. */
static char *resolve_program(const struct processes *processes, pid_t thread, const char *path)
{
    struct stat st;

    if (str_starts(path, "/proc/self/"))
        return tracee_link(thread, path + strlen("/proc/self/"));
    if (str_starts(path, "/dev/fd/"))
        return tracee_link(thread, path + strlen("/dev/"));
    if (str_ends(path, " (deleted)"))
        return xstrdup(path);

    scoped_fd int fd = inroot_open(processes->root, path, O_PATH, 0);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? NULL : xstrdup(path);
    if (fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || (st.st_mode & 0111) == 0)
        return NULL;
    return link_target(AT_FDCWD, fd_path(fd).text);
}

static void add_script(cJSON *event, pid_t thread, uint64_t envp)
{
    scoped_strlist struct strlist env = { 0 };

    tracee_strings(thread, envp, &env);
    if (!environment_get(&env, "npm_lifecycle_event"))
        return;
    cJSON *script = json_put_object(event, "script");
    json_put_string(script, "event", environment_get(&env, "npm_lifecycle_event"));
    json_put_string(script, "package", environment_get(&env, "npm_package_name"));
    json_put_string(script, "command", environment_get(&env, "npm_lifecycle_script"));
}

/* Whether this is a fork of the launch's first process that hasn't run anything of its own yet. */
static bool runs_first_program(const struct processes *processes, const struct process *process)
{
    const struct process *first = processes->by_pid.first->value;
    return !process->first && first && first->id == process->id;
}

/* Unix sockets don't count: Node gives them to every child in place of pipes. */
static bool has_network_stdio(pid_t pid)
{
    for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++) {
        scoped_fd int copy = tracee_descriptor(pid, fd);
        int family = AF_UNSPEC;
        socklen_t len = sizeof family;
        (void)getsockopt(copy, SOL_SOCKET, SO_DOMAIN, &family, &len);
        if (family == AF_INET || family == AF_INET6)
            return true;
    }
    return false;
}

void processes_exec(struct processes *processes, struct process *process, pid_t thread,
                    const char *path, uint64_t argv, uint64_t envp)
{
    scoped_strlist struct strlist words = { 0 };

    if (!processes->launcher_started) {
        processes->launcher_started = true;
        return;
    }
    scoped_free char *program = resolve_program(processes, thread, path);
    if (!program && process->id == 0)
        return; /* the launcher's search along PATH */
    tracee_strings(thread, argv, &words);

    cJSON *event = exec_event(processes, path, program, &words);
    if (process->id)
        json_put_int(event, "parent", process->id);
    json_put_bool(event, "replaces", process->first && process->id);
    if (program && has_network_stdio(process->pid))
        json_put_bool(event, "networkStdio", true);
    if (program && processes->installing && runs_first_program(processes, process))
        add_script(event, thread, envp);
    evidence_write(processes->log, event);
    if (program) {
        process->id = processes->last_id;
        process->image_is_stale = true;
    }
}
