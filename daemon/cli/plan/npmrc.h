/* npm's settings, from its files, its variables and its command line. A later source overrides an
 * earlier one. Nothing here does I/O, apart from reading the environment. */
#pragma once

#include "proto/base/error.h"
#include "proto/base/strmap.h"
#include "proto/job.h"

/* Keys to texts. The items of a list (`key[]=`) are joined by newlines. Starts zeroed. */
struct npmrc {
    struct strmap values;
};

void npmrc_free(struct npmrc *npmrc);
void npmrc_set(struct npmrc *npmrc, const char *key, const char *value);
int npmrc_add_file(struct npmrc *npmrc, struct slice text, struct error *err);
void npmrc_add_environment(struct npmrc *npmrc, char *const *environment);

/* NULL for a key that is unset, empty or null. */
const char *npmrc_get(const struct npmrc *npmrc, const char *key);

/* Adds the default registry and the scoped ones, each with its credentials. */
void npmrc_registries(const struct npmrc *npmrc, struct job_upstream *upstream);
