/* The sink's sockets. */
#pragma once

#include "proto/endpoint.h"

/* A bound, non-blocking socket that also takes traffic for addresses that aren't its own, or a
 * negative errno. */
int endpoint_bind(const struct endpoint *endpoint, int type);
