/* All that arrives from the server: sorted, recorded within bounds, and answered. */
#pragma once

#include "probes/client/client.h"

struct transport_listener inbox_listener(struct client *client);

/* Ends the request in flight, if there is one, and records the exchange. */
void inbox_end_request(struct client *client, enum outcome outcome);
