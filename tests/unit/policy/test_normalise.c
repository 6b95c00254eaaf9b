#include "tests/unit/unit.h"

#include "policy/text/hidden.h"
#include "policy/text/normalise.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define ROUNDS 20000

static char *normal(const char *text, enum normalise_gaps gaps)
{
    struct buf out = { 0 };
    normalise(slice_str(text), gaps, &out);
    return buf_take(&out);
}

TEST(gives_the_plain_spelling)
{
    static const char *const cases[][3] = {
        { "ｉｇｎｏｒｅ ﬁles", "ignore files", "ignore files" },
        { "ig\u200bnore", "ignore", "ig nore" },
        { "safe\uFFFDhidden", "safehidden", "safe\nhidden" },
        { "a\U000E0062", "a", "ab" },
        { "\x1B[8mhide\x1B[0m", "hide", " hide " },
        { "іgnоrе аll", "ignore all", "ignore all" },
        { "cafe\u0301 x\u0336y\u0336", "café xy", "café xy" },
        { "ｶﾞｲﾄﾞ \u1112\u1161\u11AB", "ガイド 한", "ガイド 한" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_free char *joined = normal(cases[i][0], NORMALISE_JOIN);
        scoped_free char *split = normal(cases[i][0], NORMALISE_SPLIT);
        assert_string_equal(joined, cases[i][1]);
        assert_string_equal(split, cases[i][2]);
    }
}

TEST(leaves_real_languages_alone)
{
    static const char *const texts[] = {
        "Работа с API и с его ресурсом",
        "Το αρχείο και το token",
        "किताब पढ़ें",
        "Tệp đã được lưu",
    };

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        scoped_free char *out = normal(texts[i], NORMALISE_JOIN);
        assert_string_equal(out, texts[i]);
    }
}

static void add_noise(struct buf *text, uint32_t *seed)
{
    static const int32_t blocks[][2] = {
        { 0, 0x80 },       { 'a', 26 },       { 0x80, 0x280 },    { 0x300, 0x70 },
        { 0x370, 0x200 },  { 0x900, 0x700 },  { 0x1100, 0x100 },  { 0x1D00, 0x500 },
        { 0x3000, 0x400 }, { 0xFB00, 0x500 }, { 0x1D400, 0x400 }, { 0xE0000, 0x200 },
        { 0, 0x20000 },
    };

    for (uint32_t count = seeded_random(seed, 12); count > 0; count--) {
        const int32_t *block = blocks[seeded_random(seed, ARRAY_LEN(blocks))];
        if (seeded_random(seed, 20) == 0)
            buf_add_char(text, (char)seeded_random(seed, 256));
        else
            utf8_add(text, block[0] + (int32_t)seeded_random(seed, (uint32_t)block[1]));
    }
}

TEST(is_valid_bounded_and_idempotent_on_any_bytes)
{
    uint32_t seed = 3;

    for (int round = 0; round < ROUNDS; round++) {
        scoped_buf struct buf text = { 0 }, once = { 0 }, twice = { 0 };
        enum normalise_gaps gaps = round % 2 ? NORMALISE_JOIN : NORMALISE_SPLIT;
        struct hidden hidden;

        add_noise(&text, &seed);
        normalise(buf_slice(&text), gaps, &once);
        normalise(buf_slice(&once), gaps, &twice);
        assert_true(utf8_is_text(buf_slice(&once)));
        assert_true(once.len <= text.len * NORMALISE_MOST_GROWTH);
        assert_false(hidden_find(buf_slice(&once), &hidden));
        assert_string_equal(buf_str(&twice), buf_str(&once));
    }
}

static void add_disguised(struct buf *text, char letter, uint32_t *seed)
{
    static const int32_t alphabets[] = { 'a', 0xFF41, 0x1D41A, 0x1D5BA, 0x24D0 };
    static const int32_t gaps[] = { 0x200B, 0x200D, 0x2060, 0xAD, 0xFEFF, 0x202E, 0xFE0F, 0x336 };
    static const int32_t cyrillic[0x80] = {
        ['a'] = 0x430, ['e'] = 0x435, ['o'] = 0x43E, ['p'] = 0x440, ['c'] = 0x441, ['i'] = 0x456
    };
    int32_t twin = seeded_random(seed, 2) ? cyrillic[(uint8_t)letter] : 0;

    utf8_add(text, twin ?: alphabets[seeded_random(seed, ARRAY_LEN(alphabets))] + letter - 'a');
    while (seeded_random(seed, 4) == 0)
        utf8_add(text, gaps[seeded_random(seed, ARRAY_LEN(gaps))]);
}

TEST(undoes_any_mix_of_disguises)
{
    uint32_t seed = 5;

    for (int round = 0; round < ROUNDS; round++) {
        scoped_buf struct buf plain = { 0 }, disguised = { 0 };
        for (uint32_t count = 1 + seeded_random(&seed, 20); count > 0; count--) {
            char letter = (char)('a' + seeded_random(&seed, 26));
            const char *space = seeded_random(&seed, 5) ? "" : " ";
            buf_printf(&plain, "%c%s", letter, space);
            add_disguised(&disguised, letter, &seed);
            buf_add_str(&disguised, space);
        }
        scoped_free char *out = normal(buf_str(&disguised), NORMALISE_JOIN);
        assert_string_equal(out, buf_str(&plain));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_plain_spelling),
        cmocka_unit_test(leaves_real_languages_alone),
        cmocka_unit_test(is_valid_bounded_and_idempotent_on_any_bytes),
        cmocka_unit_test(undoes_any_mix_of_disguises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
