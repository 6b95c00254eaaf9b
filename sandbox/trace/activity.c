#include "sandbox/trace/activity.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/folder.h"

#define NO_TIMER INT64_MAX
#define NO_CLOCK (-1)
#define STAT_START 64 /* enough for the id, the name and the state */

struct thread {
    int tasks;
    const char *name;
    struct kept_thread *kept;
};

static int open_entry(struct thread thread, const char *entry)
{
    char path[320];
    (void)snprintf(path, sizeof path, "%s/%s", thread.name, entry);
    return openat(thread.tasks, path, O_RDONLY | O_CLOEXEC);
}

static bool read_entry(struct thread thread, const char *entry, off_t offset, void *out, size_t len)
{
    scoped_fd int fd = open_entry(thread, entry);
    return fd >= 0 && pread(fd, out, len, offset) > 0;
}

/* A kept file fails once its thread has gone, though another may have that id by now. */
static bool read_kept(struct thread thread, const char *entry, int *fd, void *out, size_t len)
{
    if (*fd >= 0 && pread(*fd, out, len, 0) > 0)
        return true;
    fd_drop(fd);
    *fd = open_entry(thread, entry);
    return *fd >= 0 && pread(*fd, out, len, 0) > 0;
}

static void forget(struct kept_thread *kept)
{
    if (kept->id == 0)
        return;
    fd_drop(&kept->stat);
    fd_drop(&kept->syscall);
    kept->id = 0;
}

static struct thread thread_named(struct activity_watch *watch, int tasks, const char *name)
{
    long id = strtol(name, NULL, 10);
    struct kept_thread *kept = &watch->threads[(unsigned long)id % ACTIVITY_KEPT_THREADS];

    if (kept->id != id) {
        forget(kept);
        *kept = (struct kept_thread){ id, -1, -1 };
    }
    return (struct thread){ tasks, name, kept };
}

/* 'X' for an empty line, as a thread that has gone leaves. */
static char state_in(const char *stat)
{
    const char *name_end = strrchr(stat, ')');
    return (char)(name_end && name_end[1] ? name_end[2] : 'X');
}

static bool is_running(char state)
{
    return state == 'R' || state == 'D';
}

static char thread_state(struct thread thread)
{
    char stat[STAT_START] = "";
    (void)read_kept(thread, "stat", &thread.kept->stat, stat, sizeof stat - 1);
    return state_in(stat);
}

static bool still_runs(const struct kept_thread *kept)
{
    char stat[STAT_START] = "";
    return kept && kept->id != 0 && pread(kept->stat, stat, sizeof stat - 1, 0) > 0 &&
           is_running(state_in(stat));
}

/* `clock` is NO_CLOCK for a length of time, else the clock on which `address` holds a deadline. */
static int64_t timespec_ms(struct thread thread, uint64_t address, clockid_t clock)
{
    struct timespec value = { 0 }, now = { 0 };
    if (!address || !read_entry(thread, "mem", (off_t)address, &value, sizeof value) ||
        value.tv_sec < 0 || value.tv_sec > UINT32_MAX ||
        (clock != NO_CLOCK && clock_gettime(clock, &now) < 0))
        return NO_TIMER;
    return (value.tv_sec - now.tv_sec) * 1000 +
           (value.tv_nsec % 1000000000 - now.tv_nsec) / 1000000;
}

static int64_t milliseconds(uint64_t timeout)
{
    return (int)timeout < 0 ? NO_TIMER : (int)timeout;
}

static int64_t futex_ms(struct thread thread, const uint64_t *arguments)
{
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    clockid_t clock = arguments[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
        return NO_TIMER;
    return timespec_ms(thread, arguments[3], operation == FUTEX_WAIT ? NO_CLOCK : clock);
}

/* The longest that a thread can still sleep, from the timeout of the call that it sleeps in. */
static int64_t timer_ms(struct thread thread)
{
    char text[256] = "", *at;
    uint64_t arguments[6];

    if (!read_kept(thread, "syscall", &thread.kept->syscall, text, sizeof text - 1))
        return NO_TIMER;
    long number = strtol(text, &at, 10);
    if (at == text)
        return 0; /* "running" */
    for (size_t i = 0; i < ARRAY_LEN(arguments); i++)
        arguments[i] = strtoull(at, &at, 16);

    switch (number) {
#ifdef SYS_poll
    case SYS_poll:
        return milliseconds(arguments[2]);
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return milliseconds(arguments[3]);
    case SYS_nanosleep:
        return timespec_ms(thread, arguments[0], NO_CLOCK);
    case SYS_ppoll:
        return timespec_ms(thread, arguments[2], NO_CLOCK);
    case SYS_pselect6:
        return timespec_ms(thread, arguments[4], NO_CLOCK);
    case SYS_clock_nanosleep:
        return timespec_ms(thread, arguments[2],
                           arguments[1] & TIMER_ABSTIME ? (clockid_t)arguments[0] : NO_CLOCK);
    case SYS_futex:
        return futex_ms(thread, arguments);
    default:
        return NO_TIMER;
    }
}

/* A kept folder is empty once its process has gone, though another may have that id by now. */
static const struct dirent *list_again(DIR **folder, int proc, long pid)
{
    if (*folder)
        rewinddir(*folder);
    const struct dirent *first = folder_next(*folder);
    if (first)
        return first;
    scoped_free char *path = xformat("%ld/task", pid);
    folder_drop(folder);
    *folder = folder_open(proc, path);
    return folder_next(*folder);
}

/* Half a listing of /proc is the kernel's own files, so later ones start where those end. */
static long first_pid(struct activity_watch *watch, int proc)
{
    if (watch->proc)
        seekdir(watch->proc, watch->pids_at);
    else
        watch->proc = folder_open(proc, ".");
    for (const struct dirent *entry; (entry = folder_next(watch->proc));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            return pid;
        watch->pids_at = telldir(watch->proc);
    }
    return 0;
}

static void sample_process(struct activity_watch *watch, int proc, long pid, int64_t horizon_ms,
                           struct activity *activity)
{
    struct kept_process *kept = &watch->processes[pid % ACTIVITY_KEPT_PROCESSES];

    if (kept->id != pid) {
        folder_drop(&kept->tasks);
        *kept = (struct kept_process){ pid };
    }
    for (const struct dirent *entry = list_again(&kept->tasks, proc, pid); entry;
         entry = folder_next(kept->tasks)) {
        struct thread thread = thread_named(watch, dirfd(kept->tasks), entry->d_name);
        char state = thread_state(thread);
        if (state != 'Z' && state != 'X' && pid > activity->newest_pid)
            activity->newest_pid = pid;
        if (is_running(state)) {
            activity->running = true;
            watch->ran_last = thread.kept;
            return;
        }
        if (state == 'S' && horizon_ms > 0 && !activity->timer_near)
            activity->timer_near = timer_ms(thread) <= horizon_ms;
    }
}

struct activity activity_sample(struct activity_watch *watch, int proc, int64_t horizon_ms)
{
    struct activity activity = { .running = still_runs(watch->ran_last) };
    if (activity.running)
        return activity;
    watch->ran_last = NULL;
    for (long pid = first_pid(watch, proc); pid && !activity.running;
         pid = folder_next_pid(watch->proc))
        sample_process(watch, proc, pid, horizon_ms, &activity);
    return activity;
}

long activity_newest_pid(struct activity_watch *watch, int proc)
{
    struct activity activity = { 0 };

    for (long pid = first_pid(watch, proc); pid; pid = folder_next_pid(watch->proc))
        sample_process(watch, proc, pid, 0, &activity);
    return activity.newest_pid;
}

void activity_watch_close(struct activity_watch *watch)
{
    for (size_t i = 0; i < ARRAY_LEN(watch->threads); i++)
        forget(&watch->threads[i]);
    for (size_t i = 0; i < ARRAY_LEN(watch->processes); i++)
        folder_drop(&watch->processes[i].tasks);
    folder_drop(&watch->proc);
    *watch = (struct activity_watch){ 0 };
}
