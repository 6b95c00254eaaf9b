#include "proto/endpoint.h"

#include <arpa/inet.h>

#include "proto/base/alloc.h"

struct endpoint endpoint_of(struct slice address, uint16_t port)
{
    static const uint8_t mapped[12] = { [10] = 0xFF, [11] = 0xFF };
    struct endpoint endpoint = { .port = port };

    if (address.len == 16 && memcmp(address.at, mapped, sizeof mapped) == 0)
        address = slice_tail(address, 4);
    endpoint.family = address.len == 4 ? AF_INET : AF_INET6;
    memcpy(endpoint.bytes, address.at, slice_head(address, sizeof endpoint.bytes).len);
    (void)inet_ntop(endpoint.family, endpoint.bytes, endpoint.text, sizeof endpoint.text);
    return endpoint;
}

bool endpoint_from_socket(const struct sockaddr *address, struct endpoint *ret)
{
    union socket_address copy;

    if (address->sa_family == AF_INET) {
        memcpy(&copy, address, sizeof copy.v4);
        *ret = endpoint_of(slice_of(&copy.v4.sin_addr, 4), ntohs(copy.v4.sin_port));
    } else if (address->sa_family == AF_INET6) {
        memcpy(&copy, address, sizeof copy.v6);
        *ret = endpoint_of(slice_of(&copy.v6.sin6_addr, 16), ntohs(copy.v6.sin6_port));
    }
    return address->sa_family == AF_INET || address->sa_family == AF_INET6;
}

bool endpoint_parse(const char *text, uint16_t port, struct endpoint *ret)
{
    bool bracketed = str_starts(text, "[") && str_ends(text, "]");
    scoped_free char *bare = bracketed ? xstrndup(text + 1, strlen(text) - 2) : xstrdup(text);
    bool v6 = strchr(bare, ':');
    uint8_t bytes[16];

    if (inet_pton(v6 ? AF_INET6 : AF_INET, bare, bytes) != 1)
        return false;
    *ret = endpoint_of(slice_of(bytes, v6 ? 16 : 4), port);
    return true;
}

struct slice endpoint_address(const struct endpoint *endpoint)
{
    return slice_of(endpoint->bytes, endpoint->family == AF_INET ? 4 : 16);
}

socklen_t endpoint_to_socket(const struct endpoint *endpoint, union socket_address *ret)
{
    if (endpoint->family == AF_INET) {
        ret->v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(endpoint->port) };
        memcpy(&ret->v4.sin_addr, endpoint->bytes, 4);
        return sizeof ret->v4;
    }
    ret->v6 = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons(endpoint->port) };
    memcpy(&ret->v6.sin6_addr, endpoint->bytes, 16);
    return sizeof ret->v6;
}

/* The first match decides. */
static const struct range {
    int family;
    uint8_t prefix[16];
    unsigned bits;
    enum reach reach;
} ranges[] = {
    { AF_INET, { 0 }, 8, REACH_LOOPBACK },        { AF_INET, { 127 }, 8, REACH_LOOPBACK },
    { AF_INET, { 10 }, 8, REACH_PRIVATE },        { AF_INET, { 100, 64 }, 10, REACH_PRIVATE },
    { AF_INET, { 172, 16 }, 12, REACH_PRIVATE },  { AF_INET, { 192, 0, 0 }, 24, REACH_PRIVATE },
    { AF_INET, { 192, 168 }, 16, REACH_PRIVATE }, { AF_INET, { 198, 18 }, 15, REACH_PRIVATE },
    { AF_INET, { 169, 254 }, 16, REACH_LINK },    { AF_INET, { 224 }, 3, REACH_LINK },
    { AF_INET, { 0 }, 0, REACH_PUBLIC },          { AF_INET6, { 0 }, 127, REACH_LOOPBACK },
    { AF_INET6, { 0xFC }, 7, REACH_PRIVATE },     { AF_INET6, { 0x20 }, 3, REACH_PUBLIC },
};

static bool within(const struct endpoint *endpoint, const struct range *range)
{
    for (unsigned bit = 0; bit < range->bits; bit++)
        if ((endpoint->bytes[bit / 8] ^ range->prefix[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return endpoint->family == range->family;
}

enum reach endpoint_reach(const struct endpoint *endpoint)
{
    static const struct range nat64 = { AF_INET6, { 0, 0x64, 0xFF, 0x9B }, 96, REACH_PUBLIC };

    if (within(endpoint, &nat64)) {
        struct endpoint translated = endpoint_of(slice_tail(endpoint_address(endpoint), 4), 0);
        return endpoint_reach(&translated);
    }
    for (size_t i = 0; i < ARRAY_LEN(ranges); i++)
        if (within(endpoint, &ranges[i]))
            return ranges[i].reach;
    return REACH_LINK;
}
