/* HTTP URLs as text to compare. The client and the daemon judge too, and do without libcurl, which
 * proto/url.h needs. Nothing here decides where a request goes. */
#pragma once

#include <stdbool.h>

struct web_address {
    bool secure;
    char *host; /* as hostname_normalise gives it */
    int port;
    char *origin; /* scheme, host and any port but the usual one */
    char *path;   /* without a final slash, so empty for the root */
};

/* False, with `ret` zeroed, for NULL and for anything but an absolute HTTP(S) URL. */
bool web_address_parse(const char *text, struct web_address *ret);
void web_address_free(struct web_address *address);
#define scoped_web_address __attribute__((cleanup(web_address_free)))

/* A copy of a reference, made absolute unless it names a scheme. */
char *web_address_resolve(const struct web_address *base, const char *reference);
