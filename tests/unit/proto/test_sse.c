#include "proto/sse.h"
#include "tests/unit/unit.h"

/* Every event as "type|data|id;", from a stream that arrives `step` bytes at a time. */
static void assert_events(const char *stream, size_t limit, const char *expected)
{
    for (size_t step = 1; step <= strlen(stream); step++) {
        scoped_sse_reader struct sse_reader reader = { .limit = limit };
        scoped_buf struct buf seen = { 0 };
        struct slice rest = slice_str(stream);
        enum sse_step result = SSE_MORE;

        while (rest.len > 0 && result != SSE_OVERSIZED) {
            struct slice piece = slice_head(rest, step);
            (void)slice_skip(&rest, piece.len);
            while ((result = sse_next(&reader, &piece)) == SSE_EVENT)
                buf_printf(&seen, "%s|%s|%s;", buf_str(&reader.type), buf_str(&reader.data),
                           buf_str(&reader.last_id));
        }
        buf_add_str(&seen, result == SSE_OVERSIZED ? "oversized" : "");
        assert_string_equal(buf_str(&seen), expected);
    }
}

TEST(lines_end_in_any_of_three_ways)
{
    assert_events("data: a\n\ndata: b\r\n\r\ndata: c\r\rdata: cut", 99, "|a|;|b|;|c|;");
}

TEST(fields_are_read_as_browsers_read_them)
{
    assert_events("\xEF\xBB\xBF"
                  "event: endpoint\n: note\ndata:a\ndata:  b\ndata\nother: x\n\ndata: c\n\n",
                  99, "endpoint|a\n b\n|;|c|;");
    assert_events("event: ping\n\nid: 7\n\ndata: a\n\nid\ndata:\n\n", 99, "|a|7;||;");
}

TEST(an_event_is_bounded_in_one_line_or_many)
{
    assert_events("data: 1234\n\ndata: 12345\n\n", 4, "|1234|;oversized");
    assert_events("data:1\ndata:2\ndata:3\ndata:4\ndata:5\ndata:6\ndata:7\n", 4, "oversized");
    assert_events(": a comment that never ends", 4, "oversized");
}

TEST(resuming_starts_from_the_last_whole_event)
{
    scoped_sse_reader struct sse_reader reader = { .limit = 99 };
    struct slice cut = slice_str("retry: 500\nretry: soon\nid: 1\n\nid: 2\ndata: half");
    struct slice resumed = slice_str("data: whole\n\n");

    assert_int_equal(sse_next(&reader, &cut), SSE_MORE);
    sse_restart(&reader);
    assert_int_equal(reader.retry_ms, 500);
    assert_int_equal(sse_next(&reader, &resumed), SSE_EVENT);
    assert_string_equal(buf_str(&reader.data), "whole");
    assert_string_equal(buf_str(&reader.last_id), "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_end_in_any_of_three_ways),
        cmocka_unit_test(fields_are_read_as_browsers_read_them),
        cmocka_unit_test(an_event_is_bounded_in_one_line_or_many),
        cmocka_unit_test(resuming_starts_from_the_last_whole_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
