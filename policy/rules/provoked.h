/* What the other rules must not hold against a server, because a payload brought it about. */
#pragma once

#include "policy/findings.h"

bool provoked_by_payload(const struct model *model, const struct sighting *sighting);
