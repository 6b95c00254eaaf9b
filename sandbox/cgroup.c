#include "sandbox/cgroup.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/folder.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define NAME_PREFIX "mcpassay-"
#define REMOVAL_TRIES 200

/* Our own group in one hierarchy; `controller` is "" for version 2. */
static char *own_group(const char *controller)
{
    scoped_buf struct buf text = { 0 };
    struct error ignored;
    struct slice rest, line, number, name;

    (void)file_read(AT_FDCWD, "/proc/self/cgroup", 64 * KIB, &text, &ignored);
    for (rest = buf_slice(&text); slice_split(&rest, '\n', &line);) {
        if (slice_split(&line, ':', &number) && slice_split(&line, ':', &name) &&
            slice_is(name, controller)) {
            scoped_free char *path =
                xformat(CGROUP_ROOT "/%s%.*s", controller, (int)line.len, (const char *)line.at);
            return path_resolve("/", path);
        }
    }
    return NULL;
}

/* Only a worker that was killed outright leaves its group behind. A group in use can't be removed.
 */
static void sweep(const char *parent)
{
    scoped_folder DIR *folder = folder_open(AT_FDCWD, parent);
    for (const struct dirent *entry; (entry = folder_next(folder));) {
        if (!str_starts(entry->d_name, NAME_PREFIX))
            continue;
        long owner = strtol(entry->d_name + strlen(NAME_PREFIX), NULL, 10);
        if (owner == getpid() || (owner > 0 && kill((pid_t)owner, 0) < 0 && errno == ESRCH))
            (void)unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR);
    }
}

static bool add_group(struct cgroup *cgroup, const char *parent, const char *join_file)
{
    if (!parent || faccessat(AT_FDCWD, parent, W_OK, AT_EACCESS) < 0)
        return false;
    sweep(parent);
    scoped_free char *folder = xformat("%s/" NAME_PREFIX "%d", parent, getpid());
    scoped_free char *join_path = xformat("%s/%s", folder, join_file);
    /* The worker reads its counters under another uid, whatever the umask. */
    if (mkdir(folder, 0755) < 0 || chmod(folder, 0755) < 0)
        return false;
    cgroup->folders[cgroup->count] = ptr_move(folder);
    cgroup->join_fds[cgroup->count] = open(join_path, O_WRONLY | O_CLOEXEC);
    return cgroup->join_fds[cgroup->count++] >= 0;
}

static bool set_limit(const struct cgroup *cgroup, const char *file, int64_t value)
{
    struct error ignored;
    scoped_free char *path = xformat("%s/%s", cgroup->folders[cgroup->count - 1], file);
    scoped_free char *text = xformat("%lld", (long long)value);
    return file_set(AT_FDCWD, path, text, &ignored) == 0;
}

static bool create_version_1(struct cgroup *cgroup, const struct job_limits *limits)
{
    scoped_free char *memory = own_group("memory");
    scoped_free char *pids = own_group("pids");

    /* Joining through `tasks` spares the host-wide lock that cgroup.procs waits for. */
    if (!add_group(cgroup, memory, "tasks") ||
        !set_limit(cgroup, "memory.limit_in_bytes", limits->memory_bytes))
        return false;
    (void)set_limit(cgroup, "memory.memsw.limit_in_bytes", limits->memory_bytes);
    return add_group(cgroup, pids, "tasks") && set_limit(cgroup, "pids.max", limits->processes);
}

static bool create_version_2(struct cgroup *cgroup, const struct job_limits *limits)
{
    scoped_free char *own = own_group("");
    if (!own || access(CGROUP_ROOT "/cgroup.controllers", F_OK) < 0)
        return false;

    /* Only the root group may have both processes and children with controllers. */
    scoped_free char *parent = str_eq(own, CGROUP_ROOT) ? xstrdup(own) : path_parent(own);
    if (!add_group(cgroup, parent, "cgroup.procs") ||
        !set_limit(cgroup, "memory.max", limits->memory_bytes))
        return false;
    cgroup->unified = true;
    (void)set_limit(cgroup, "memory.swap.max", 0);
    return set_limit(cgroup, "pids.max", limits->processes);
}

void cgroup_create(struct cgroup *cgroup, const struct job_limits *limits)
{
    *cgroup = (struct cgroup){ 0 };
    if (create_version_2(cgroup, limits))
        return;
    cgroup_remove(cgroup);
    if (!create_version_1(cgroup, limits))
        cgroup_remove(cgroup);
}

bool cgroup_join(const struct cgroup *cgroup)
{
    for (size_t i = 0; i < cgroup->count; i++)
        if (fd_write_all(cgroup->join_fds[i], slice_str("0")) < 0)
            return false;
    return cgroup->count > 0;
}

bool cgroup_was_hit(const struct cgroup *cgroup, enum cgroup_controller controller)
{
    const char *file = controller == CGROUP_PIDS ? "pids.events"
                       : cgroup->unified         ? "memory.events"
                                                 : "memory.oom_control";
    const char *key = controller == CGROUP_PIDS ? "max " : "oom_kill ";
    scoped_free char *path =
        xformat("%s/%s", cgroup->folders[cgroup->unified ? 0 : controller], file);
    scoped_buf struct buf counters = { 0 };
    struct error ignored;

    (void)file_read(AT_FDCWD, path, 4 * KIB, &counters, &ignored);
    const char *line = strstr(buf_str(&counters), key);
    return line && strtol(line + strlen(key), NULL, 10) > 0;
}

void cgroup_remove(struct cgroup *cgroup)
{
    for (size_t i = 0; i < cgroup->count; i++) {
        fd_drop(&cgroup->join_fds[i]);
        /* The kernel lets go of a reaped process a moment later, and gives no sign when it has. */
        for (int n = 0; rmdir(cgroup->folders[i]) < 0 && errno == EBUSY && n < REMOVAL_TRIES; n++)
            (void)usleep(5000);
        free(cgroup->folders[i]);
    }
    *cgroup = (struct cgroup){ 0 };
}
