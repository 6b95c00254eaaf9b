/* The valid calls: which tools are called, in what order and with what. */
#pragma once

#include "probes/tour.h"
#include "proto/base/strmap.h"

/* Calls those of `tools` that aren't in the set `called`, adds them to it, and remembers the
 * visits. */
void tools_exercise(struct tour *tour, const struct list *tools, struct strmap *called);
