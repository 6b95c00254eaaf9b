/* Adds up the signals and mentions of a reading. */
#pragma once

#include "policy/language/reading.h"

/* Keeps the present sentence's mentions, if they are the heaviest so far. */
void weigh_mentions(struct reading *reading, const struct sentence *sentence);

void weigh_orders(const struct reading *reading, struct order ret[ORDER_KIND_COUNT]);

/* What counts: the mentions of the present sentence, and the signals of all that was read. */
struct signal_set weighed_mentions(const struct reading *reading);
struct signal_set weighed_signals(const struct reading *reading);
