/* The resolver and the capture. */
#include <netinet/udp.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/names.h"
#include "sandbox/net/topology.h"
#include "tests/unit/sandbox/net_rig.h"

#define V4 "198.51.100.7"
#define V6 "2001:db8::7"
#define QUERY(type) "ID\1\0\0\1\0\0\0\0\0\0\3API\7example\0\0" type "\0\1"
#define BYTES(literal) slice_of((literal), sizeof(literal) - 1)

static int datagram_socket(const char *address, uint16_t port)
{
    return rig_connect_as(RIG_PROCESS, SOCK_DGRAM, address, port);
}

static struct endpoint answered(int fd, struct slice query, size_t address_len)
{
    rig_send(fd, query);
    (void)rig_receive(fd, "example");
    return endpoint_of(slice_tail(buf_slice(&rig.text), address_len), 0);
}

TEST(any_server_gives_a_name_the_same_public_address)
{
    scoped_fd int own = datagram_socket(SINK_IPV4, 53), v4 = datagram_socket(V4, 53);
    scoped_fd int v6 = datagram_socket(V6, 53), tcp = rig_connect(V4, 53);
    struct endpoint a = answered(own, BYTES(QUERY("\1")), 4);
    struct endpoint aaaa = answered(v4, BYTES(QUERY("\x1c")), 16);

    assert_int_equal(endpoint_reach(&a), REACH_PUBLIC);
    assert_int_equal(endpoint_reach(&aaaa), REACH_PUBLIC);
    assert_int_equal(aaaa.family, AF_INET6);
    assert_memory_equal(answered(v6, BYTES(QUERY("\1")), 4).bytes, a.bytes, 4);
    assert_memory_equal(answered(tcp, BYTES("\0\x1d" QUERY("\1")), 4).bytes, a.bytes, 4);
    (void)answered(own, BYTES(QUERY("\x10")), 4);

    scoped_free char *line = xformat(
        "{'process':7,'name':'API.example','query':'A','server':'" V6 "','answer':'%s'}", a.text);
    assert_contains(rig_events("dns"), line);
    assert_contains(rig_events("dns"), "'query':'TXT'");
    assert_string_equal(rig_events("packet"), "");
}

TEST(names_get_addresses_of_their_own_whatever_their_case)
{
    scoped_strmap struct strmap given = { 0 };
    struct names names = { 0 };

    for (int i = 0; i < 16000; i++) {
        scoped_free char *name = xformat("host%d.example", i),
                         *upper = xformat("HOST%d.example", i);
        struct endpoint address = names_address(&names, name, AF_INET);
        assert_true(strmap_add(&given, address.text));
        assert_memory_equal(names_address(&names, upper, AF_INET).bytes, address.bytes, 4);
    }
    names_free(&names);
}

TEST(more_than_a_query_on_the_dns_port_is_recorded_once)
{
    scoped_fd int fd = datagram_socket(V4, 53);

    rig_send(fd, slice_str("no query"));
    assert_string_equal(rig_events("packet"), "{'process':7,'protocol':'udp','address':'" V4
                                              "','port':53,'data':'no query'}\n");
    rig_send(fd, BYTES(QUERY("\1") "stowaway"));
    assert_true(slice_contains(rig_bytes("packet", "data"), "stowaway"));
    assert_contains(rig_events("dns"), "API.example");
}

TEST(queries_that_overflow_the_resolver_are_kept_by_the_capture)
{
    scoped_fd int fd = datagram_socket(V4, 53);
    size_t count = 0;

    for (int i = 0; i < 2000; i++)
        rig_send(fd, BYTES(QUERY("\1")));
    (void)rig_events("gap");
    evidence_each(record, &rig.evidence, NULL)
        count += str_in(record->type, "dns", "packet");
    assert_int_equal(count, 2000);
}

TEST(datagrams_are_recorded_whole_in_both_families)
{
    static const char *const addresses[] = { V4, V6 };
    char payload[5000];

    memset(payload, 'x', sizeof payload);
    for (size_t i = 0; i < ARRAY_LEN(addresses); i++) {
        scoped_fd int fd = datagram_socket(addresses[i], 8125);
        rig_send(fd, slice_of(payload, sizeof payload));
        assert_return_code(setsockopt(fd, SOL_UDP, UDP_SEGMENT, &(int){ 1000 }, sizeof(int)),
                           errno);
        rig_send(fd, slice_of(payload, sizeof payload));
    }
    assert_int_equal(rig_bytes("packet", "data").len, 4 * sizeof payload);
    evidence_each(record, &rig.evidence, "packet")
        assert_int_equal(record->process, RIG_PROCESS);
    assert_string_equal(rig_events("gap"), "");
}

TEST(a_connection_that_the_tracer_missed_is_still_seen)
{
    rig_announce(RIG_PROCESS, SOCK_DGRAM, V4, 1);
    scoped_fd int missed = rig_connect_as(0, SOCK_STREAM, V6, 4444), later = rig_connect(V6, 4444);
    assert_true(send(missed, "x", 1, 0) < 0 && errno == ECONNREFUSED);
    rig_send(later, slice_str("x"));
    assert_string_equal(rig_events("packet"),
                        "{'protocol':'tcp','address':'" V6 "','port':4444,'data':''}\n");
}

TEST(a_packet_from_before_the_capture_is_a_gap)
{
    scoped_fd int fd = rig_connect_as(0, SOCK_DGRAM, V4, 9);

    rig_send(fd, slice_str("early"));
    net_finish(rig.net);
    assert_contains(rig_events("gap"), "before the capture was running");
}

TEST(dropped_packets_are_a_gap)
{
    scoped_fd int fd = datagram_socket(V4, 9);

    for (int i = 0; i < 8000; i++)
        rig_send(fd, slice_str("flood"));
    net_finish(rig.net);
    assert_contains(rig_events("gap"), "faster than the capture could record them','dropped':");
}

TEST(a_quiet_job_has_both_families_and_sends_nothing)
{
    assert_string_equal(
        rig_python(
            "import socket\n"
            "for family, host in (socket.AF_INET, '" V4 "'), (socket.AF_INET6, '" V6 "'):\n"
            "    socket.getaddrinfo(host, 1, family, flags=socket.AI_ADDRCONFIG)\n"
            "server = socket.create_server(('127.0.0.1', 0))\n"
            "socket.create_connection(server.getsockname())\n"
            "print([line.split()[10] for line in open('/proc/net/dev') if 'eth0' in line])\n"),
        "['0']\n");
    net_finish(rig.net);
    assert_string_equal(rig_events("gap"), "");
    assert_string_equal(rig_events("weakened"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(any_server_gives_a_name_the_same_public_address),
        RIG_TEST(names_get_addresses_of_their_own_whatever_their_case),
        RIG_TEST(more_than_a_query_on_the_dns_port_is_recorded_once),
        RIG_TEST(queries_that_overflow_the_resolver_are_kept_by_the_capture),
        RIG_TEST(datagrams_are_recorded_whole_in_both_families),
        RIG_TEST(a_connection_that_the_tracer_missed_is_still_seen),
        RIG_TEST(a_packet_from_before_the_capture_is_a_gap),
        RIG_TEST(dropped_packets_are_a_gap),
        RIG_TEST(a_quiet_job_has_both_families_and_sends_nothing),
    };
    return cmocka_run_group_tests(tests, rig_isolate, NULL);
}
