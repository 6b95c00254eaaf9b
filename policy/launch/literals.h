/* The secrets that are written out in a launch command or a setting. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/evidence.h"

/* Maps each secret to where it is written, as in "the option --api-key". Free it with
 * strmap_free_values(found, free). */
void literals_find(const struct evidence *evidence, struct strmap *found);

/* The same for one variable or option, and for one command. */
void literals_in_named(struct strmap *found, const char *name, const char *value);
void literals_in_command(struct strmap *found, const cJSON *argv);

bool literals_name_is_secret(const char *name);

/* A reference to a secret, a blank to fill in, a plain setting or a well-known default. */
bool literals_is_placeholder(struct slice value);
