/* The client's tie to a server over HTTP. It outlasts connections, and remembers how to make one.
 */
#pragma once

#include "probes/http/web.h"
#include "probes/probe.h"

struct link {
    struct web *web;
    struct event_base *loop;
    char *path; /* where a launched server was found */
    bool sse;   /* it speaks HTTP+SSE */
    bool launched, deep, inspected;

    char *session, *endpoint; /* of the latest connection */
    bool reached;             /* something has answered in HTTP */
    int denied;               /* the 401 or 403 of the latest handshake */
};

/* Aims the link at the job's URL, or at one that a launched server may serve. */
int link_aim(struct link *link, const struct probe_host *host, const char *url, struct error *err);

/* The checks of the endpoint itself, once in an audit. `revision` is NULL without a session. */
void link_inspect(struct link *link, const struct probe_plan *plan, struct evidence_log *log,
                  const char *revision);

void link_free(struct link *link);
