/* The proxy and certificates of downloads, as every package manager reads them. */
#pragma once

#include "proto/job.h"

/* The first of these variables that is set and not empty, or NULL. */
#define first_variable(...) first_variable_of((const char *const[]){ __VA_ARGS__, NULL })
const char *first_variable_of(const char *const *names);

/* `proxy` and `exceptions` are the manager's own settings, or NULL to use the usual variables. */
void route_set_proxy(struct job_upstream *upstream, const char *registry, const char *proxy,
                     const char *exceptions);

/* Adds a file of certificates to those that are trusted in place of the system's. */
int route_trust(struct job_upstream *upstream, const char *path, struct error *err);
