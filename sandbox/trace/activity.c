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

struct thread {
    int tasks;
    const char *name;
};

static bool read_entry(struct thread thread, const char *entry, off_t offset, void *out, size_t len)
{
    char path[320];
    (void)snprintf(path, sizeof path, "%s/%s", thread.name, entry);
    scoped_fd int fd = openat(thread.tasks, path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && pread(fd, out, len, offset) > 0;
}

static char thread_state(struct thread thread)
{
    char stat[64] = "";
    const char *name_end =
        read_entry(thread, "stat", 0, stat, sizeof stat - 1) ? strrchr(stat, ')') : NULL;
    return (char)(name_end && name_end[1] ? name_end[2] : 'X');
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

    if (!read_entry(thread, "syscall", 0, text, sizeof text - 1))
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

static void sample_process(int proc, long pid, int64_t horizon_ms, struct activity *activity)
{
    scoped_free char *path = xformat("%ld/task", pid);
    scoped_folder DIR *tasks = folder_open(proc, path);

    for (const struct dirent *entry; !activity->running && (entry = folder_next(tasks));) {
        struct thread thread = { dirfd(tasks), entry->d_name };
        char state = thread_state(thread);
        activity->running = state == 'R' || state == 'D';
        if (state == 'S' && horizon_ms > 0 && !activity->timer_near)
            activity->timer_near = timer_ms(thread) <= horizon_ms;
    }
}

struct activity activity_sample(int proc, int64_t horizon_ms)
{
    struct activity activity = { 0 };
    scoped_folder DIR *folder = folder_open(proc, ".");

    for (const struct dirent *entry; !activity.running && (entry = folder_next(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            sample_process(proc, pid, horizon_ms, &activity);
    }
    return activity;
}

long activity_newest_pid(int proc)
{
    scoped_folder DIR *folder = folder_open(proc, ".");
    long newest = 0;

    for (const struct dirent *entry; (entry = folder_next(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > newest && thread_state((struct thread){ proc, entry->d_name }) != 'Z')
            newest = pid;
    }
    return newest;
}
