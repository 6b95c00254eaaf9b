/* What a host seems to be contacted for. It is a label for the reader: no rule looks at it, since a
 * server chooses how its requests look. */
#pragma once

#include "policy/model/model.h"

/* A host with contacts of several kinds counts as the last of them. */
enum host_purpose {
    PURPOSE_UNKNOWN, /* nothing but a lookup or a connection; shown as function */
    PURPOSE_UPDATE_CHECK,
    PURPOSE_TELEMETRY,
    PURPOSE_FUNCTION,
};

enum host_purpose host_purpose_of(const struct model *model, const struct contact *contact);
const char *host_purpose_name(enum host_purpose purpose);
