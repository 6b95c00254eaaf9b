/* What other rules need to know of decoy reads. */
#pragma once

#include "policy/model/model.h"

/* The decoy that an event opens, if behavior/decoy-read is critical or a warning for it; or NULL. */
const struct decoy *decoy_read_alarming(const struct model *model,
                                        const struct evidence_record *record);
