#include "proto/base/alloc.h"
#include "proto/dns.h"
#include "tests/unit/unit.h"

#define HEADER "ID\1\0\0\1\0\0\0\0\0\0"
#define QUESTION "\3aPi\7example\0\0\1\0\1"
#define EDNS "\0\0\x29\x10\0\0\0\0\0"
#define BYTES(literal) slice_of((literal), sizeof(literal) - 1)

static struct dns_query query;

TEST(a_query_is_read_and_answered)
{
    static const char expected[] =
        "ID\x81\x80\0\1\0\1\0\0\0\0" QUESTION "\xc0\x0c\0\1\0\1\0\0\1\x2c\0\4addr";
    scoped_buf struct buf answer = { 0 };

    assert_true(dns_parse_query(BYTES(HEADER QUESTION), &query));
    assert_string_equal(query.name, "aPi.example");
    assert_string_equal(query.type_name, "A");
    dns_add_answer(&answer, &query, slice_str("addr"));
    assert_int_equal(answer.len, sizeof expected - 1);
    assert_memory_equal(answer.data, expected, answer.len);
}

TEST(odd_labels_and_types_are_spelled_out)
{
    assert_true(dns_parse_query(BYTES(HEADER "\4a.\0\xff\0\xff\0\0\1"), &query));
    assert_string_equal(query.name, "a\\046\\000\\255");
    assert_string_equal(query.type_name, "TYPE65280");
}

TEST(only_what_resolvers_append_leaves_a_query_plain)
{
    assert_true(dns_parse_query(BYTES(HEADER QUESTION EDNS "\0\0"), &query) && query.plain);
    assert_true(dns_parse_query(BYTES(HEADER QUESTION EDNS "\0\x0c\0\x0a\0\x08"
                                                           "12345678"),
                                &query) &&
                query.plain);
    assert_true(dns_parse_query(BYTES(HEADER QUESTION EDNS "\0\5\0\x0c\0\1x"), &query) &&
                !query.plain);
    assert_true(dns_parse_query(BYTES(HEADER QUESTION QUESTION), &query) && !query.plain);
}

TEST(responses_pointers_and_cut_messages_are_refused)
{
    struct slice whole = BYTES(HEADER QUESTION);

    assert_false(dns_parse_query(BYTES("ID\x81\0\0\1\0\0\0\0\0\0" QUESTION), &query));
    assert_false(dns_parse_query(BYTES(HEADER "\xc0\x0c\0\1\0\1"), &query));
    for (size_t len = 0; len < whole.len; len++)
        assert_false(dns_parse_query(slice_head(whole, len), &query));
}

TEST(the_longest_name_fits_even_if_every_byte_is_escaped)
{
    for (size_t last = 61; last <= 62; last++) {
        scoped_buf struct buf message = { 0 };
        buf_add_slice(&message, BYTES(HEADER));
        for (size_t i = 0; i < 4; i++) {
            size_t len = i < 3 ? 63 : last;
            buf_add_char(&message, (char)len);
            memset(buf_reserve(&message, len), 0xFF, len);
            buf_grew(&message, len);
        }
        buf_add_slice(&message, BYTES("\0\0\1\0\1"));
        assert_int_equal(dns_parse_query(buf_slice(&message), &query), last == 61);
    }
    assert_int_equal(strlen(query.name), 250 * 4 + 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_is_read_and_answered),
        cmocka_unit_test(odd_labels_and_types_are_spelled_out),
        cmocka_unit_test(only_what_resolvers_append_leaves_a_query_plain),
        cmocka_unit_test(responses_pointers_and_cut_messages_are_refused),
        cmocka_unit_test(the_longest_name_fits_even_if_every_byte_is_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
