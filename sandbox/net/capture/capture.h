/* The second witness: libpcap on the sink's end of the veth. It records what no socket of the sink
 * takes in. */
#pragma once

#include "sandbox/net/resolver.h"
#include "sandbox/net/topology.h"

struct capture;

/* Opening takes the kernel 10 ms or more, so a thread does it. */
int capture_start(struct sink *sink, const struct topology *topology, struct resolver *resolver,
                  struct capture **ret, struct error *err);

/* Returns once the capture runs, or its failure is recorded as a gap. */
void capture_await(struct capture *capture);

void capture_drain(struct capture *capture);
bool capture_busy(const struct capture *capture);

/* Records the rest, and a gap if anything was missed. */
void capture_finish(struct capture *capture);
void capture_free(struct capture *capture);
