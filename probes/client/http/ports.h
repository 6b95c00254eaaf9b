/* Finding the endpoint of a launched server among the ports that it opens. */
#pragma once

#include "probes/client/http/dial.h"

/* 1 with a session, 0 without one, or an error if the server could not be started. */
int ports_launch_and_search(struct dial *dial, enum era era, struct error *err);
