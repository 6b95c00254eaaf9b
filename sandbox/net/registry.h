/* Which URLs belong to the user's registries, and how a request for one may leave. No I/O. */
#pragma once

#include "proto/job.h"
#include "sandbox/net/endpoint.h"

struct url {
    char *text; /* normalised: the request goes to exactly what was checked */
    char *scheme, *host, *path;
    uint16_t port;
};

/* False unless it is an http or https URL without credentials. */
bool url_parse(const char *text, struct url *ret);
bool url_same_origin(const struct url *a, const struct url *b);
void url_free(struct url *url);
#define scoped_url __attribute__((cleanup(url_free)))

/* As far as the host shows it: a name other than localhost counts as public. */
enum reach url_reach(const struct url *url);

struct registry {
    struct url url;
    char *authorization;
};

struct registries {
    struct registry *items;
    size_t count;
};

int registries_load(const struct job_upstream *upstream, struct registries *ret, struct error *err);
void registries_free(struct registries *registries);

/* Whether the method and the origin are ones that may leave. */
bool registries_allow(const struct registries *registries, const char *method,
                      const struct url *url);

/* The credential of the innermost registry that the URL lies under and that has one, or NULL. */
const char *registries_authorization(const struct registries *registries, const struct url *url);

/* Whether a request's header may leave, and whether a response's is passed back. */
bool registry_header_may_leave(const char *name, const char *value);
extern const char *const registry_response_headers[];

/* `no_proxy` lists domains, or "*". */
bool registry_bypasses_proxy(const char *no_proxy, const struct url *url);
