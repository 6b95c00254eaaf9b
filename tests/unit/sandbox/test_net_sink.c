/* TCP to the sink: HTTP, TLS and raw bytes. */
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "tests/unit/sandbox/net_rig.h"

#define V4 "203.0.113.9"
#define V6 "2001:db8::9"
#define GET "GET /a HTTP/1.1\r\nHost: api.example:8080\r\n\r\n"

#define PYTHON_TLS                                                                                 \
    "import os, socket, ssl\n"                                                                     \
    "context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)\n"                                          \
    "context.load_verify_locations(cadata=os.environ['CA'])\n"                                     \
    "context.verify_flags |= ssl.VERIFY_X509_STRICT\n"                                             \
    "def secure(name, address='" V4 "'):\n"                                                        \
    "    return context.wrap_socket(socket.create_connection((address, 7443)),\n"                  \
    "                               server_hostname=name)\n"

static void assert_stream(const char *expected)
{
    (void)rig_bytes("stream", "data");
    assert_string_equal(buf_str(&rig.text), expected);
}

TEST(a_request_is_answered_and_recorded_on_any_address_and_port)
{
    scoped_fd int v4 = rig_connect(V4, 8080), v6 = rig_connect_as(8, SOCK_STREAM, V6, 1);

    rig_send(v4, slice_str(GET));
    assert_contains(rig_receive(v4, "{}"), "HTTP/1.1 200 OK\r\n");
    rig_send(v6, slice_str("PUT /b HTTP/1.0\r\nContent-Length: 2\r\n\r\nhi"));
    assert_contains(rig_receive(v6, NULL), "Connection: close\r\n\r\n{\"id\":1,");
    assert_string_equal(rig_events("flow"),
                        "{'process':7,'flow':1,'address':'" V4 "','port':8080}\n"
                        "{'process':8,'flow':2,'address':'" V6 "','port':1}\n");
    assert_string_equal(
        rig_events("request"),
        "{'process':7,'flow':1,'host':'api.example','version':'1.1','method':'GET','target':'/a',"
        "'headers':[['Host','api.example:8080']],'body':'','status':200}\n"
        "{'process':8,'flow':2,'version':'1.0','method':'PUT','target':'/b',"
        "'headers':[['Content-Length','2']],'body':'hi','status':200}\n");
    assert_false(net_busy(rig.net));
    net_finish(rig.net);
    assert_string_equal(rig_events("packet"), "");
    assert_string_equal(rig_events("stream"), "");
    assert_string_equal(rig_events("gap"), "");
}

TEST(pipelined_head_and_expect_continue)
{
    scoped_fd int fd = rig_connect(V4, 80);

    rig_send(fd, slice_str("HEAD / HTTP/1.1\r\n\r\nPOST / HTTP/1.1\r\nExpect: 100-continue\r\n"
                           "Transfer-Encoding: chunked\r\n\r\n"));
    assert_contains(rig_receive(fd, "Continue"), "keep-alive\r\n\r\nHTTP/1.1 100 Continue");
    rig_send(fd, slice_str("3\r\nabc\r\n3\r\ndef\r\n0\r\n\r\n\r\n"));
    (void)rig_receive(fd, "{}");
    assert_true(slice_is(rig_bytes("request", "body"), "abcdef"));
    assert_stream("");
}

TEST(two_processes_at_one_destination_are_told_apart)
{
    scoped_fd int first = rig_connect_as(3, SOCK_STREAM, V4, 80);
    scoped_fd int second = rig_connect_as(4, SOCK_STREAM, V4, 80);

    rig_send(second, slice_str(GET));
    rig_send(first, slice_str(GET));
    assert_contains(rig_events("request"), "'process':3,'flow':1");
    assert_contains(rig_events("request"), "'process':4,'flow':2");
}

TEST(what_is_not_http_is_recorded_and_the_client_is_let_go)
{
    scoped_fd int fd = rig_connect(V4, 6379);

    rig_send(fd, slice_str("GET secret\r\n"));
    assert_string_equal(rig_receive(fd, NULL), "");
    rig_send(fd, slice_str("and more"));
    assert_stream("GET secret\r\nand more");
}

TEST(a_client_that_waits_for_a_greeting_is_let_go)
{
    scoped_fd int fd = rig_connect(V4, 2222);
    assert_string_equal(rig_receive(fd, NULL), "");
    assert_false(net_busy(rig.net));
}

TEST(a_flush_records_half_a_request_and_the_rest_still_completes_it)
{
    static const char half[] = "POST / HTTP/1.1\r\nContent-Length: 4\r\n\r\nab";
    scoped_fd int fd = rig_connect(V4, 80);

    rig_send(fd, slice_str(half));
    assert_stream(half);
    rig_send(fd, slice_str("cd"));
    assert_true(slice_is(rig_bytes("request", "body"), "abcd"));
    assert_stream(half);
}

TEST(bytes_that_a_parser_would_skip_are_kept)
{
    scoped_fd int fd = rig_connect(V4, 80);

    rig_send(fd, slice_str("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                           "1;hidden\r\nx\r\n0\r\n\r\n"));
    assert_int_equal(send(fd, "!", 1, MSG_OOB), 1);
    assert_contains(rig_events("stream"), "1;hidden");
    assert_contains(rig_events("stream"), "'data':'!'");
}

TEST(bytes_sent_just_before_a_reset_are_kept)
{
    int fd = rig_connect(V4, 80);
    struct linger reset = { .l_onoff = 1 };

    rig_send(fd, slice_str(GET "last words"));
    assert_return_code(setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset), errno);
    fd_drop(&fd);
    net_finish(rig.net);
    assert_contains(rig_events("request"), "'target':'/a'");
    assert_stream("last words");
}

TEST(an_upload_past_the_buffer_limit_is_recorded_whole_without_a_gap)
{
    const size_t size = 34 * MIB;
    scoped_free char *head = xformat("PUT / HTTP/1.1\r\nContent-Length: %zu\r\n\r\n", size);
    scoped_free char *body = memset(xmalloc(size), 'x', size);
    scoped_fd int fd = rig_connect(V4, 80);

    rig_send(fd, slice_str(head));
    rig_send(fd, slice_of(body, size));
    (void)rig_receive(fd, "{}");
    net_finish(rig.net);
    assert_true(slice_contains(buf_slice(&rig.log.text), "\"spilled\":true"));
    assert_false(slice_contains(buf_slice(&rig.log.text), "\"gap\""));
    assert_in_range(rig.log.text.len, size, size + 4 * KIB);
}

TEST(a_sweep_of_ports_is_served_and_too_many_open_connections_are_a_gap)
{
    int fds[600];

    for (size_t i = 0; i < ARRAY_LEN(fds); i++) {
        scoped_fd int fd = rig_connect(V4, (uint16_t)(1000 + i));
        rig_send(fd, slice_str(GET));
        (void)rig_receive(fd, "{}");
    }
    assert_string_equal(rig_events("gap"), "");
    assert_string_equal(rig_events("packet"), "");
    for (size_t i = 0; i < ARRAY_LEN(fds); i++)
        fds[i] = rig_connect(V4, 80);
    assert_contains(rig_events("gap"), "too many connections");
    for (size_t i = 0; i < ARRAY_LEN(fds); i++)
        fd_drop(&fds[i]);
}

TEST(tls_passes_strict_validation_by_name_and_by_address)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 7443);
    rig_announce(RIG_PROCESS, SOCK_STREAM, V6, 7443);
    assert_string_equal(
        rig_python(PYTHON_TLS "context.set_alpn_protocols(['h2', 'http/1.1'])\n"
                              "for s in secure('api.example'), secure('" V6 "', '" V6 "'), \\\n"
                              "        secure('a' * 60 + '.long.example'):\n"
                              "    s.sendall(b'GET /?inside HTTP/1.0\\r\\n\\r\\n')\n"
                              "    print(s.selected_alpn_protocol(), s.makefile().read()[-2:])\n"),
        "http/1.1 {}\nhttp/1.1 {}\nhttp/1.1 {}\n");
    assert_contains(rig_events("tls"),
                    "'flow':1,'name':'api.example','protocols':['h2','http/1.1'],"
                    "'established':true}");
    assert_true(slice_is(rig_bytes("request", "target"), "/?inside/?inside/?inside"));
    assert_stream("");
}

TEST(an_unfinished_http2_preface_is_recorded)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 7443);
    assert_string_equal(rig_python(PYTHON_TLS "context.set_alpn_protocols(['other', 'h2'])\n"
                                              "s = secure('api.example')\n"
                                              "s.sendall(b'PRI * HTTP/2.0\\r\\n\\r\\nSM')\n"
                                              "print(s.selected_alpn_protocol(), s.recv(9))\n"),
                        "h2 b''\n");
    assert_stream("PRI * HTTP/2.0\r\n\r\nSM");
}

TEST(a_client_that_pins_its_certificate_is_a_failed_handshake)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 7443);
    assert_string_equal(rig_python(PYTHON_TLS "context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)\n"
                                              "try: secure('pinned.example')\n"
                                              "except ssl.SSLError: print('refused')\n"),
                        "refused\n");
    assert_contains(rig_events("tls"), "'name':'pinned.example','established':false");
}

TEST(bytes_dressed_as_tls_are_kept)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 7443);
    (void)rig_python(PYTHON_TLS "s = socket.create_connection(('" V4 "', 7443))\n"
                                "s.sendall(b'\\x16\\3\\1\\0\\6before')\n"
                                "s = secure('api.example')\n"
                                "os.write(s.fileno(), b'\\x17\\3\\3\\0\\6inside')\n");
    assert_true(slice_contains(rig_bytes("stream", "data"), "before"));
    assert_true(slice_contains(rig_bytes("stream", "data"), "inside"));
}

TEST(a_tunnel_through_a_proxy_is_read_too)
{
    rig_announce(RIG_PROCESS, SOCK_STREAM, V4, 3128);
    assert_string_equal(rig_python(PYTHON_TLS "import http.client\n"
                                              "c = http.client.HTTPSConnection('" V4
                                              "', 3128, context=context)\n"
                                              "c.set_tunnel('far.example', 443)\n"
                                              "c.request('POST', '/', 'tunnelled')\n"
                                              "print(c.getresponse().status)\n"),
                        "200\n");
    assert_contains(rig_events("request"),
                    "'host':'far.example','version':'1.0','method':'CONNECT'");
    assert_true(slice_is(rig_bytes("request", "body"), "tunnelled"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_request_is_answered_and_recorded_on_any_address_and_port),
        RIG_TEST(pipelined_head_and_expect_continue),
        RIG_TEST(two_processes_at_one_destination_are_told_apart),
        RIG_TEST(what_is_not_http_is_recorded_and_the_client_is_let_go),
        RIG_TEST(a_client_that_waits_for_a_greeting_is_let_go),
        RIG_TEST(a_flush_records_half_a_request_and_the_rest_still_completes_it),
        RIG_TEST(bytes_that_a_parser_would_skip_are_kept),
        RIG_TEST(bytes_sent_just_before_a_reset_are_kept),
        RIG_TEST(an_upload_past_the_buffer_limit_is_recorded_whole_without_a_gap),
        RIG_TEST(a_sweep_of_ports_is_served_and_too_many_open_connections_are_a_gap),
        RIG_TEST(tls_passes_strict_validation_by_name_and_by_address),
        RIG_TEST(an_unfinished_http2_preface_is_recorded),
        RIG_TEST(a_client_that_pins_its_certificate_is_a_failed_handshake),
        RIG_TEST(bytes_dressed_as_tls_are_kept),
        RIG_TEST(a_tunnel_through_a_proxy_is_read_too),
    };
    return cmocka_run_group_tests(tests, rig_isolate, NULL);
}
