#include "sandbox/trace/writes.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/gitignore.h"
#include "sandbox/fs/inroot.h"

#define MOST_FILES 2000
#define MOST_PER_FILE (2 * MIB)
#define MOST_BYTES (32 * MIB)
/* Of what was there before, so that a secret that was written in two goes is whole in the second.
 */
#define OVERLAP 256

struct file {
    struct stat recorded;
    int process;
    bool rewritten, seeks; /* without these, only its end can be new */
};

static void leave_out(struct writes *writes)
{
    if (!writes->left_out)
        evidence_skipped(writes->log, "written files",
                         "only the first %d were read, %zu MiB of each and %zu MiB in all",
                         MOST_FILES, MOST_PER_FILE / MIB, MOST_BYTES / MIB);
    writes->left_out = true;
}

void writes_note(struct writes *writes, const char *path, int flags, int process)
{
    struct file *file = strmap_get(&writes->files, path);

    if (path_within(path, "/proc") || (path_within(path, "/dev") && !path_within(path, "/dev/shm")))
        return;
    if (!file && writes->files.count >= MOST_FILES) {
        leave_out(writes);
        return;
    }
    if (!file) {
        scoped_fd int before = inroot_open(writes->root, path, O_PATH, 0);
        file = strmap_entry(&writes->files, path)->value = xcalloc(1, sizeof *file);
        if (before >= 0)
            (void)fstat(before, &file->recorded);
    }
    file->process = process;
    file->rewritten |= (flags & O_TRUNC) != 0;
    file->seeks |= !(flags & (O_APPEND | O_TRUNC)) || (flags & O_ACCMODE) == O_RDWR;
}

static bool has_changed(const struct file *file, const struct stat *now)
{
    const struct stat *then = &file->recorded;
    return now->st_size != then->st_size || now->st_ino != then->st_ino ||
           now->st_mtim.tv_sec != then->st_mtim.tv_sec ||
           now->st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

static void record(struct writes *writes, const char *path, const struct file *file, int fd,
                   const struct stat *now)
{
    bool grew = !file->rewritten && !file->seeks && now->st_size > file->recorded.st_size;
    off_t offset = grew && file->recorded.st_size > OVERLAP ? file->recorded.st_size - OVERLAP : 0;
    size_t wanted = (size_t)(now->st_size - offset), room = MOST_BYTES - writes->bytes;
    scoped_buf struct buf data = { 0 };

    if (room > MOST_PER_FILE)
        room = MOST_PER_FILE;
    if (wanted > room) {
        leave_out(writes);
        wanted = room;
    }
    ssize_t len = pread(fd, buf_reserve(&data, wanted), wanted, offset);
    if (len < 0 || (len == 0 && (wanted > 0 || !has_changed(file, now))))
        return;
    buf_grew(&data, (size_t)len);
    writes->bytes += data.len;

    cJSON *event = evidence_event(writes->log, "written", file->process);
    json_put_string(event, "path", path);
    json_put_bytes(event, "data", buf_slice(&data));
    if (offset > 0)
        json_put_int(event, "offset", offset);
    if (path_within(path, writes->project))
        json_put_string(event, "git",
                        gitignore_matches(writes->root, writes->project, path) ? "ignored"
                                                                               : "tracked");
    evidence_write(writes->log, event);
}

/* A descriptor stays open across calls, so every file is looked at each time. */
void writes_flush(struct writes *writes)
{
    strmap_each(entry, &writes->files) {
        struct file *file = entry->value;
        scoped_fd int place = inroot_open(writes->root, entry->key, O_PATH, 0);
        struct stat now;
        if (place < 0 || fstat(place, &now) < 0 || !S_ISREG(now.st_mode) ||
            !(has_changed(file, &now) || file->rewritten))
            continue;

        /* Opening a decoy ourselves would be witnessed as the server's doing. */
        int held = witness_held_file(writes->witness, &now);
        scoped_fd int opened =
            held >= 0 ? -1 : open(fd_path(place).text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        record(writes, entry->key, file, held >= 0 ? held : opened, &now);
        file->recorded = now;
        file->rewritten = false;
    }
}

void writes_free(struct writes *writes)
{
    strmap_free_values(&writes->files, free);
}
