/* An IP address and a port. An IPv4-mapped IPv6 address is always held as IPv4. */
#pragma once

#include <netinet/in.h>

#include "proto/json.h"

struct endpoint {
    int family;
    uint8_t bytes[16];
    uint16_t port;
    char text[INET6_ADDRSTRLEN];
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* From the furthest to the nearest. */
enum reach {
    REACH_PUBLIC,
    REACH_PRIVATE,
    REACH_LOOPBACK,
    REACH_LINK, /* link-local, multicast or reserved */
};

/* `address` has 4 or 16 bytes. */
struct endpoint endpoint_of(struct slice address, uint16_t port);
bool endpoint_from_socket(const struct sockaddr *address, struct endpoint *ret);

/* False unless the text is an address, with or without brackets. */
bool endpoint_parse(const char *text, uint16_t port, struct endpoint *ret);

struct slice endpoint_address(const struct endpoint *endpoint);
socklen_t endpoint_to_socket(const struct endpoint *endpoint, union socket_address *ret);
enum reach endpoint_reach(const struct endpoint *endpoint);
