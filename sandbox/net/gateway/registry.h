/* Which URLs belong to the user's registries, and how a request for one may leave. No I/O. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/job.h"
#include "proto/url.h"

/* By its name: an archive, or a wheel's metadata. */
bool url_is_package_file(const struct url *url);

struct registry {
    struct url url;
    char *authorization;
};

struct registries {
    struct registry *items;
    size_t count;
    bool link_to_files;  /* they are Python indexes, whose files may lie on other hosts */
    struct strmap links; /* such a file's URL to its registry_link */
};

struct registry_link {
    const struct registry *registry; /* whose page linked to it */
    enum reach reach;                /* how near that registry is */
};

int registries_load(const struct job_upstream *upstream, struct registries *ret, struct error *err);
void registries_free(struct registries *registries);

/* Allows a file on another host that a registry's own page links to. False if it doesn't. */
bool registries_add_link(struct registries *registries, const struct url *page, enum reach reach,
                         const struct url *file);
const struct registry_link *registries_link(const struct registries *registries,
                                            const struct url *url);

/* For the sink, which doesn't read the pages: whether to let the gateway decide. */
bool registries_may_link(const struct registries *registries, const char *method,
                         const struct url *url);

/* Whether the method and the origin, or the linked file, are ones that may leave. */
bool registries_allow(const struct registries *registries, const char *method,
                      const struct url *url);

/* The credential of the innermost registry that the URL lies under and that has one, or NULL. */
const char *registries_authorization(const struct registries *registries, const struct url *url);

/* Whether a request's header may leave, and whether a response's is passed back. */
bool registry_header_may_leave(const char *name, const char *value);
extern const char *const registry_response_headers[];
