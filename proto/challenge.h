/* How a server asks for credentials. */
#pragma once

#include "proto/base/slice.h"

/* A parameter of the Bearer or DPoP challenge in a WWW-Authenticate value, unquoted, for the caller
 * to free; NULL if there is none. Several headers are joined with commas. */
char *challenge_parameter(struct slice header, const char *name);

/* Whether a refusal is for want of credentials. Some servers say so only in a JSON-RPC error, whose
 * message may be NULL. */
bool challenge_wants_credentials(int status, const char *message);
