/* Waivers across the servers of a batch. */
#pragma once

#include "proto/json.h"

/* Gives a batch the waivers that none of its servers used, and takes the servers' lists away. */
void batch_gather_unused_waivers(cJSON *batch);
