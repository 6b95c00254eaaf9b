#include "proto/base/fd.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"

static int read_to_end(int fd, bool from_start, size_t limit, struct buf *out)
{
    size_t start = out->len, chunk = 4 * KIB;
    for (;;) {
        char *at = buf_reserve(out, chunk);
        ssize_t n =
            from_start ? pread(fd, at, chunk, (off_t)(out->len - start)) : read(fd, at, chunk);
        if (n < 0 && errno == EINTR)
            continue;
        if (n <= 0)
            return n < 0 ? -errno : 0;
        buf_grew(out, (size_t)n);
        if (out->len - start > limit) {
            buf_truncate(out, start + limit);
            return -EFBIG;
        }
        if ((size_t)n == chunk && chunk < MIB)
            chunk *= 4;
    }
}

int fd_read_all(int fd, size_t limit, struct buf *out)
{
    return read_to_end(fd, false, limit, out);
}

int fd_write_all(int fd, struct slice bytes)
{
    while (bytes.len > 0) {
        ssize_t n = write(fd, bytes.at, bytes.len);
        if (n < 0 && errno != EINTR)
            return -errno;
        (void)slice_skip(&bytes, n > 0 ? (size_t)n : 0);
    }
    return 0;
}

int fd_set_nonblocking(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    return flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK) < 0 ? -errno : 0;
}

void fd_close_others(const int *keep, size_t count)
{
    for (unsigned from = STDERR_FILENO + 1;;) {
        unsigned next = UINT_MAX;
        for (size_t i = 0; i < count; i++)
            if (keep[i] >= (int)from && (unsigned)keep[i] < next)
                next = (unsigned)keep[i];
        /* Going on with a descriptor that should be gone would break confinement. */
        if (next > from && close_range(from, next - 1, 0) < 0)
            abort();
        if (next == UINT_MAX)
            return;
        from = next + 1;
    }
}

static int read_failure(int result, const char *name, size_t limit, struct error *err)
{
    if (result == -EFBIG)
        return failure(err, EFBIG, "%s is over the limit of %zu bytes", name, limit);
    return failure(err, -result, "cannot read %s: %s", name, strerror(-result));
}

int file_read(int dir, const char *path, size_t limit, struct buf *out, struct error *err)
{
    scoped_fd int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int result = fd < 0 ? -errno : fd_read_all(fd, limit, out);
    return result < 0 ? read_failure(result, path, limit, err) : 0;
}

int file_set(int dir, const char *path, const char *text, struct error *err)
{
    scoped_fd int fd = openat(dir, path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 || fd_write_all(fd, slice_str(text)) < 0)
        return failure(err, errno, "cannot write %s: %m", path);
    return 0;
}

int memfile_create(struct slice bytes, int *ret_fd, struct error *err)
{
    scoped_fd int fd = memfd_create("attachment", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || fd_write_all(fd, bytes) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE | F_SEAL_SEAL) < 0)
        return failure(err, errno, "cannot make a memory file: %m");
    *ret_fd = fd_take(&fd);
    return 0;
}

int memfile_read(int fd, size_t limit, struct buf *out, struct error *err)
{
    struct stat st;
    if (fstat(fd, &st) < 0 || !S_ISREG(st.st_mode))
        return failure(err, EINVAL, "an attachment is not a regular file");
    int result = read_to_end(fd, true, limit, out);
    return result < 0 ? read_failure(result, "an attachment", limit, err) : 0;
}
