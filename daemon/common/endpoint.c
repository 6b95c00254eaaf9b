#include "daemon/common/endpoint.h"

#include <sys/stat.h>

#include "proto/base/fd.h"

const char *endpoint_chosen(const char *option)
{
    const char *variable = getenv("MCPASSAY_SOCKET");
    return option ? option : variable && *variable ? variable : NULL;
}

int endpoint_socket_address(const char *path, struct sockaddr_un *ret, struct error *err)
{
    size_t len = strlen(path);
    if (len == 0 || len >= sizeof ret->sun_path)
        return failure(err, ENAMETOOLONG, "a socket's path must have 1 to %zu bytes: '%s'",
                       sizeof ret->sun_path - 1, path);
    *ret = (struct sockaddr_un){ .sun_family = AF_UNIX };
    memcpy(ret->sun_path, path, len + 1);
    return 0;
}

int endpoint_connect(const char *path, int *ret_fd, struct error *err)
{
    struct sockaddr_un address;
    if (endpoint_socket_address(path, &address, err) < 0)
        return -ENAMETOOLONG;
    /* The send timeout also bounds the wait for a place in a full backlog. */
    struct timeval patience = { .tv_sec = 30 };
    scoped_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) < 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        return failure(err, errno, "no daemon answers at %s: %m", path);
    *ret_fd = fd_take(&fd);
    return 0;
}

int endpoint_peer(int socket, struct ucred *ret, struct error *err)
{
    socklen_t size = sizeof *ret;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, ret, &size) < 0)
        return failure(err, errno, "cannot tell who is at the socket's other end: %m");
    return 0;
}

/* In a container with a user namespace, the host's root shows as the owner of the kernel's files.
 * Nobody inside can be that user, and whoever mounted the socket is trusted anyway. */
static bool is_unmapped(uid_t uid)
{
    struct stat st;
    return stat("/proc/version", &st) == 0 && st.st_uid == uid;
}

int endpoint_reach_daemon(const char *option, int *ret_fd, struct error *err)
{
    const char *path = endpoint_chosen(option) ?: SYSTEM_SOCKET;
    scoped_fd int socket = -1;
    struct ucred daemon;

    if (endpoint_connect(path, &socket, err) < 0 || endpoint_peer(socket, &daemon, err) < 0)
        return pass_on(err);
    /* Whoever listens there would get our folders and secrets, and write the verdict. */
    if (daemon.uid != 0 && daemon.uid != geteuid() && !is_unmapped(daemon.uid))
        return failure(err, EPERM, "the daemon at %s belongs to uid %u, and serves only that user",
                       path, daemon.uid);
    *ret_fd = fd_take(&socket);
    return 0;
}
