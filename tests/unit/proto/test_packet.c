#include <netinet/in.h>

#include "proto/base/alloc.h"
#include "proto/packet.h"
#include "tests/unit/unit.h"

#define ETHERNET "MAC-toMAC-by"
#define IPV4(len, fragment, protocol)                                                              \
    ETHERNET "\x08\0\x45\0\0" len "id" fragment "\x40" protocol "ckfromdest"
#define IPV6(len, next)                                                                            \
    ETHERNET "\x86\xdd\x60\0\0\0\0" len next "\x40"                                                \
             "source-address--destination-addr"
#define UDP                                                                                        \
    "sp\0\x35\0\x0c"                                                                               \
    "ck"
#define SYN "sp\1\xbbseq_ack_\x60\2wickupopts"
#define BYTES(literal) slice_of((literal), sizeof(literal) - 1)

static struct packet packet;

TEST(a_datagram_ends_where_its_ip_header_says)
{
    assert_true(packet_parse(BYTES(IPV4("\x20", "\x40\0", "\x11") UDP "datapadding"), &packet));
    assert_true(slice_is(packet.destination, "dest") && slice_is(packet.payload, "data"));
    assert_true(packet.has_port && packet.port == 53 && !packet.fragment);
}

TEST(a_syn_shows_its_port_and_data)
{
    assert_true(packet_parse(BYTES(IPV6("\x1a", "\6") SYN "hi"), &packet));
    assert_true(packet.syn && packet.port == 443 && slice_is(packet.payload, "hi"));
    assert_true(slice_is(packet.destination, "destination-addr"));
}

TEST(a_later_fragment_is_all_payload)
{
    assert_true(packet_parse(BYTES(IPV4("\x1d", "\0\1", "\x11") "remainder"), &packet));
    assert_true(packet.fragment && !packet.has_port && slice_is(packet.payload, "remainder"));
    assert_true(packet_parse(BYTES(IPV6("\x11", "\x2c") "\x11\0\0\x08ididremainder"), &packet));
    assert_true(packet.fragment && !packet.has_port && slice_is(packet.payload, "remainder"));
    assert_int_equal(packet.protocol, IPPROTO_UDP);
}

TEST(extension_headers_are_kept_and_read_past)
{
    assert_true(packet_parse(BYTES(IPV6("\x11", "\x3c") "\x11\0hidden" UDP "x"), &packet));
    assert_true(slice_contains(packet.options, "hidden") && slice_is(packet.payload, "x"));
}

TEST(an_echo_request_is_the_only_icmp_that_counts)
{
    assert_true(packet_parse(BYTES(IPV4("\x16", "\0\0", "\1") "\x08\0"), &packet));
    assert_false(packet.housekeeping);
    assert_true(packet_parse(BYTES(IPV4("\x16", "\0\0", "\1") "\3\3"), &packet));
    assert_true(packet.housekeeping);
}

TEST(a_damaged_frame_never_yields_bytes_from_outside_it)
{
    const struct slice samples[] = { BYTES(IPV4("\x2e", "\0\0", "\6") SYN "hi"),
                                     BYTES(IPV6("\x19", "\0") "\x2c\0hidden\x11\0\0\1idid" UDP
                                                              "x") };
    uint32_t seed = 1;

    for (int i = 0; i < 50000; i++) {
        struct slice sample = samples[i % 2];
        size_t len = 1 + seeded_random(&seed, (uint32_t)sample.len);
        scoped_free uint8_t *frame = memcpy(xmalloc(len), sample.at, len);
        frame[seeded_random(&seed, (uint32_t)len)] = (uint8_t)seeded_random(&seed, 256);
        if (packet_parse(slice_of(frame, len), &packet))
            assert_true(packet.payload.at >= frame &&
                        packet.payload.at + packet.payload.len <= frame + len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_datagram_ends_where_its_ip_header_says),
        cmocka_unit_test(a_syn_shows_its_port_and_data),
        cmocka_unit_test(a_later_fragment_is_all_payload),
        cmocka_unit_test(extension_headers_are_kept_and_read_past),
        cmocka_unit_test(an_echo_request_is_the_only_icmp_that_counts),
        cmocka_unit_test(a_damaged_frame_never_yields_bytes_from_outside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
