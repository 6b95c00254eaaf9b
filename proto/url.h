/* HTTP URLs, read as libcurl will read them. No I/O. */
#pragma once

#include "proto/endpoint.h"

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

/* `no_proxy` lists domains, or "*". */
bool url_bypasses_proxy(const char *no_proxy, const struct url *url);

/* Whether its host is this address, this name or a subdomain of it. */
bool url_is_under(const struct url *url, const char *host);

/* A reference made absolute, in whatever scheme it names; NULL if it is malformed. */
char *url_resolve(const char *base, const char *reference);
char *url_origin(const struct url *url);
