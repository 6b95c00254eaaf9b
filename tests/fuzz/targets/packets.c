/* Captured frames, and DNS queries alone or inside one. */
#include "proto/dns.h"
#include "proto/packet.h"
#include "tests/fuzz/fuzz.h"

#define DNS_RESPONSE_BIT 0x80

static void check_query(struct slice message)
{
    static const uint8_t address[] = { 192, 0, 2, 1 };
    scoped_buf struct buf answer = { 0 };
    struct dns_query query, echoed;

    if (!dns_parse_query(message, &query))
        return;
    REQUIRE(lies_within(query.question, message));
    REQUIRE(is_safe_to_show(slice_str(query.name)) && !strchr(query.name, '\n'));

    /* But for one bit, an answer reads as the query that it answers. */
    dns_add_answer(&answer, &query, slice_of(address, query.type == DNS_TYPE_A ? 4 : 0));
    REQUIRE(!dns_parse_query(buf_slice(&answer), &echoed));
    ((uint8_t *)answer.data)[2] ^= DNS_RESPONSE_BIT;
    REQUIRE(dns_parse_query(buf_slice(&answer), &echoed));
    REQUIRE(echoed.id == query.id && echoed.type == query.type && str_eq(echoed.name, query.name));
}

FUZZ_TARGET(packets, FUZZ_BYTES)
{
    struct packet packet;

    check_query(input);
    if (!packet_parse(input, &packet))
        return;
    REQUIRE(packet.destination.len == 4 || packet.destination.len == 16);
    REQUIRE(lies_within(packet.destination, input));
    REQUIRE(lies_within(packet.options, input) && lies_within(packet.payload, input));
    check_query(packet.payload);
}
