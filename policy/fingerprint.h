/* A finding's fingerprint, which waivers name. It is the same in every run and folder, and changes
 * with the text or the behaviour behind the finding, also beyond what the finding quotes. */
#pragma once

#include "policy/model/model.h"
#include "policy/rules.h"

/* The severity is part of it, so that a waiver lapses when a finding grows worse. */
char *finding_fingerprint(enum severity severity, const char *key);

/* The same, tied to a set of digests as well. */
char *fingerprint_with(enum severity severity, const char *key, const struct strmap *digests);

char *fingerprint_digest(const char *text);
char *fingerprint_digest_definition(const struct model *model, const struct definition *definition);

/* The arguments of a command that the user wrote. The program's path differs between machines. */
char *fingerprint_digest_command(const struct model *model, const cJSON *argv);
