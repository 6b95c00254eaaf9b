#include "sandbox/exhaustion.h"

#include <sys/vfs.h>

#include "sandbox/process/census.h"

/* RLIMIT_NPROC also counts the worker's own processes and threads. */
#define OUR_TASKS 4
#define CHECK_MS 50

static void note(bool *seen, bool reached, const char *resource, struct evidence_log *log)
{
    if (*seen || !reached)
        return;
    *seen = true;
    cJSON *event = evidence_event(log, "limit", 0);
    json_put_string(event, "resource", resource);
    evidence_write(log, event);
}

/* As the kernel would in a control group. */
static bool kill_memory_hog(struct exhaustion *watch)
{
    pid_t hog = census_memory_hog(watch->runner->proc, watch->limits->memory_bytes);
    if (hog)
        runner_kill(watch->runner, hog);
    return hog != 0;
}

void exhaustion_check(struct exhaustion *watch)
{
    const struct cgroup *cgroup = watch->cgroup;
    const struct runner *runner = watch->runner;
    struct statfs fs;

    note(&watch->memory, cgroup ? cgroup_was_hit(cgroup, CGROUP_MEMORY) : kill_memory_hog(watch),
         "memory", runner->log);
    if (!watch->processes)
        note(&watch->processes,
             cgroup ? cgroup_was_hit(cgroup, CGROUP_PIDS)
                    : census_tasks(runner->proc) + OUR_TASKS >= watch->limits->processes,
             "processes", runner->log);
    note(&watch->scratch, fstatfs(runner->root, &fs) == 0 && (fs.f_bfree == 0 || fs.f_ffree == 0),
         "scratch space", runner->log);
}

static void on_timer(evutil_socket_t fd, short what, void *watch)
{
    (void)fd;
    (void)what;
    exhaustion_check(watch);
}

void exhaustion_start(struct exhaustion *watch, struct runner *runner, const struct cgroup *cgroup,
                      const struct job_limits *limits)
{
    *watch = (struct exhaustion){ runner, runner->in_cgroup ? cgroup : NULL, limits,
                                  event_new(runner->loop, -1, EV_PERSIST, on_timer, watch) };
    (void)event_add(watch->timer, &(struct timeval){ .tv_usec = CHECK_MS * 1000L });
}

void exhaustion_stop(struct exhaustion *watch)
{
    if (watch->timer)
        event_free(watch->timer);
    watch->timer = NULL;
}
