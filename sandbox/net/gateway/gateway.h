/* The only way out: a process that stays in the host's network namespace and re-issues requests
 * through libcurl. It checks each one itself, so it holds even if the sink is fooled. */
#pragma once

#include "proto/job.h"

struct gateway;

/* Forks, so call it before leaving the host's namespaces and after giving up the host's uid. The
 * child drops every capability and other descriptor, and ends when the caller does. */
int gateway_start(const struct job_upstream *upstream, const struct job_install *install,
                  struct gateway **ret, struct error *err);

/* The same for --network live: it alone reads the job's `live` file, which has the real secrets. */
int gateway_start_live(const struct job *job, struct gateway **ret, struct error *err);

/* Takes NULL. */
void gateway_free(struct gateway *gateway);
