/* --repeat: several audits of one server become one result. */
#pragma once

#include "proto/json.h"

/* Each run has `report` and, if it was complete, `definitions`. The result has the same members,
 * with every run's findings and gaps, and `repeat` if there was more than one. */
cJSON *repeat_fold(cJSON *const *runs, size_t count);
