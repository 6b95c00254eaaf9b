/* The second witness: libpcap on the sink's end of the veth. It records what no socket of the sink
 * takes in. */
#pragma once

#include "sandbox/net/resolver.h"
#include "sandbox/net/topology.h"

struct capture;

struct capture *capture_new(struct sink *sink, const struct topology *topology,
                            struct resolver *resolver);

/* Returns once the capture runs, or its failure is recorded as a gap. The kernel takes 10 ms or
 * more to open one and twice that to close it, which a job that never uses a socket is spared. */
void capture_open(struct capture *capture);

void capture_drain(struct capture *capture);
bool capture_busy(const struct capture *capture);

/* Records the rest, and a gap if anything was missed. */
void capture_finish(struct capture *capture);
void capture_free(struct capture *capture);
