#include "proto/packet.h"

#include <net/ethernet.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>

#define IPV4_HEADER 20
#define IPV6_HEADER 40
#define IPV6_OFFSET_MASK 0xFFF8
#define TCP_HEADER 20
#define UDP_HEADER 8

static uint16_t word_at(struct slice header, size_t offset)
{
    uint16_t word = 0;
    return slice_skip(&header, offset) && slice_be16(&header, &word) ? word : 0;
}

static void read_transport(struct packet *packet)
{
    struct slice in = packet->payload, header;

    if (packet->protocol == IPPROTO_UDP && slice_take(&in, UDP_HEADER, &header)) {
        packet->has_port = true;
    } else if (packet->protocol == IPPROTO_TCP && slice_take(&in, TCP_HEADER, &header)) {
        size_t len = (size_t)(header.at[12] >> 4) * 4;
        packet->has_port = len >= TCP_HEADER && slice_skip(&in, len - TCP_HEADER);
        packet->syn = (header.at[13] & (TH_SYN | TH_ACK)) == TH_SYN;
    } else if (in.len > 0) {
        packet->housekeeping =
            packet->protocol == IPPROTO_IGMP ||
            (packet->protocol == IPPROTO_ICMP && in.at[0] != ICMP_ECHO &&
             in.at[0] != ICMP_EXT_ECHO) ||
            (packet->protocol == IPPROTO_ICMPV6 && in.at[0] != ICMP6_ECHO_REQUEST &&
             in.at[0] != ICMPV6_EXT_ECHO_REQUEST);
    }
    if (packet->has_port) {
        packet->port = word_at(packet->payload, 2);
        packet->payload = in;
    }
}

static bool read_ipv4(struct slice in, struct packet *packet)
{
    struct slice header;
    if (!slice_take(&in, IPV4_HEADER, &header) || header.at[0] >> 4 != 4)
        return false;

    size_t header_len = (size_t)(header.at[0] & 0xF) * 4, total = word_at(header, 2);
    uint16_t fragment = word_at(header, 6);
    if (header_len < IPV4_HEADER || total < header_len ||
        !slice_take(&in, header_len - IPV4_HEADER, &packet->options))
        return false;
    packet->protocol = header.at[9];
    packet->destination = slice_of(header.at + 16, 4);
    packet->fragment = fragment & (IP_MF | IP_OFFMASK);
    packet->payload = slice_head(in, total - header_len);
    if (!(fragment & IP_OFFMASK))
        read_transport(packet);
    return true;
}

/* Takes one extension header, if a whole one comes next. */
static bool take_extension(struct packet *packet, bool *first_piece)
{
    bool fragment = packet->protocol == IPPROTO_FRAGMENT;
    struct slice header;

    if (!fragment && packet->protocol != IPPROTO_HOPOPTS && packet->protocol != IPPROTO_ROUTING &&
        packet->protocol != IPPROTO_DSTOPTS)
        return false;
    size_t len = fragment ? 8 : ((size_t)(word_at(packet->payload, 0) & 0xFF) + 1) * 8;
    if (!slice_take(&packet->payload, len, &header))
        return false;
    packet->protocol = header.at[0];
    if (fragment) {
        packet->fragment = true;
        *first_piece = !(word_at(header, 2) & IPV6_OFFSET_MASK);
    } else {
        if (packet->options.len == 0)
            packet->options = header;
        packet->options.len = (size_t)(packet->payload.at - packet->options.at);
    }
    return true;
}

static bool read_ipv6(struct slice in, struct packet *packet)
{
    struct slice header;
    bool first_piece = true;

    if (!slice_take(&in, IPV6_HEADER, &header) || header.at[0] >> 4 != 6)
        return false;
    packet->protocol = header.at[6];
    packet->destination = slice_of(header.at + 24, 16);
    packet->payload = slice_head(in, word_at(header, 4));
    while (first_piece && take_extension(packet, &first_piece))
        continue;
    if (first_piece)
        read_transport(packet);
    return true;
}

bool packet_parse(struct slice frame, struct packet *ret)
{
    struct packet packet = { .options = slice_str("") };
    uint16_t type;

    if (!slice_skip(&frame, (size_t)2 * ETH_ALEN) || !slice_be16(&frame, &type))
        return false;
    if (!(type == ETHERTYPE_IP && read_ipv4(frame, &packet)) &&
        !(type == ETHERTYPE_IPV6 && read_ipv6(frame, &packet)))
        return false;
    *ret = packet;
    return true;
}
