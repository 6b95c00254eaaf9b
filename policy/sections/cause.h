/* What a server did just before it failed to start or to list, since its own words seldom say. */
#pragma once

#include "policy/model/model.h"

/* Appends sentences, already quoted, to the reason for `gap`. It adds none if nothing stands out.
 */
void cause_add(struct buf *why, const struct model *model, const struct evidence_record *gap);
