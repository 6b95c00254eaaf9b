#include "sandbox/net/live/loopback.h"

#include "proto/base/fd.h"
#include "sandbox/net/listeners.h"
#include "sandbox/net/live/relay.h"
#include "sandbox/net/live/route.h"

#define MOST_PORTS 256

static bool is_served(const struct endpoint *at)
{
    scoped_fd int fd = endpoint_bind(at, SOCK_STREAM);
    return fd == -EADDRINUSE;
}

/* A client of "localhost" tries both families, and must still find a server that has only one. */
static void stand_in(struct sink *sink, const struct endpoint *to)
{
    struct endpoint twin;
    bool has_twin = route_is_localhost(to) &&
                    endpoint_parse(to->family == AF_INET ? "::1" : "127.0.0.1", to->port, &twin);

    if (is_served(to) || (has_twin && is_served(&twin)))
        return;
    (void)listeners_open_loopback(sink, to);
    if (has_twin && relay_takes_loopback(sink->relay, &twin))
        (void)listeners_open_loopback(sink, &twin);
}

void loopback_expect(struct sink *sink, const struct topology *topology, const struct endpoint *to)
{
    if (to->port == 0 || endpoint_reach(to) != REACH_LOOPBACK ||
        !relay_takes_loopback(sink->relay, to))
        return;

    /* Only the sink's other ports close by themselves, so a scan must not pile these up. */
    if (sink->listener_count >= MOST_PORTS)
        listeners_close_loopback(sink);
    if (!topology_visit_job(topology)) {
        sink_gap(sink, "cannot listen on the job's loopback: %m");
        return;
    }
    stand_in(sink, to);
    topology_return(topology);
}
