#include "sandbox/cgroup.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/folder.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define NAME_PREFIX "mcpassay-"
#define REMOVAL_TRIES 200

static const struct cgroup no_cgroup = { .counters = { -1, -1 } };

/* Version 1 may mount several controllers together, as in "cpu,cpuacct". */
static bool names_controller(struct slice names, const char *controller)
{
    struct slice name;
    if (!*controller)
        return names.len == 0;
    while (slice_split(&names, ',', &name))
        if (slice_is(name, controller))
            return true;
    return false;
}

/* Our own group in one hierarchy; `controller` is "" for version 2. */
static char *own_group(const char *controller)
{
    scoped_buf struct buf text = { 0 };
    struct error ignored;
    struct slice rest, line, number, names;

    (void)file_read(AT_FDCWD, "/proc/self/cgroup", 64 * KIB, &text, &ignored);
    for (rest = buf_slice(&text); slice_split(&rest, '\n', &line);) {
        if (slice_split(&line, ':', &number) && slice_split(&line, ':', &names) &&
            names_controller(names, controller)) {
            scoped_free char *path =
                xformat(CGROUP_ROOT "/%s%.*s", controller, (int)line.len, (const char *)line.at);
            /* A group outside our cgroup namespace is named with "..". */
            scoped_free char *plain = path_resolve("/", path);
            return path_within(plain, CGROUP_ROOT) ? ptr_move(plain) : NULL;
        }
    }
    return NULL;
}

static int lock_group(int parent, const char *name)
{
    scoped_fd int lock = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 ? fd_take(&lock) : -1;
}

/* Only a keeper that was killed outright leaves its group behind. The lock speaks for a keeper in
 * another pid namespace, and the pid for one that has yet to take its lock. */
static void sweep(const char *parent)
{
    scoped_folder DIR *folder = folder_open(AT_FDCWD, parent);
    for (const struct dirent *entry; (entry = folder_next(folder));) {
        if (!str_starts(entry->d_name, NAME_PREFIX))
            continue;
        long owner = strtol(entry->d_name + strlen(NAME_PREFIX), NULL, 10);
        if (owner != getpid() && (owner <= 0 || kill((pid_t)owner, 0) == 0 || errno != ESRCH))
            continue;
        scoped_fd int lock = lock_group(dirfd(folder), entry->d_name);
        if (lock >= 0)
            (void)unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR);
    }
}

static int newest_group(const struct cgroup *cgroup)
{
    return cgroup->folders[cgroup->count - 1].lock;
}

static bool add_group(struct cgroup *cgroup, const char *parent, const char *join_file)
{
    unsigned unique = 0;

    if (!parent || faccessat(AT_FDCWD, parent, W_OK, AT_EACCESS) < 0)
        return false;
    sweep(parent);
    /* Keepers in two pid namespaces can have one pid. */
    (void)!getrandom(&unique, sizeof unique, 0);
    scoped_free char *path = xformat("%s/" NAME_PREFIX "%d-%08x", parent, getpid(), unique);
    /* Closed to others, who could otherwise take its lock first. */
    if (mkdir(path, 0700) < 0)
        return false;
    struct cgroup_folder *folder = &cgroup->folders[cgroup->count++];
    folder->lock = lock_group(AT_FDCWD, path);
    folder->join = openat(folder->lock, join_file, O_WRONLY | O_CLOEXEC);
    folder->path = ptr_move(path);
    return folder->join >= 0;
}

static bool set_limit(const struct cgroup *cgroup, const char *file, int64_t value)
{
    struct error ignored;
    scoped_free char *text = xformat("%lld", (long long)value);
    return file_set(newest_group(cgroup), file, text, &ignored) == 0;
}

/* A limit whose enforcement can't be seen would go unreported. */
static bool open_counters(struct cgroup *cgroup, enum cgroup_controller controller,
                          const char *file)
{
    cgroup->counters[controller] = openat(newest_group(cgroup), file, O_RDONLY | O_CLOEXEC);
    return cgroup->counters[controller] >= 0;
}

static bool limit_processes(struct cgroup *cgroup, const struct job_limits *limits)
{
    return set_limit(cgroup, "pids.max", limits->processes) &&
           open_counters(cgroup, CGROUP_PIDS, "pids.events");
}

static bool create_version_1(struct cgroup *cgroup, const struct job_limits *limits)
{
    scoped_free char *memory = own_group("memory");
    scoped_free char *pids = own_group("pids");
    scoped_free char *cpu = own_group("cpu");

    /* Joining through `tasks` spares the host-wide lock that cgroup.procs waits for. */
    if (!add_group(cgroup, memory, "tasks") ||
        !set_limit(cgroup, "memory.limit_in_bytes", limits->memory_bytes) ||
        !open_counters(cgroup, CGROUP_MEMORY, "memory.oom_control"))
        return false;
    (void)set_limit(cgroup, "memory.memsw.limit_in_bytes", limits->memory_bytes);
    if (!add_group(cgroup, pids, "tasks") || !limit_processes(cgroup, limits))
        return false;
    /* A new group has the weight of one ordinary process. */
    (void)add_group(cgroup, cpu, "tasks");
    return true;
}

/* A delegated group comes with no controller turned on for its children. `cpu` goes second, since
 * alone it would be accepted by a group that has processes, and make its children unusable. */
static void enable_controllers(const struct cgroup *cgroup)
{
    const char *control = "../cgroup.subtree_control";
    int group = newest_group(cgroup);
    struct error ignored;

    if ((faccessat(group, "memory.max", F_OK, 0) < 0 ||
         faccessat(group, "pids.max", F_OK, 0) < 0) &&
        file_set(group, control, "+memory +pids", &ignored) == 0)
        (void)file_set(group, control, "+cpu", &ignored);
}

static bool create_version_2(struct cgroup *cgroup, const struct job_limits *limits)
{
    scoped_free char *own = own_group("");
    if (!own || access(CGROUP_ROOT "/cgroup.controllers", F_OK) < 0)
        return false;

    /* Only the root group may have both processes and children with controllers. */
    scoped_free char *parent = str_eq(own, CGROUP_ROOT) ? xstrdup(own) : path_parent(own);
    if (!add_group(cgroup, parent, "cgroup.procs"))
        return false;
    enable_controllers(cgroup);
    (void)set_limit(cgroup, "memory.swap.max", 0);
    return set_limit(cgroup, "memory.max", limits->memory_bytes) &&
           open_counters(cgroup, CGROUP_MEMORY, "memory.events") && limit_processes(cgroup, limits);
}

void cgroup_create(struct cgroup *cgroup, const struct job_limits *limits)
{
    *cgroup = no_cgroup;
    if (create_version_2(cgroup, limits))
        return;
    cgroup_remove(cgroup);
    if (!create_version_1(cgroup, limits))
        cgroup_remove(cgroup);
}

bool cgroup_join(const struct cgroup *cgroup)
{
    for (size_t i = 0; i < cgroup->count; i++)
        if (fd_write_all(cgroup->folders[i].join, slice_str("0")) < 0 && i != CGROUP_CPU)
            return false;
    return cgroup->count > 0;
}

void cgroup_let_go(struct cgroup *cgroup)
{
    for (size_t i = 0; i < cgroup->count; i++) {
        fd_drop(&cgroup->folders[i].join);
        fd_drop(&cgroup->folders[i].lock);
    }
}

bool cgroup_was_hit(const struct cgroup *cgroup, enum cgroup_controller controller)
{
    const char *key = controller == CGROUP_PIDS ? "max " : "oom_kill ";
    char counters[512] = "";

    (void)!pread(cgroup->counters[controller], counters, sizeof counters - 1, 0);
    const char *line = strstr(counters, key);
    return line && strtol(line + strlen(key), NULL, 10) > 0;
}

void cgroup_remove(struct cgroup *cgroup)
{
    for (size_t i = 0; cgroup->count > 0 && i < ARRAY_LEN(cgroup->counters); i++)
        fd_drop(&cgroup->counters[i]);
    for (size_t i = 0; i < cgroup->count; i++) {
        char *path = cgroup->folders[i].path;
        /* The kernel lets go of a reaped process a moment later, and gives no sign when it has. */
        for (int n = 0; rmdir(path) < 0 && errno == EBUSY && n < REMOVAL_TRIES; n++)
            (void)usleep(5000);
        free(path);
    }
    cgroup_let_go(cgroup);
    *cgroup = no_cgroup;
}
