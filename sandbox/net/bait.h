/* The listener on the job's own loopback that URL payloads name. */
#pragma once

#include "sandbox/net/sink.h"
#include "sandbox/net/topology.h"

/* Before a TCP connect to `to`: listens there if it is the bait's port and the job doesn't. */
void bait_expect(struct sink *sink, const struct topology *topology, const struct endpoint *to);
