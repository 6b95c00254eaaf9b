#include "sandbox/trace/tracee.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/pidfd.h>
#include <sys/uio.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/inroot.h"

/* Reads never cross a multiple of this, since the next page may be unmapped. */
#define PAGE_STEP 4096
#define FIRST_READ 256

/* The kernel's own limits on one argument and, by default, on all of them. */
#define MAX_ARGUMENT (128 * KIB)
#define MAX_ARGUMENTS (2 * MIB)

bool tracee_read(pid_t thread, uint64_t address, void *out, size_t len)
{
    struct iovec local = { out, len }, remote = { .iov_len = len };
    memcpy(&remote.iov_base, &address, sizeof remote.iov_base);
    errno = EFAULT;
    return process_vm_readv(thread, &local, 1, &remote, 1, 0) == (ssize_t)len;
}

static char *read_string(pid_t thread, uint64_t address, size_t limit)
{
    scoped_buf struct buf text = { 0 };

    while (text.len < limit) {
        size_t len = PAGE_STEP - (address + text.len) % PAGE_STEP;
        if (text.len == 0 && len > FIRST_READ)
            len = FIRST_READ;
        char *at = buf_reserve(&text, len);
        if (!tracee_read(thread, address + text.len, at, len))
            return NULL;
        size_t used = strnlen(at, len);
        buf_grew(&text, used);
        if (used < len)
            break;
    }
    return buf_take(&text);
}

char *tracee_link(pid_t thread, const char *entry)
{
    scoped_free char *path = xformat("/proc/%d/%s", thread, entry);
    return link_target(AT_FDCWD, path);
}

bool tracee_file(pid_t thread, const char *entry, struct buf *out)
{
    struct error ignored;
    scoped_free char *path = xformat("/proc/%d/%s", thread, entry);
    return file_read(AT_FDCWD, path, MAX_ARGUMENTS, out, &ignored) == 0;
}

static bool is_resolved(const char *path)
{
    return path[0] == '/' && !strstr(path, "//") && !strstr(path, "/.") &&
           path[strlen(path) - 1] != '/';
}

char *tracee_path(pid_t thread, int dir, uint64_t address)
{
    scoped_free char *path = read_string(thread, address, PATH_MAX);
    if (!path || is_resolved(path))
        return ptr_move(path);
    if (path[0] == '/')
        return path_resolve("/", path);

    scoped_free char *entry = dir == AT_FDCWD ? xstrdup("cwd") : xformat("fd/%d", dir);
    scoped_free char *base = tracee_link(thread, entry);
    if (!base)
        base = xformat("/proc/self/%s", entry);
    return path_resolve(base, path);
}

void tracee_strings(pid_t thread, uint64_t address, struct strlist *out)
{
    uint64_t pointer;
    for (size_t total = 0; total < MAX_ARGUMENTS; address += sizeof pointer) {
        char *text = tracee_read(thread, address, &pointer, sizeof pointer) && pointer
                         ? read_string(thread, pointer, MAX_ARGUMENT)
                         : NULL;
        if (!text)
            return;
        total += strlen(text) + 1 + sizeof pointer;
        strlist_add_owned(out, text);
    }
}

int tracee_descriptor(pid_t process, int fd)
{
    scoped_fd int handle = pidfd_open(process, 0);
    return handle < 0 ? -1 : pidfd_getfd(handle, fd, 0);
}
