#include "sandbox/process/census.h"

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/folder.h"

#define INIT_PID 1

/* One of a process's files, and its lines for the memory that no file on a disk stands behind. */
struct measure {
    const char *file, *private_key, *shared_key;
};

/* The first is quick, but counts the pages that forks share once for each of them. */
static const struct measure resident = { "status", "\nRssAnon:", "\nRssShmem:" };
static const struct measure proportional = { "smaps_rollup", "\nPss_Anon:", "\nPss_Shmem:" };

static bool read_entry(int proc, pid_t pid, const char *file, struct buf *out)
{
    scoped_free char *path = xformat("%d/%s", pid, file);
    struct error ignored;
    return file_read(proc, path, 64 * KIB, out, &ignored) == 0;
}

static int64_t number_after(const struct buf *text, const char *key)
{
    const char *line = strstr(buf_str(text), key);
    return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

int64_t census_tasks(int proc)
{
    scoped_folder DIR *folder = folder_open(proc, ".");
    int64_t count = 0;

    for (pid_t pid; (pid = folder_next_pid(folder));) {
        scoped_buf struct buf status = { 0 };
        if (read_entry(proc, pid, "status", &status))
            count += number_after(&status, "\nThreads:");
    }
    return count;
}

static int64_t memory_of(int proc, pid_t pid, const struct measure *measure)
{
    scoped_buf struct buf text = { 0 };

    if (!read_entry(proc, pid, measure->file, &text))
        return measure == &resident ? 0 : memory_of(proc, pid, &resident);
    return (number_after(&text, measure->private_key) + number_after(&text, measure->shared_key)) *
           (int64_t)KIB;
}

static pid_t largest_if_over(int proc, int64_t limit, const struct measure *measure)
{
    scoped_folder DIR *folder = folder_open(proc, ".");
    int64_t total = 0, most = 0;
    pid_t largest = 0;

    for (pid_t pid; (pid = folder_next_pid(folder));) {
        int64_t bytes = pid == INIT_PID ? 0 : memory_of(proc, pid, measure);
        total += bytes;
        if (bytes > most) {
            most = bytes;
            largest = pid;
        }
    }
    return total > limit ? largest : 0;
}

pid_t census_memory_hog(int proc, int64_t limit)
{
    return largest_if_over(proc, limit, &resident) ? largest_if_over(proc, limit, &proportional)
                                                   : 0;
}
