/* What other rules need to know of decoy reads. */
#pragma once

#include "policy/model/model.h"

/* Maps each launch's id to its first event for which behavior/decoy-read is an alarm. */
void decoy_first_thefts(const struct model *model, struct strmap *by_launch);
