/* Opening a session over HTTP: finding a launched server's endpoint, then its transport and era. */
#pragma once

#include "probes/client/client.h"

bool opening_is_over_http(const struct client *client);

/* Records the `session`. */
int opening_run(struct client *client, struct error *err);
