#include "sandbox/net/bait.h"

#include "proto/bait.h"
#include "proto/base/alloc.h"
#include "sandbox/net/listeners.h"

void bait_expect(struct sink *sink, const struct topology *topology, const struct endpoint *to)
{
    if (to->port != BAIT_PORT || !str_in(to->text, "127.0.0.1", "::1"))
        return;
    if (!topology_visit_job(topology)) {
        sink_gap(sink, "cannot listen on the job's loopback: %m");
        return;
    }
    (void)listeners_open_loopback(sink, to);
    topology_return(topology);
}
