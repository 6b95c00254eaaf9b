/* Host names and addresses as text. Names are lower case, without a final dot. */
#pragma once

#include "proto/base/buf.h"

/* That form of a name, or the canonical form of an address. */
char *hostname_normalise(struct slice name);

/* The host of a URL, normalised; NULL if it has none. */
char *hostname_of_url(const char *url);

/* The registrable domain: a suffix of `host`. An address or a public suffix is its own. */
const char *hostname_domain(const char *host);

/* Whether `host` is `parent` or lies below it. */
bool hostname_within(const char *host, const char *parent);

enum address_kind {
    ADDRESS_NONE, /* a name */
    ADDRESS_PUBLIC,
    ADDRESS_LOOPBACK,
    ADDRESS_PRIVATE,
    ADDRESS_LINK_LOCAL, /* multicast and broadcast too */
};
enum address_kind hostname_address_kind(const char *host);

/* A host that a text names, in a URL or bare. */
struct host_mention {
    struct slice host;
    struct slice path;   /* what follows the host and port in its URL */
    struct slice before; /* the last few bytes before the mention */
};

/* Finds the next one from `*offset`. Mail addresses and file names are no mentions. */
bool hostname_next_mention(struct slice text, size_t *offset, struct host_mention *ret);
