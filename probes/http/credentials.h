/* The user's credentials for a server, as secrets to look for. */
#pragma once

#include "proto/evidence.h"

/* The value in "Name: value", without a scheme such as "Bearer". */
const char *credentials_secret_in(const char *header);

/* Writes a real `canary` for each, by which the rules find an echo and the report hides it. `url`
 * may be NULL. */
void credentials_record(struct evidence_log *log, const char *url, const struct strlist *headers);
