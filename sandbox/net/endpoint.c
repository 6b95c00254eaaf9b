#include "sandbox/net/endpoint.h"

#include "proto/base/fd.h"

int endpoint_bind(const struct endpoint *endpoint, int type)
{
    scoped_fd int fd = socket(endpoint->family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    union socket_address address;
    socklen_t len = endpoint_to_socket(endpoint, &address);
    const int on = 1;

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
        setsockopt(fd, SOL_IP, IP_TRANSPARENT, &on, sizeof on) < 0 ||
        (endpoint->family == AF_INET6 &&
         setsockopt(fd, SOL_IPV6, IPV6_V6ONLY, &on, sizeof on) < 0) ||
        bind(fd, &address.any, len) < 0)
        return -errno;
    return fd_take(&fd);
}
