/* HTTP requests to one audit's target and to the URLs that it names. The restraint of
 * docs/reference/remote.md is enforced here, so no caller can forget it. */
#pragma once

#include <event2/event.h>

#include "proto/evidence.h"
#include "proto/job.h"
#include "proto/url.h"

struct web;
struct web_call;

/* All that it points to must outlive the web. */
struct web_setup {
    struct event_base *loop;
    const char *url;                     /* the target, as the user gave it */
    const struct strlist *headers;       /* the user's credentials, "Name: value"; may be NULL */
    const struct strlist *reachable;     /* unless NULL or empty, the only hosts */
    const struct job_upstream *upstream; /* may be NULL */
    int64_t budget;                      /* of requests, redirects and retries included */

    /* For a server that the audit launched: makes a TCP socket in its network, or gives -1. Only
     * the target's own port can then be reached. */
    int (*open_socket)(void *context, int family);
    void *context;
};

int web_open(const struct web_setup *setup, struct web **ret, struct error *err);

/* Every call must have been ended. */
void web_close(struct web *web);

/* The target without its secrets. */
const struct url *web_target(const struct web *web);

/* How near the target is: by the address that answered, or before that by its name. */
enum reach web_reach(const struct web *web);

/* Whether the user gave any, in headers or in the URL. */
bool web_has_credentials(const struct web *web);

/* Whether a text, which may be NULL, holds one of them. */
bool web_holds_credentials(const struct web *web, const char *text);
/* A copy of a server's text without them, and without what may be a key in the target's path. */
char *web_redact(const struct web *web, const char *text);
/* The target with this text in place of such a key; NULL if its path has none. */
char *web_target_with_path_key(const struct web *web, const char *key);

struct web_request {
    const char *method;         /* NULL for GET */
    const char *url;            /* NULL for the target; a relative one is read against it */
    const char *const *headers; /* "Name: value", then NULL; may be NULL */
    struct slice body;
    int64_t deadline;  /* on clock_ms(), for the whole response */
    size_t most_bytes; /* of body held at once; 0 for 1 MiB */

    /* Adds the user's credentials, and keeps the request on the target's origin. Only a GET without
     * them may go elsewhere, at first or by a redirect. */
    bool credentials;

    /* Uses a new connection, since libcurl repeats a request when an old one breaks under it. */
    bool at_most_once;

    /* For web_fetch, optional: ends the response early, as for a stream that stays open. */
    bool (*enough)(void *context, struct slice body);
    void *context;
};

enum web_fault {
    WEB_FINE,
    WEB_FORBIDDEN, /* by our own rules on where a request may go */
    WEB_SPENT,     /* the budget has run out, or the server asks for too long a pause */
    WEB_UNREACHED, /* no connection, or no trusted one */
    WEB_BROKEN,    /* the response was cut or malformed, or redirects never ended */
    WEB_TIMEOUT,
    WEB_OVERSIZED,
};

/* All of it is hostile, and may echo a credential, but for `problem`. */
struct web_response {
    int status;             /* 0 until the last hop's headers have all come */
    struct strlist headers; /* "name: value", the name in lower case */
    struct buf body;
    char *url; /* of the last hop; NULL if none was begun */
    bool sent; /* a server may have got the request */
    bool done;
    enum web_fault fault;
    char *problem; /* with a fault: its cause, in words that are the same on every run */
};

/* The first value of a header, given in lower case; or NULL. */
const char *web_header(const struct web_response *response, const char *name);
bool web_has_type(const struct web_response *response, const char *media_type);

void web_response_free(struct web_response *response);
#define scoped_web_response __attribute__((cleanup(web_response_free)))

/* Runs the loop until the response is done. False with a fault, though a status and some of the
 * body may have come. `ret` is zeroed or holds an earlier response. */
bool web_fetch(struct web *web, const struct web_request *request, struct web_response *ret);

/* Copies the request. `on_progress` is called from the loop once there is a status, as the body
 * grows, and when it is done. It may empty the body, and start or end calls. */
struct web_call *web_start(struct web *web, const struct web_request *request,
                           void (*on_progress)(void *context), void *context);
struct web_response *web_response_of(struct web_call *call);

/* Hangs up if need be, and frees the call, which may be NULL. */
void web_end(struct web_call *call);
