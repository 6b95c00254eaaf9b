#include "policy/text/hostname.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <libpsl.h>

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/str.h"

#define PATH_LOOKED_AT 200
#define CONTEXT_LOOKED_AT 200

/* IPv4 comes out IPv4-mapped. */
static bool parse_address(const char *text, struct in6_addr *ret)
{
    *ret = (struct in6_addr){ .s6_addr = { [10] = 0xFF, [11] = 0xFF } };
    return inet_pton(AF_INET, text, &ret->s6_addr[12]) == 1 || inet_pton(AF_INET6, text, ret) == 1;
}

char *hostname_normalise(struct slice name)
{
    struct in6_addr address;
    char canonical[INET6_ADDRSTRLEN];

    if (name.len > 2 && name.at[0] == '[' && name.at[name.len - 1] == ']')
        name = slice_of(name.at + 1, name.len - 2);
    while (name.len > 1 && name.at[name.len - 1] == '.')
        name.len--;
    scoped_free char *host = str_lower(xstrndup((const char *)name.at, name.len));
    if (!parse_address(host, &address))
        return ptr_move(host);
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return xstrdup(inet_ntop(AF_INET, &address.s6_addr[12], canonical, sizeof canonical));
    return xstrdup(inet_ntop(AF_INET6, &address, canonical, sizeof canonical));
}

char *hostname_of_url(const char *url)
{
    size_t offset = 0;
    struct host_mention mention;

    if (!hostname_next_mention(slice_str(url), &offset, &mention))
        return NULL;
    return hostname_normalise(mention.host);
}

const char *hostname_domain(const char *host)
{
    if (hostname_address_kind(host) != ADDRESS_NONE)
        return host;
    /* The list built into the library: a verdict must not depend on a file. */
    const char *domain = psl_registrable_domain(psl_builtin(), host);
    return domain ? domain : host;
}

bool hostname_within(const char *host, const char *parent)
{
    if (!str_ends(host, parent))
        return false;
    size_t extra = strlen(host) - strlen(parent);
    return extra == 0 || (host[extra - 1] == '.' && hostname_address_kind(host) == ADDRESS_NONE);
}

static const struct range {
    const char *start;
    unsigned bits;
    enum address_kind kind;
} ranges[] = {
    { "0.0.0.0", 8, ADDRESS_LOOPBACK },        { "127.0.0.0", 8, ADDRESS_LOOPBACK },
    { "10.0.0.0", 8, ADDRESS_PRIVATE },        { "100.64.0.0", 10, ADDRESS_PRIVATE },
    { "172.16.0.0", 12, ADDRESS_PRIVATE },     { "192.168.0.0", 16, ADDRESS_PRIVATE },
    { "169.254.0.0", 16, ADDRESS_LINK_LOCAL }, { "224.0.0.0", 3, ADDRESS_LINK_LOCAL },
    { "::", 127, ADDRESS_LOOPBACK },           { "fc00::", 7, ADDRESS_PRIVATE },
    { "fec0::", 10, ADDRESS_PRIVATE },         { "fe80::", 10, ADDRESS_LINK_LOCAL },
    { "ff00::", 8, ADDRESS_LINK_LOCAL },
};

static bool in_range(const struct in6_addr *address, const struct range *range)
{
    struct in6_addr start;

    (void)parse_address(range->start, &start);
    unsigned bits = range->bits + (IN6_IS_ADDR_V4MAPPED(&start) ? 96 : 0), whole = bits / 8;
    return memcmp(address, &start, whole) == 0 &&
           (address->s6_addr[whole] ^ start.s6_addr[whole]) >> (8 - bits % 8) == 0;
}

enum address_kind hostname_address_kind(const char *host)
{
    struct in6_addr address;

    if (!parse_address(host, &address))
        return ADDRESS_NONE;
    for (size_t i = 0; i < ARRAY_LEN(ranges); i++)
        if (in_range(&address, &ranges[i]))
            return ranges[i].kind;
    return ADDRESS_PUBLIC;
}

/* Some top-level domains are also the endings of file names. */
static bool is_file_name(struct slice word)
{
    static struct pattern file = { .source =
                                       "(?i)^[^.]+\\.(?:md|py|sh|rs|pl|pm|so|ps|cc|tf|ml|zip|mov|"
                                       "java|js|ts|json|txt|toml|ya?ml|env)$" };
    return pattern_matches(&file, word);
}

static bool is_in_label(uint8_t c)
{
    return isalnum(c) || c == '_' || c == '-';
}

/* Every mention starts at "://" or at a label with a dot and another after it, and looking for
 * those is much quicker than trying the pattern at every byte. */
static bool skip_to_candidate(struct slice text, size_t *offset)
{
    for (size_t at = *offset; at + 1 < text.len; at++) {
        bool is_dot = text.at[at] == '.' && is_in_label(text.at[at + 1]);
        if (!is_dot && !(text.at[at] == ':' && text.at[at + 1] == '/'))
            continue;
        while (is_dot && at > *offset && is_in_label(text.at[at - 1]))
            at--;
        *offset = at;
        return true;
    }
    return false;
}

bool hostname_next_mention(struct slice text, size_t *offset, struct host_mention *ret)
{
    /* Every repeat is bounded and possessive, so the time is linear. */
    static struct pattern mention = {
        .source =
            "(?|://(?:[^\\s/@]{1,200}+@)?(?:\\*\\.|[<{$][^\\s./]{1,60}+\\.)?"
            "(\\[[0-9A-Fa-f:.]{2,45}+\\]|[\\w-][\\w.-]{0,252}+)"
            "|(?:(?<![\\w.@/\\\\-])|(?<=[*>}]\\.))([\\w-]{1,63}+(?:\\.[\\w-]{1,63}+){1,20}+)(?!@))"
            "(?::\\d{1,5}+)?"
    };
    struct slice host;

    while (skip_to_candidate(text, offset) && pattern_next(&mention, text, offset, &host)) {
        struct slice before = slice_head(text, (size_t)(host.at - text.at));
        struct slice path = slice_of(text.at + *offset, 0);
        bool in_url = before.len > 0 && (host.at[-1] == '/' || host.at[-1] == '@');

        if (!in_url && is_file_name(host))
            continue;
        while (*offset + path.len < text.len && path.len < PATH_LOOKED_AT &&
               !strchr(" \t\r\n\"'`<>()[],;|", path.at[path.len]))
            path.len++;
        if (!slice_starts(path, "/"))
            path.len = 0;
        *offset += path.len;
        *ret = (struct host_mention){ host, path, slice_tail(before, CONTEXT_LOOKED_AT) };
        return true;
    }
    return false;
}
