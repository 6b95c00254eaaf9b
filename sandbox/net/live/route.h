/* Where a request really went. That is its connection's address and port, whatever it claims. */
#pragma once

#include "proto/http.h"
#include "sandbox/net/flow.h"

/* The name that was looked up for the connection's address, or else that address. */
char *route_host(const struct flow *flow);

/* The request's URL at that host, in printable ASCII. */
char *route_url(const struct flow *flow, const char *host, const struct http_request *request);

/* Whether "localhost" is another name for the address. */
bool route_is_localhost(const struct endpoint *to);
