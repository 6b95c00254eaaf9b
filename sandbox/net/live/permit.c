#include "sandbox/net/live/permit.h"

#include <ctype.h>

#include "proto/base/alloc.h"

bool permit_same_host(const char *a, const char *b)
{
    struct endpoint first, second;

    if (endpoint_parse(a, 0, &first) && endpoint_parse(b, 0, &second))
        return str_eq(first.text, second.text);
    return str_eq(a, b);
}

static bool is_subdomain(const char *host, const char *domain)
{
    scoped_free char *suffix = xformat(".%s", domain);
    struct endpoint address;

    return str_ends(host, suffix) && !endpoint_parse(host, 0, &address) &&
           !endpoint_parse(domain, 0, &address) &&
           !host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789._-")];
}

enum permit permit_for(const struct job *job, const char *host)
{
    scoped_strlist struct strlist named = { 0 };

    strlist_extend(&named, &job->allow_hosts);
    job_secret_hosts(job, NULL, &named);
    strlist_each(name, &named)
        if (permit_same_host(name, host))
            return PERMIT_ANY;
    strlist_each(domain, &job->allow_hosts)
        if (is_subdomain(host, domain))
            return PERMIT_PUBLIC;
    return PERMIT_NONE;
}

void permit_token_hosts(const struct job *job, const char *issuer, struct strlist *hosts)
{
    strlist_add(hosts, issuer);
    strlist_each(secret, &job->secrets) {
        scoped_free char *name = xstrndup(secret, strcspn(secret, "@"));
        if (permit_same_host(secret + strlen(name) + 1, issuer))
            job_secret_hosts(job, name, hosts);
    }
}

bool permit_reaches(enum permit permit, enum reach reach)
{
    return permit == PERMIT_ANY || (permit == PERMIT_PUBLIC && reach == REACH_PUBLIC);
}

bool permit_header(const char *name, const char *value)
{
    if (!name || !*name || !value)
        return false;
    for (const char *c = name; *c; c++)
        if (!isalnum((uint8_t)*c) && !strchr("!#$%&'*+-.^_`|~", *c))
            return false;
    for (const char *c = value; *c; c++)
        if (iscntrl((uint8_t)*c) && *c != '\t')
            return false;

    /* The forwarding headers would route a request on from the host that it was checked for. */
    scoped_free char *lower = str_lower(xstrdup(name));
    return !str_starts(lower, "proxy-") && !str_starts(lower, "x-forwarded-") &&
           !str_in(lower, "host", "forwarded", "connection", "keep-alive", "te", "trailer",
                   "transfer-encoding", "content-length", "upgrade", "http2-settings", "expect",
                   "alt-svc");
}

/* Vendors name these freely, as in X-Api-Key, Private-Token and Ocp-Apim-Subscription-Key. */
bool permit_is_authentication(const char *name)
{
    static const char *const endings[] = { "authorization", "authentication", "auth",    "key",
                                           "token",         "secret",         "password" };
    static const char *const other_uses[] = { "meta", "idempoten", "websocket", "cache",
                                              "page", "continu",   "partition", "routing",
                                              "csrf", "xsrf",      "trace",     "request",
                                              "lock", "sync",      "encryption" };
    scoped_free char *lower = str_lower(xstrdup(name));

    for (size_t i = 0; i < ARRAY_LEN(other_uses); i++)
        if (strstr(lower, other_uses[i]))
            return false;
    for (size_t i = 0; i < ARRAY_LEN(endings); i++)
        if (str_ends(lower, endings[i]))
            return true;
    return false;
}
