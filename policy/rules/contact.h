/* A contact in the words of a proof. */
#pragma once

#include "policy/model/model.h"

/* As in "request to api.example:443: GET /search?q=…". `host` is the contact's, already quoted. */
char *contact_describe(const struct model *model, const struct contact *contact, const char *host);
