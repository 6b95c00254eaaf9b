/* The job's certificate authority. Its key never leaves this process. */
#pragma once

#include <openssl/x509.h>

#include "sandbox/net/endpoint.h"

struct authority;

/* The host's OpenSSL settings are for its own connections, and could rule these keys out. This must
 * come before any other use of the library. */
void authority_ignore_host_settings(void);

int authority_create(struct authority **ret, struct error *err);
const char *authority_pem(const struct authority *authority);
void authority_free(struct authority *authority);

/* A server certificate for an address and, unless NULL, a name. The caller frees it. NULL on
 * failure. Every one is for the same key, which stays the authority's. */
X509 *authority_issue(struct authority *authority, const char *name,
                      const struct endpoint *address);
EVP_PKEY *authority_server_key(struct authority *authority);
