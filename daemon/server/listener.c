#include "daemon/server/listener.h"

#include <fcntl.h>
#include <systemd/sd-daemon.h>

#include "daemon/common/endpoint.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"

#define PROBES 25
#define PROBE_PAUSE_US 20000

int listener_choose(const char *path, struct listener *ret, struct error *err)
{
    struct sockaddr_un address = { 0 };
    socklen_t size = sizeof address - 1;
    int passed = sd_listen_fds(1), fd = SD_LISTEN_FDS_START;

    if (passed <= 0) {
        *ret = (struct listener){ xstrdup(path ? path : SYSTEM_SOCKET), -1, true };
        return 0;
    }
    if (passed > 1 || sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) <= 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) < 0 || !address.sun_path[0])
        return failure(err, EINVAL,
                       "socket activation must pass one listening Unix stream socket with a path");
    (void)fd_set_nonblocking(fd);
    *ret = (struct listener){ xstrdup(address.sun_path), fd, false };
    return 0;
}

static void make_folder(const char *path)
{
    scoped_free char *folder = path[0] == '/' ? path_parent(path) : xstrdup(".");
    mode_t mask = umask(0022);

    (void)mkdir(folder, 0755);
    (void)umask(mask);
}

/* 0 if something answers there, and goes on doing so. The fork of a daemon that was just killed may
 * hold its socket a moment longer. */
static int probe(const char *path, struct error *err)
{
    for (int tries = 0; tries < PROBES; tries++) {
        scoped_fd int socket = -1;
        if (endpoint_connect(path, &socket, err) < 0)
            return pass_on(err);
        (void)usleep(PROBE_PAUSE_US);
    }
    return 0;
}

int listener_check_place(const struct listener *listener, struct error *err)
{
    const char *path = listener->path;
    struct sockaddr_un address;
    struct stat st;

    if (!listener->is_own)
        return 0;
    if (endpoint_socket_address(path, &address, err) < 0)
        return pass_on(err);
    make_folder(path);
    if (lstat(path, &st) < 0)
        return 0;
    if (!S_ISSOCK(st.st_mode))
        return failure(err, EEXIST, "%s exists and is not a socket", path);
    int result = probe(path, err);
    if (result == 0)
        return failure(err, EADDRINUSE, "a daemon already answers at %s", path);
    if (result != -ECONNREFUSED)
        return failure(err, -result, "cannot tell whether %s is in use: %s", path,
                       strerror(-result));
    return unlink(path) < 0 ? failure(err, errno, "cannot remove the stale %s: %m", path) : 0;
}

int listener_open(struct listener *listener, struct error *err)
{
    struct sockaddr_un address;

    if (!listener->is_own)
        return 0;
    if (endpoint_socket_address(listener->path, &address, err) < 0)
        return pass_on(err);
    scoped_fd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Root serves everyone, and tells them apart by their credentials. */
    mode_t mask = umask(geteuid() == 0 ? 0111 : 0177);
    bool bound = fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    (void)umask(mask);
    if (!bound || listen(fd, SOMAXCONN) < 0 || lstat(listener->path, &listener->identity) < 0)
        return failure(err, errno, "cannot listen at %s: %m (choose a place with --socket)",
                       listener->path);
    listener->socket = fd_take(&fd);
    return 0;
}

void listener_close(struct listener *listener)
{
    struct stat st;
    if (listener->is_own && listener->socket >= 0 && lstat(listener->path, &st) == 0 &&
        st.st_dev == listener->identity.st_dev && st.st_ino == listener->identity.st_ino)
        (void)unlink(listener->path);
    fd_drop(&listener->socket);
    free(ptr_move(listener->path));
}
