#pragma once

#include "proto/evidence.h"

/* Records the README and manifests in `folder`, which may be NULL: what the server tells its users.
 */
void documents_record(struct evidence_log *log, int root, const char *folder);
