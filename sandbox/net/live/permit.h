/* What may leave under --network live, and which headers carry credentials. No I/O. */
#pragma once

#include "sandbox/net/gateway/registry.h"

enum permit {
    PERMIT_NONE,
    PERMIT_PUBLIC, /* a subdomain of a named host: only at a public address */
    PERMIT_ANY,    /* the user named this very host */
};

/* Hosts are names in lower case, or addresses with or without brackets. */
enum permit permit_for(const struct job *job, const char *host);
bool permit_same_host(const char *a, const char *b);
bool permit_reaches(enum permit permit, enum reach reach);

/* Where an issued token may go: to its issuer, and to the hosts that share a --secret with that, as
 * a service's login and its API do. */
void permit_token_hosts(const struct job *job, const char *issuer, struct strlist *hosts);

/* Whether a header is well formed and meant for the other end, not for the next hop. */
bool permit_header(const char *name, const char *value);
bool permit_is_authentication(const char *name);
