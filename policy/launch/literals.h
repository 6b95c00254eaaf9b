/* The secrets that are written out in a launch command or a setting. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

/* Maps each secret to where it is written, as in "the option --api-key". Free it with
 * strmap_free_values(found, free). */
void literals_find(const struct evidence *evidence, struct strmap *found);
