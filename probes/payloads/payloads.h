/* The fixed payloads of docs/internals/payloads.md: which tools get them, and in how many calls. */
#pragma once

#include "probes/tour.h"

/* Sends them to the tour's visits, if the plan allows payloads. */
void payloads_send(struct tour *tour);
