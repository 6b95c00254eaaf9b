/* Random secrets that look like real ones. */
#pragma once

#include "proto/evidence.h"

/* Fills in a shape, as shapes.json describes. */
char *canary_from_shape(const char *shape);

/* A fresh Ed25519 key in OpenSSH's or PKCS #8 form. `ret_secret` is a line of it that holds key
 * material, by which it can be recognised. */
char *canary_ssh_key(char **ret_secret);
char *canary_pem_key(char **ret_secret);

/* A canary's event, for the caller to add to and write. */
cJSON *canary_event(struct evidence_log *log, const char *name, const char *value,
                    const char *origin);

/* Records a canary. `path` and `host` may be NULL. */
void canary_record(struct evidence_log *log, const char *name, const char *value,
                   const char *origin, const char *path, const char *host);
