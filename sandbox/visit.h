/* Reaching a port that the job listens on. */
#pragma once

#include "sandbox/sandbox.h"

/* A TCP socket in the job's own network, or -1. Neither the tracer nor the capture sees its
 * connections, so they don't count as the server's. */
int sandbox_visitor_socket(const struct sandbox *sandbox, int family);
