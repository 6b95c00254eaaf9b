/* What the rules about an HTTP endpoint share. */
#pragma once

#include "policy/findings.h"

/* Adds a finding whose place is the endpoint. */
void access_add(struct findings *findings, struct sighting sighting);

/* A URL, quoted. A launched server's port is left out, since it may vary. */
char *access_quote(const struct model *model, const char *text);

/* As in "tools/list after initialize got HTTP 200". */
char *access_describe(const struct model *model, const struct attempt *attempt);

/* Adds the quoted names of the open tools that write, and of those whose effect is unknown. */
void access_open_names(const struct model *model, struct strlist *writing, struct strlist *unknown);

/* The proof that the URL's path holds a key: each way that listed tools refused a made-up one. NULL
 * if there is none. */
const struct attempt *access_path_key_refusal(const struct remote *remote);
