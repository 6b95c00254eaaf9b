#include "sandbox/net/listeners.h"

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/flow.h"

/* With the flows, this stays under the usual limit of 1,024 descriptors. */
#define MAX_LISTENERS 128
#define BACKLOG 1024

enum role {
    ROLE_TCP,      /* a port on every address */
    ROLE_UDP,      /* the same, but never read: it only keeps the kernel from refusing datagrams */
    ROLE_LOOPBACK, /* TCP on one of the job's own addresses */
};

struct listener {
    struct sink *sink;
    struct endpoint at;
    enum role role;
    int fd;
    struct event *event;
    TAILQ_ENTRY(listener) link;
};

static void on_readable(int fd, short what __attribute__((unused)), void *context)
{
    struct listener *listener = context;

    for (int i = 0; listener->event && i <= BACKLOG; i++) {
        int connection = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (connection >= 0) {
            flow_open(listener->sink, connection, listener->role == ROLE_LOOPBACK);
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != ECONNABORTED && errno != EINTR) {
            sink_gap(listener->sink, "cannot accept a connection: %m");
            if (!flows_evict(listener->sink)) {
                (void)event_del(listener->event);
                return;
            }
        }
    }
}

static void listener_free(struct listener *listener)
{
    TAILQ_REMOVE(&listener->sink->listeners, listener, link);
    listener->sink->listener_count--;
    if (listener->event)
        event_free(listener->event);
    fd_drop(&listener->fd);
    free(listener);
}

static void listener_close(struct listener *listener)
{
    on_readable(listener->fd, EV_READ, listener);
    listener_free(listener);
}

static struct listener *find(const struct sink *sink, const struct endpoint *at, enum role role)
{
    struct listener *listener;
    TAILQ_FOREACH(listener, &sink->listeners, link)
        if (listener->role == role && listener->at.family == at->family &&
            listener->at.port == at->port &&
            (role != ROLE_LOOPBACK || str_eq(listener->at.text, at->text)))
            return listener;
    return NULL;
}

static int add(struct sink *sink, const struct endpoint *at, enum role role)
{
    scoped_fd int fd = endpoint_bind(at, role == ROLE_UDP ? SOCK_DGRAM : SOCK_STREAM);
    const int on = 1, least = 0;

    if (fd < 0)
        return fd;
    if (role == ROLE_UDP)
        (void)setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &least, sizeof least);

    /* Urgent data would otherwise bypass ordinary reads. */
    if (role != ROLE_UDP &&
        (setsockopt(fd, SOL_SOCKET, SO_OOBINLINE, &on, sizeof on) < 0 || listen(fd, BACKLOG) < 0))
        return -errno;

    struct listener *listener = xmalloc(sizeof *listener);
    *listener = (struct listener){ .sink = sink, .at = *at, .role = role, .fd = fd_take(&fd) };
    if (role != ROLE_UDP)
        listener->event = sink_event(sink, listener->fd, EV_READ, on_readable, listener);
    TAILQ_INSERT_TAIL(&sink->listeners, listener, link);
    sink->listener_count++;
    return 0;
}

/* Nothing is lost: the port opens again on demand, and the capture records a refused attempt. */
static void close_stalest(struct sink *sink)
{
    struct listener *listener = TAILQ_FIRST(&sink->listeners);
    while (listener && listener->role == ROLE_LOOPBACK)
        listener = TAILQ_NEXT(listener, link);
    if (listener)
        listener_close(listener);
}

bool listeners_cover(const struct sink *sink, const struct endpoint *to)
{
    return find(sink, to, ROLE_TCP);
}

void listeners_open(struct sink *sink, int protocol, const struct endpoint *to)
{
    struct endpoint anywhere = { .family = to->family, .port = to->port };
    enum role role = protocol == IPPROTO_TCP ? ROLE_TCP : ROLE_UDP;
    struct listener *listener = find(sink, to, role);

    if (listener) {
        TAILQ_REMOVE(&sink->listeners, listener, link);
        TAILQ_INSERT_TAIL(&sink->listeners, listener, link);
        return;
    }
    if (sink->listener_count >= MAX_LISTENERS)
        close_stalest(sink);
    int result = add(sink, &anywhere, role);
    if (result < 0 && result != -EAFNOSUPPORT)
        sink_gap(sink, "cannot open a port for the job: %s", strerror(-result));
}

int listeners_open_loopback(struct sink *sink, const struct endpoint *at)
{
    return find(sink, at, ROLE_LOOPBACK) ? 0 : add(sink, at, ROLE_LOOPBACK);
}

void listeners_close_loopback(struct sink *sink)
{
    for (struct listener *listener = TAILQ_FIRST(&sink->listeners), *next; listener;
         listener = next) {
        next = TAILQ_NEXT(listener, link);
        if (listener->role == ROLE_LOOPBACK)
            listener_close(listener);
    }
}

void listeners_drain(struct sink *sink)
{
    struct listener *listener;
    TAILQ_FOREACH(listener, &sink->listeners, link)
        on_readable(listener->fd, EV_READ, listener);
}

bool listeners_busy(const struct sink *sink)
{
    const struct listener *listener;
    TAILQ_FOREACH(listener, &sink->listeners, link)
        if (listener->event && sink_readable(listener->fd))
            return true;
    return false;
}

void listeners_free(struct sink *sink)
{
    while (!TAILQ_EMPTY(&sink->listeners))
        listener_free(TAILQ_FIRST(&sink->listeners));
}
