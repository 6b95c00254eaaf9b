/* A client of a few requests, whose headers the checks choose. It records nothing, answers no
 * request of the server's, and can't call a tool. */
#pragma once

#include "probes/http/contact.h"
#include "proto/sse.h"

enum way {
    WAY_LEGACY,
    WAY_MODERN,
    WAY_BARE, /* the legacy era, with no handshake */
    WAY_SSE,
    WAY_COUNT,
};

/* How the latest request ended. */
struct answer {
    const char *method;
    int status;
    char *problem;   /* NULL unless the answer is missing or cut */
    bool elsewhere;  /* the problem is a redirect that may not be followed */
    char *challenge; /* every WWW-Authenticate, joined; or NULL */
    cJSON *message;  /* the JSON-RPC response, or NULL */
};

/* Starts zeroed, apart from the first four. */
struct caller {
    const struct contact *contact;
    enum way way;
    bool credentials;
    struct strlist headers; /* added to each request */

    char *url; /* where messages go; NULL for the target */
    char *session, *revision;
    int64_t last_id;
    struct web_call *stream;
    struct sse_reader events;
    struct answer answer;
};

/* For one request from now. */
int64_t caller_deadline(const struct contact *contact);

/* Opens an HTTP+SSE stream, and learns from it where messages go. */
bool caller_open_stream(struct caller *caller);

/* These give whether a result came. */
bool caller_greet(struct caller *caller);
bool caller_list(struct caller *caller, const char *cursor);

/* Ends a legacy handshake. */
void caller_confirm(struct caller *caller);

/* Ends the session, so that the server keeps nothing. */
void caller_close(struct caller *caller);
#define scoped_caller __attribute__((cleanup(caller_close)))
