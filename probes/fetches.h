/* Gets a server's prompts and reads its resources. */
#pragma once

#include "probes/tour.h"

void fetches_make(struct tour *tour, const struct listing *listing);
