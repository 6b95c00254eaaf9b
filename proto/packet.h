/* Captured Ethernet frames, read down to the payload. */
#pragma once

#include "proto/base/slice.h"

struct packet {
    struct slice destination; /* 4 or 16 bytes */
    uint8_t protocol;         /* an IPPROTO_ value */
    bool fragment;
    bool has_port; /* the TCP or UDP header is here */
    uint16_t port;
    bool syn;          /* it asks for a TCP connection */
    bool housekeeping; /* ICMP other than an echo request, or IGMP: only the kernel sends these */

    /* IPv4 options or IPv6 extension headers, which a sender can fill as it likes. */
    struct slice options;

    /* What follows the TCP or UDP header if that is here, else what follows the IP headers. */
    struct slice payload;
};

/* False unless the frame holds a whole IPv4 or IPv6 header. */
bool packet_parse(struct slice frame, struct packet *ret);
