/* The access checks: whom else an HTTP server would serve. They never go past a tool list.
 * docs/reference/remote.md has the requests. */
#pragma once

#include "probes/http/contact.h"

/* Runs once the audit's own session has ended, since some servers have room for only one. */
void remote_check(const struct contact *contact);
