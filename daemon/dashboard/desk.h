/* Where the dashboard's jobs are: on a daemon, or with workers of its own. Each function answers
 * its request, at once or when an errand ends. */
#pragma once

#include "daemon/dashboard/errand.h"
#include "daemon/dashboard/reply.h"

struct desk {
    struct event_base *base;
    const char *socket; /* the daemon's, or NULL */
    const struct desk_methods *methods;
};

struct desk_methods {
    /* {"daemon", "total", "jobs"}, oldest first */
    void (*list)(const struct desk *desk, struct evhttp_request *request);
    /* {"id"}; `arguments` are those of `audit` */
    void (*start)(const struct desk *desk, struct evhttp_request *request,
                  const struct strlist *arguments);
    void (*cancel)(const struct desk *desk, struct evhttp_request *request, const char *id);
    void (*fetch)(const struct desk *desk, struct evhttp_request *request, const char *id,
                  enum document document);
    /* Once no errand is left; may be NULL. */
    void (*close)(void);
};

extern const struct desk_methods daemon_desk, own_desk;
