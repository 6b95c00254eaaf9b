/* Launching the server and opening a session in whichever era it speaks. */
#pragma once

#include "probes/client/client.h"

/* Finds out the era the first time, which may take a second launch. Records the `session`. */
int handshake_open(struct client *client, struct error *err);
