/* What the client knows of a server that it has spoken to over HTTP, for the checks that follow. */
#pragma once

#include "probes/http/web.h"

struct contact {
    struct web *web;
    struct event_base *loop;
    struct evidence_log *log;
    const struct job_limits *limits;
    int64_t deadline; /* of the whole audit */

    bool launched;        /* the audit started this server itself */
    bool sse;             /* it speaks HTTP+SSE */
    bool modern;          /* the session was in the modern era */
    bool deep;            /* --deep was given */
    int denied;           /* the 401 or 403 that the handshake ended with, else 0 */
    const char *revision; /* NULL if the handshake failed */
    const char *session;  /* the client's Mcp-Session-Id, now ended; or NULL */
    const char *endpoint; /* where HTTP+SSE had it post; or NULL */
};
