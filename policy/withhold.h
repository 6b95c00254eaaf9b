/* Evidence that may be kept on disk although the server held a real secret. */
#pragma once

#include "policy/model/model.h"

bool withhold_is_needed(const struct model *model);

/* Writes the log without anything that the server sent, wrote or printed, since it could have
 * hidden the secret there in ways that no search finds. The result says so with a gap. */
void withhold_payloads(const struct model *model, struct buf *out);
