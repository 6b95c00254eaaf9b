/* What this client says it can do, and its harmless answers when a server takes it up on that. */
#pragma once

#include "proto/json.h"

/* Everything is declared, because a server asks only for what is. */
cJSON *answers_capabilities(bool modern);

/* The result for a server's request; NULL if it is refused or unknown. */
cJSON *answers_result(const char *method);

/* The whole response to the request with this source text. */
cJSON *answers_response(const char *method, struct slice request);
