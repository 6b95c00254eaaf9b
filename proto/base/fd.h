/* Owning descriptors, and whole reads and writes on blocking ones. */
#pragma once

#include <unistd.h>

#include "proto/base/buf.h"
#include "proto/base/error.h"

static inline void fd_drop(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        (void)close(*fd);
    *fd = -1;
    errno = saved;
}
#define scoped_fd __attribute__((cleanup(fd_drop)))

/* Hands a scoped descriptor over, leaving -1 behind. */
static inline int fd_take(int *fd)
{
    int was = *fd;
    *fd = -1;
    return was;
}

/* These return 0 or a negative errno. Input of over `limit` bytes gives -EFBIG and keeps that many.
 */
int fd_read_all(int fd, size_t limit, struct buf *out);
int fd_write_all(int fd, struct slice bytes);
int fd_set_nonblocking(int fd);

/* Closes every descriptor above stderr that isn't in `keep`. */
void fd_close_others(const int *keep, size_t count);

int file_read(int dir, const char *path, size_t limit, struct buf *out, struct error *err);

/* Writes to a file that exists, such as a kernel setting. */
int file_set(int dir, const char *path, const char *text, struct error *err);

/* A sealed memory file: the way to hand over more than fits in a frame. */
int memfile_create(struct slice bytes, int *ret_fd, struct error *err);

/* Reads a regular file from its start, leaving the offset, which others may share, alone. */
int memfile_read(int fd, size_t limit, struct buf *out, struct error *err);
