#include "daemon/server/listener.h"

#include "daemon/common/endpoint.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"

static int clear_place(const char *path, struct error *err)
{
    struct stat st;
    if (lstat(path, &st) < 0)
        return 0;
    if (!S_ISSOCK(st.st_mode))
        return failure(err, EEXIST, "%s exists and is not a socket", path);
    scoped_fd int probe = -1;
    int result = endpoint_connect(path, &probe, err);
    if (result == 0)
        return failure(err, EADDRINUSE, "a daemon already answers at %s", path);
    if (result != -ECONNREFUSED)
        return failure(err, -result, "cannot tell whether %s is in use: %s", path,
                       strerror(-result));
    return unlink(path) < 0 ? failure(err, errno, "cannot remove the stale %s: %m", path) : 0;
}

int listener_open(const char *path, struct listener *ret, struct error *err)
{
    struct sockaddr_un address;
    if (endpoint_address(path, &address, err) < 0 || clear_place(path, err) < 0)
        return pass_on(err);
    scoped_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Root serves everyone, and tells them apart by their credentials. */
    mode_t mask = umask(0022);
    scoped_free char *folder = path[0] == '/' ? path_parent(path) : xstrdup(".");
    (void)mkdir(folder, 0755);
    (void)umask(geteuid() == 0 ? 0111 : 0177);
    bool bound = fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    (void)umask(mask);
    struct stat identity;
    if (!bound || listen(fd, SOMAXCONN) < 0 || lstat(path, &identity) < 0)
        return failure(err, errno, "cannot listen at %s: %m (choose a place with --socket)", path);
    *ret = (struct listener){ .path = path, .socket = fd_take(&fd), .identity = identity };
    return 0;
}

void listener_close(struct listener *listener)
{
    struct stat st;
    if (listener->socket >= 0 && lstat(listener->path, &st) == 0 &&
        st.st_dev == listener->identity.st_dev && st.st_ino == listener->identity.st_ino)
        (void)unlink(listener->path);
    fd_drop(&listener->socket);
}
