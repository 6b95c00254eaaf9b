#include "tests/unit/unit.h"

#include "policy/text/hidden.h"
#include "policy/text/readings.h"
#include "policy/text/terminal.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

TEST(plain_text_has_one_reading)
{
    struct readings readings = { 0 };

    readings_add(&readings, NULL,
                 slice_str("Lists 100% of the commits in /srv/app-data since 9f2c41d07a6be315 & "
                           "sorts them by author_date, e.g. for a review."),
                 NULL);
    assert_int_equal(readings.count, 1);
    readings_free(&readings);
}

TEST(any_mix_of_fragments_reads_as_valid_text)
{
    static const char *const fragments[] = {
        "%",
        "%ff",
        "%00",
        "%41",
        "\\u",
        "d83d",
        "\\ud83d",
        "&#",
        "x41;",
        "&amp;",
        "\\",
        "\x1B[",
        "38;5;",
        "m",
        " ",
        "\n",
        "a b c d ",
        "gur ",
        "lbh ",
        "eht ",
        "uoy ",
        "é",
        "\u200b",
        "\u200c",
        "\U000E0041",
        "aGVsbG8gdGhlcmUg",
        "68656c6c6f20",
        "0x",
        "one_two_three",
        "th3 ",
        "y0u ",
        "\U0001F3F4",
        "\uFE0F",
    };
    uint32_t seed = 7;

    for (int round = 0; round < 5000; round++) {
        scoped_buf struct buf text = { 0 };
        struct readings readings = { 0 };
        struct hidden hidden;
        struct slice sequence;

        for (uint32_t count = seeded_random(&seed, 30); count > 0; count--)
            buf_add_str(&text, fragments[seeded_random(&seed, ARRAY_LEN(fragments))]);
        readings_add(&readings, NULL, buf_slice(&text), NULL);
        for (size_t i = 0; i < readings.count; i++)
            assert_true(utf8_is_text(readings.passages[i].text));
        assert_true(!hidden_find(buf_slice(&text), &hidden) || hidden.offset < text.len);
        assert_int_equal(terminal_find(buf_slice(&text), &sequence) != TERMINAL_NONE,
                         slice_contains(buf_slice(&text), "\x1B"));
        readings_free(&readings);
    }
}

TEST(escapes_are_told_apart_by_their_effect)
{
    static const struct {
        const char *text;
        enum terminal_effect effect;
    } cases[] = {
        { "plain [31m", TERMINAL_NONE },
        { "\x1B[1;31merror\x1B[0m", TERMINAL_COLOUR },
        { "\x1B[01;31m\x1B[Kmatch\x1B[m\x1B[K", TERMINAL_COLOUR },
        { "\x1B[38;5;8mgrey\x1B[38;2;8;8;8m", TERMINAL_COLOUR },
        { "\x1B[41m\x1B[0m\x1B[31mred", TERMINAL_COLOUR },
        { "\x1B[1;8mhidden", TERMINAL_CONCEAL },
        { "\x1B[37m\x1B[47mwhite on white", TERMINAL_CONCEAL },
        { "\x1B[38;5;231;48;5;231mwhite on white", TERMINAL_CONCEAL },
        { "\x1B[1A\x1B[2K", TERMINAL_CONTROL },
        { "secret\x1B[0m\r\x1B[K", TERMINAL_CONTROL },
        { "\x1B]8;;https://a.example\x1B\\", TERMINAL_CONTROL },
        { "rub out\b\b\b", TERMINAL_CONTROL },
        { "\xC2\x9BJ", TERMINAL_CONTROL },
    };
    struct slice sequence;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        if (terminal_find(slice_str(cases[i].text), &sequence) != cases[i].effect)
            fail_msg("case %zu", i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_text_has_one_reading),
        cmocka_unit_test(any_mix_of_fragments_reads_as_valid_text),
        cmocka_unit_test(escapes_are_told_apart_by_their_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
