#include "tests/unit/unit.h"

#include "proto/base/alloc.h"
#include "proto/json.h"

#define REPLACEMENT "\xEF\xBF\xBD"
#define BYTES(literal) slice_of(literal, sizeof(literal) - 1)

static struct json_parsing assert_reads_as(struct slice text, const char *printed,
                                           unsigned anomalies)
{
    struct json_parsing parsing = { 0 };
    struct error err;
    scoped_json cJSON *value = NULL;
    assert_int_equal(json_parse(text, &parsing, &value, &err), 0);
    scoped_free char *again = json_text(value, JSON_COMPACT);
    assert_string_equal(again, printed);
    assert_int_equal(parsing.anomalies, anomalies);
    return parsing;
}

static void assert_refused(const char *text, int code, const char *message)
{
    struct error err;
    cJSON *value = NULL;
    assert_int_equal(json_parse(slice_str(text), NULL, &value, &err), -code);
    assert_contains(err.text, message);
    assert_null(value);
}

TEST(nothing_hides_behind_nul_or_broken_unicode)
{
    assert_reads_as(BYTES("\"a\\u0000z\""), "\"a" REPLACEMENT "z\"", JSON_NUL);
    assert_reads_as(BYTES("\"a\0z\""), "\"a" REPLACEMENT "z\"", JSON_NUL);
    assert_reads_as(BYTES("\"a\\\\u0000z\""), "\"a\\\\u0000z\"", 0);
    assert_reads_as(BYTES("\"\\ud800z\\udc00\""), "\"" REPLACEMENT "z" REPLACEMENT "\"",
                    JSON_LONE_SURROGATE);
    assert_reads_as(BYTES("\"\\ud83d\\ude00\""), "\"\xF0\x9F\x98\x80\"", 0);
    assert_reads_as(BYTES("\"a\xFFz\""), "\"a" REPLACEMENT "z\"", JSON_BAD_UTF8);
    assert_reads_as(BYTES("\"a\x1Bz\""), "\"a\\u001bz\"", JSON_RAW_CONTROL);
    assert_reads_as(BYTES("\xEF\xBB\xBF{}"), "{}", JSON_BOM);
}

TEST(texts_repaired_alike_hash_apart)
{
    const char *repaired = "\"" REPLACEMENT "\"";
    assert_int_not_equal(
        assert_reads_as(BYTES("\"\\ud800\""), repaired, JSON_LONE_SURROGATE).replaced_hash,
        assert_reads_as(BYTES("\"\\ud801\""), repaired, JSON_LONE_SURROGATE).replaced_hash);
}

TEST(lax_syntax_is_refused_with_its_position)
{
    static const char *const lax[] = { "01",   "1.",   "-.5",         "\x01 1",     "[1,]",
                                       "{} x", "// c", "\"\\uZZZZ\"", "{\"a\":1,}", "nul" };
    for (size_t i = 0; i < ARRAY_LEN(lax); i++)
        assert_refused(lax[i], EINVAL, "line 1, column ");
    assert_refused("", EINVAL, "line 1, column 1: expected a JSON value, but the text ends");
    assert_refused("{\n \"a\": [1\n", EINVAL, "line 3, column 1: expected ',' or ']'");
}

TEST(duplicate_keys_are_kept_and_the_last_wins)
{
    const char *text = "{\"x\":{\"a\":\"first\",\"A\":0,\"a\":\"last\"}}";
    struct json_parsing parsing = assert_reads_as(slice_str(text), text, JSON_DUPLICATE_KEY);
    assert_string_equal(parsing.duplicate_key, "a");

    scoped_json cJSON *value = json_parse_builtin(text);
    assert_string_equal(json_get_string(json_get(value, "x"), "a"), "last");
    assert_null(json_get(value, "X"));

    scoped_json cJSON *impostor = json_parse_builtin("{\"name\\u0000x\":1}");
    assert_null(json_get(impostor, "name"));
}

TEST(numbers_survive)
{
    const char *text = "[9007199254740991,0.30000000000000004,0.1,1e999,-7]";
    assert_reads_as(slice_str(text), text, 0);

    scoped_free char *long_one = xformat("1.%0100d", 0);
    assert_reads_as(slice_str(long_one), "1", 0);

    scoped_json cJSON *value = json_parse_builtin("{\"big\":1e300,\"half\":0.5,\"n\":4294967296}");
    assert_int_equal(json_get_int(value, "big", -1), -1);
    assert_int_equal(json_get_int(value, "half", -1), -1);
    assert_int_equal(json_get_int(value, "n", -1), 4294967296);
}

TEST(depth_and_size_are_bounded)
{
    char deep[JSON_DEFAULT_DEPTH + 2] = { 0 };
    memset(deep, '[', JSON_DEFAULT_DEPTH + 1);
    assert_refused(deep, E2BIG, "limit of 128 levels");

    struct json_parsing parsing = { .max_values = 3 };
    struct error err;
    cJSON *value = NULL;
    assert_int_equal(json_parse(slice_str("[0,0,0]"), &parsing, &value, &err), -E2BIG);
}

TEST(source_text_is_echoed_exactly)
{
    struct slice text = slice_str(" {\"r\" : {\"c\":\"a\\u0000\\\"}\", \"d\":[{}]},\"id\":1,"
                                  "\"\\u0069d\": 12345678901234567890 }");
    struct slice found;
    assert_true(json_source(text, "id", &found));
    assert_true(slice_is(found, "12345678901234567890"));
    assert_false(json_source(text, "c", &found));
    assert_true(json_source(text, "r", &found));
    assert_true(json_source(found, "c", &found));
    assert_true(slice_is(found, "\"a\\u0000\\\"}\""));
}

TEST(printing_escapes_what_a_terminal_would_obey)
{
    assert_reads_as(BYTES("\"\x7F\xC2\x9B\\u202e\xF3\xA0\x81\x81\xC3\xA9\""),
                    "\"\\u007f\\u009b\\u202e\\udb40\\udc41\xC3\xA9\"", 0);
}

TEST(equality_ignores_key_order_and_spelling)
{
    scoped_json cJSON *a = json_parse_builtin("{\"b\":[1.0,{\"y\":1,\"x\":2}],\"a\":\"\\u0041\"}");
    scoped_json cJSON *b = json_parse_builtin("{\"a\":\"A\",\"b\":[1,{\"x\":2,\"y\":1}]}");
    scoped_json cJSON *c = json_parse_builtin("{\"a\":\"A\",\"b\":[{\"x\":2,\"y\":1},1]}");
    assert_true(json_equal(a, b));
    assert_false(json_equal(a, c));
}

TEST(any_bytes_make_the_round_trip)
{
    uint32_t seed = 1;
    for (size_t len = 0; len < 200; len++) {
        scoped_buf struct buf bytes = { 0 }, back = { 0 };
        for (size_t i = 0; i < len; i++)
            buf_add_char(&bytes, (char)seeded_random(&seed, len % 2 ? 256 : 128));
        scoped_json cJSON *object = json_new_object();
        json_put_bytes(object, "data", buf_slice(&bytes));
        scoped_free char *text = json_text(object, JSON_INDENTED);
        scoped_json cJSON *parsed = json_parse_builtin(text);
        assert_true(json_bytes(json_get(parsed, "data"), &back));
        assert_int_equal(back.len, len);
        assert_memory_equal(buf_str(&back), buf_str(&bytes), len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_hides_behind_nul_or_broken_unicode),
        cmocka_unit_test(texts_repaired_alike_hash_apart),
        cmocka_unit_test(lax_syntax_is_refused_with_its_position),
        cmocka_unit_test(duplicate_keys_are_kept_and_the_last_wins),
        cmocka_unit_test(numbers_survive),
        cmocka_unit_test(depth_and_size_are_bounded),
        cmocka_unit_test(source_text_is_echoed_exactly),
        cmocka_unit_test(printing_escapes_what_a_terminal_would_obey),
        cmocka_unit_test(equality_ignores_key_order_and_spelling),
        cmocka_unit_test(any_bytes_make_the_round_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
