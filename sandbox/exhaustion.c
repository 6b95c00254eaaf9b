#include "sandbox/exhaustion.h"

#include <sys/vfs.h>

#include "sandbox/fs/folder.h"

/* RLIMIT_NPROC also counts the worker's own processes and threads. */
#define OUR_TASKS 4

static void note(bool *seen, bool reached, const char *resource, struct evidence_log *log)
{
    if (*seen || !reached)
        return;
    *seen = true;
    cJSON *event = evidence_event(log, "limit", 0);
    json_put_string(event, "resource", resource);
    evidence_write(log, event);
}

static int64_t count_processes(int proc)
{
    scoped_folder DIR *folder = folder_open(proc, ".");
    int64_t count = 0;

    for (const struct dirent *entry; (entry = folder_next(folder));)
        count += entry->d_name[0] >= '1' && entry->d_name[0] <= '9';
    return count;
}

void exhaustion_check(struct exhaustion *seen, const struct cgroup *cgroup,
                      const struct job_limits *limits, int root, int proc, struct evidence_log *log)
{
    struct statfs fs;

    note(&seen->memory, cgroup && cgroup_was_hit(cgroup, CGROUP_MEMORY), "memory", log);
    note(&seen->processes,
         cgroup ? cgroup_was_hit(cgroup, CGROUP_PIDS)
                : count_processes(proc) + OUR_TASKS >= limits->processes,
         "processes", log);
    note(&seen->scratch, fstatfs(root, &fs) == 0 && (fs.f_bfree == 0 || fs.f_ffree == 0),
         "scratch space", log);
}
