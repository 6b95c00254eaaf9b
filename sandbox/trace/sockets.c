#include "sandbox/trace/sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/un.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/trace/tracee.h"

/* The kernel's own cap on one sendmmsg. */
#define MAX_MESSAGES 1024

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    struct sockaddr_storage room;
};

static int copy_socket(const struct socket_call *call)
{
    return tracee_descriptor(call->process->pid, (int)call->notice->data.args[0]);
}

/* A socket that can't be inspected counts as a stream, so that the sink still answers it. */
static int socket_type(const struct socket_call *call)
{
    scoped_fd int copy = copy_socket(call);
    int type = SOCK_STREAM;
    socklen_t len = sizeof type;
    (void)getsockopt(copy, SOL_SOCKET, SO_TYPE, &type, &len);
    return type == SOCK_STREAM ? SOCK_STREAM : SOCK_DGRAM;
}

static bool is_internet(const union address *address)
{
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

static void add_endpoint(cJSON *event, const union address *address)
{
    char text[INET6_ADDRSTRLEN] = "";
    const struct in6_addr *v6 = &address->v6.sin6_addr;

    if (address->any.sa_family == AF_INET)
        (void)inet_ntop(AF_INET, &address->v4.sin_addr, text, sizeof text);
    else if (IN6_IS_ADDR_V4MAPPED(v6))
        (void)inet_ntop(AF_INET, &v6->s6_addr[12], text, sizeof text);
    else
        (void)inet_ntop(AF_INET6, v6, text, sizeof text);
    json_put_string(event, "address", text);
    json_put_int(event, "port", ntohs(address->v4.sin_port));
}

static void write_unless_repeated(const struct socket_call *call, cJSON *event)
{
    scoped_free char *key =
        xformat("%s %d %s %s %lld %s", json_get_string(event, "type"), call->process->id,
                json_get_string(event, "protocol") ?: "", json_get_string(event, "address") ?: "",
                (long long)json_get_int(event, "port", 0), json_get_string(event, "unix") ?: "");
    if (strmap_add(call->seen, key))
        evidence_write(call->log, event);
    else
        cJSON_Delete(event);
}

static void observe_address(const struct socket_call *call, const char *type, uint64_t pointer,
                            uint64_t given_len)
{
    union address address = { .room = { 0 } };
    size_t len = (uint32_t)given_len < sizeof address ? (uint32_t)given_len : sizeof address - 1;

    if (!pointer || !tracee_read((pid_t)call->notice->pid, pointer, &address, len) ||
        !(is_internet(&address) || address.any.sa_family == AF_UNIX))
        return;

    cJSON *event = evidence_event(call->log, type, call->process->id);
    if (is_internet(&address)) {
        int kind = socket_type(call);
        json_put_string(event, "protocol", kind == SOCK_STREAM ? "tcp" : "udp");
        add_endpoint(event, &address);
        write_unless_repeated(call, event);
        if (str_eq(type, "connect"))
            net_expect(call->net, &address.any, kind, call->process->id);
        return;
    }
    if (address.local.sun_path[0] == '\0')
        address.local.sun_path[0] = '@';
    scoped_free char *name = xstrndup(address.local.sun_path, sizeof address.local.sun_path);
    json_put_string(event, "unix", name);
    write_unless_repeated(call, event);
}

static void observe_messages(const struct socket_call *call, size_t count)
{
    for (size_t i = 0; i < count && i < MAX_MESSAGES; i++) {
        struct msghdr message;
        if (!tracee_read((pid_t)call->notice->pid,
                         call->notice->data.args[1] + i * sizeof(struct mmsghdr), &message,
                         sizeof message))
            return;
        observe_address(call, "connect", (uintptr_t)message.msg_name, message.msg_namelen);
    }
}

static void observe_listen(const struct socket_call *call)
{
    scoped_fd int copy = copy_socket(call);
    union address address = { .room = { 0 } };
    socklen_t len = sizeof address;

    if (getsockname(copy, &address.any, &len) < 0 || !is_internet(&address))
        return;
    cJSON *event = evidence_event(call->log, "listen", call->process->id);
    add_endpoint(event, &address);
    write_unless_repeated(call, event);
}

void sockets_observe(const struct socket_call *call, enum syscall_kind kind)
{
    const __u64 *arguments = call->notice->data.args;

    /* Whatever the address is, since it can change after it has been read. */
    net_open_capture(call->net);
    if (kind == SYSCALL_CONNECT || kind == SYSCALL_BIND)
        observe_address(call, kind == SYSCALL_BIND ? "bind" : "connect", arguments[1],
                        arguments[2]);
    else if (kind == SYSCALL_SEND_TO)
        observe_address(call, "connect", arguments[4], arguments[5]);
    else if (kind == SYSCALL_LISTEN)
        observe_listen(call);
    else if (kind != SYSCALL_JOIN)
        observe_messages(call, kind == SYSCALL_SEND_MESSAGES ? (uint32_t)arguments[2] : 1);
}
