/* What the access checks saw of a server that speaks HTTP. docs/reference/evidence.md defines their
 * events. */
#pragma once

#include "policy/model/conversation.h"
#include "policy/text/hostname.h"
#include "policy/text/web_address.h"

/* An `access` event: one try at greeting the server and listing its tools. */
struct attempt {
    const struct evidence_record *record;
    const char *trial, *way;
    const char *method; /* of its last request */
    int status;         /* of that request; 0 for no answer */
    bool greeted, listed;
    bool refused;   /* for want of credentials */
    bool undecided; /* no answer, or one that says to come back later */
};

struct remote {
    bool is_url;      /* the target is a URL, so nothing was launched */
    bool speaks_http; /* that, or a launched server that listens */
    bool credentials; /* the audit had some */
    bool reachable;
    bool withheld; /* a kept log has lost the attempts, since the server held a real secret */
    const char *transport;                /* "http", "sse" or NULL */
    const struct evidence_record *record; /* the `endpoint` event, else the first */
    const char *shown;      /* the URL as given, without its secrets' values; NULL if unknown */
    struct web_address url; /* zeroed if unknown */

    /* Who can reach it. ADDRESS_NONE if that is unknown. */
    enum address_kind exposure;

    struct attempt *attempts;
    size_t attempt_count;
    struct strmap open_tools; /* the names that were listed without credentials */
};

void remote_load(struct remote *remote, const struct evidence *evidence,
                 const struct conversation *conversation);
void remote_free(struct remote *remote);

/* The next attempt of a trial, from the first if `after` is NULL. */
const struct attempt *remote_next(const struct remote *remote, const struct attempt *after,
                                  const char *trial);
#define attempt_each(name, remote, trial)                                                          \
    for (const struct attempt *(name) = remote_next((remote), NULL, (trial)); (name);              \
         (name) = remote_next((remote), (name), (trial)))

/* The first attempt without credentials that was refused for want of them; or NULL. */
const struct attempt *remote_refusal(const struct remote *remote);

/* The first of those that got a 401; or NULL. */
const struct attempt *remote_challenge(const struct remote *remote);

/* As hostname_address_kind of its host, but `localhost` is loopback. */
enum address_kind remote_host_kind(const struct web_address *url);

/* Whether two URLs have one origin. The names of loopback all stand for one host. */
bool remote_same_origin(const struct web_address *a, const struct web_address *b);
