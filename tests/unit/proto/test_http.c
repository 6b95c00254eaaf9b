#include "proto/base/alloc.h"
#include "proto/http.h"
#include "tests/unit/unit.h"

#define CHUNKED                                                                                    \
    "POST /p?q HTTP/1.1\r\nEmpty:\r\nHOST: a.example\r\nTransfer-Encoding: chunked\r\n\r\n"

static struct http_reader reader;

/* Reads one request in pieces of `step` bytes, and checks that no byte taken went missing. */
static enum http_progress read_in_steps(const char *text, size_t step)
{
    enum http_progress progress = HTTP_MORE;
    struct slice rest = slice_str(text);

    http_reader_next(&reader);
    while (rest.len > 0 && progress != HTTP_COMPLETE && progress != HTTP_INVALID) {
        struct slice piece = slice_head(rest, step);
        progress = http_read(&reader, &piece);
        (void)slice_skip(&rest, (size_t)(piece.at - rest.at));
    }
    assert_int_equal(reader.framing.len + reader.request.body.len + rest.len, strlen(text));
    return progress;
}

TEST(a_request_reads_the_same_however_it_is_split)
{
    for (size_t step = 1; step < 120; step++) {
        assert_int_equal(
            read_in_steps(CHUNKED "2\r\nab\r\n1\r\nc\r\n0\r\nLate: yes\r\n\r\nGET", step),
            HTTP_COMPLETE);
        assert_string_equal(reader.request.method, "POST");
        assert_string_equal(buf_str(&reader.request.target), "/p?q");
        assert_string_equal(buf_str(&reader.request.body), "abc");
        assert_string_equal(http_header(&reader.request, "empty"), "");
        assert_string_equal(http_header(&reader.request, "host"), "a.example");
        assert_string_equal(http_header(&reader.request, "late"), "yes");
        assert_true(reader.request.keep_alive && !reader.chunk_extensions);
    }
}

TEST(chunk_extensions_are_noticed)
{
    static const char *const requests[] = {
        CHUNKED "1;a=f00\r\nx\r\n0\r\n\r\n",
        CHUNKED "1\r\nx\r\n0 f00\r\n\r\n",
    };
    for (size_t i = 0; i < 2 * ARRAY_LEN(requests); i++) {
        assert_int_equal(read_in_steps(requests[i / 2], i % 2 ? 1 : 999), HTTP_COMPLETE);
        assert_true(reader.chunk_extensions);
    }
}

TEST(the_host_loses_its_port_and_brackets)
{
    static const char *const cases[][2] = {
        { "GET / HTTP/1.1\r\nHost: a.example:81 \r\n\r\n", "a.example" },
        { "GET / HTTP/1.1\r\nHost: [::1]:81\r\n\r\n", "::1" },
        { "GET http://b.example/ HTTP/1.1\r\nHost: a.example\r\n\r\n", "b.example" },
        { "CONNECT c.example:443 HTTP/1.1\r\n\r\n", "c.example" },
        { "GET / HTTP/1.1\r\nHost: d.example\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
          "d.example" },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_int_equal(read_in_steps(cases[i][0], 999), HTTP_COMPLETE);
        scoped_free char *host = http_host(&reader.request);
        assert_string_equal(host, cases[i][1]);
    }
}

TEST(other_protocols_and_ambiguous_or_endless_heads_are_invalid)
{
    scoped_free char *endless = xformat("GET / HTTP/1.1\r\nA: b%200000s", "c");

    assert_int_equal(read_in_steps("PING\r\n", 999), HTTP_INVALID);
    assert_int_equal(read_in_steps("PRI * HTTP/2.0\r\n\r\n", 999), HTTP_INVALID);
    assert_int_equal(
        read_in_steps("PUT / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", 999),
        HTTP_INVALID);
    assert_int_equal(read_in_steps(endless, 999), HTTP_INVALID);
}

TEST(a_damaged_request_loses_no_byte)
{
    uint32_t seed = 1;

    for (int i = 0; i < 20000; i++) {
        char text[] = CHUNKED "2\r\nab\r\n0\r\nLate: yes\r\n\r\n";
        text[seeded_random(&seed, sizeof text - 1)] = (char)(1 + seeded_random(&seed, 255));
        (void)read_in_steps(text, 1 + seeded_random(&seed, 40));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_reads_the_same_however_it_is_split),
        cmocka_unit_test(chunk_extensions_are_noticed),
        cmocka_unit_test(the_host_loses_its_port_and_brackets),
        cmocka_unit_test(other_protocols_and_ambiguous_or_endless_heads_are_invalid),
        cmocka_unit_test(a_damaged_request_loses_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
