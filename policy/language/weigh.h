/* Adds up the signals and mentions of a reading. */
#pragma once

#include "policy/language/reading.h"

/* Keeps the present sentence's mentions, if they are the heaviest so far. */
void weigh_mentions(struct reading *reading);

void weigh_orders(const struct reading *reading, struct order ret[ORDER_KIND_COUNT]);
