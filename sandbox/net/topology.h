/* Two network namespaces and the veth between them. Whatever the job sends is local to the sink. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/base/error.h"

#define SINK_LINK "sink0"
#define SINK_IPV4 "10.213.87.1"
#define SINK_IPV6 "fd5c:91e3:47b2::1"
#define JOB_IPV4 "10.213.87.2"
#define JOB_IPV6 "fd5c:91e3:47b2::2"
#define LINK_MTU 1500

struct side {
    int namespace;
    struct nl_sock *netlink;
};

struct topology {
    struct side job, sink;
    bool ipv6; /* false where the kernel has it turned off */
};

/* Leaves the calling thread in the sink's namespace. Call topology_free even after a failure. */
int topology_create(struct topology *topology, struct error *err);
void topology_free(struct topology *topology);

/* Moves the calling thread into the job's namespace, so that a socket can be made there; and back.
 */
bool topology_visit_job(const struct topology *topology);
void topology_return(const struct topology *topology);

/* Has the sink's end, like the job's, send no packet over the MTU. This slows large answers. */
void topology_split_answers(const struct topology *topology);

/* How many packets the job has sent, or -1. */
int64_t topology_packets_sent(const struct topology *topology);
