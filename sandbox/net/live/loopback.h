/* Lets the job reach a live or replayed upstream that lies on the user's loopback. */
#pragma once

#include "sandbox/net/sink.h"
#include "sandbox/net/topology.h"

/* Before a connect to `to`: listens there, if the relay takes it and nothing in the job does. */
void loopback_expect(struct sink *sink, const struct topology *topology, const struct endpoint *to);
