/* Properties of the canonical form, on seeded random values. */
#include "tests/unit/unit.h"

#include "proto/base/alloc.h"
#include "proto/json.h"

#define ROUNDS 2000

/* `shape` decides the value and `spelling` only how it is written. */
struct writer {
    uint32_t spelling;
    struct buf text;
};

static void add_space(struct writer *writer)
{
    buf_add(&writer->text, " \r\n\t", seeded_random(&writer->spelling, 5));
}

static void add_string(struct writer *writer, uint32_t shape, char first)
{
    static const char *const characters[][2] = {
        { "a", "\\u0061" },
        { "\\n", "\\u000a" },
        { "/", "\\/" },
        { "\xC3\xA9", "\\u00E9" },
        { "\\\"", "\\u0022" },
        { "\xF0\x9F\x98\x80", "\\ud83d\\ude00" },
        { "\xE2\x80\x8B", "\\u200b" },
    };
    buf_printf(&writer->text, "\"%c", first);
    for (uint32_t left = seeded_random(&shape, 6); left > 0; left--)
        buf_add_str(&writer->text, characters[seeded_random(&shape, ARRAY_LEN(characters))]
                                             [seeded_random(&writer->spelling, 2)]);
    buf_add_char(&writer->text, '"');
}

static void add_value(struct writer *writer, uint32_t shape, int depth)
{
    static const char *const endings[] = { "", ".0", "e0", "0e-1" };
    uint32_t kind = seeded_random(&shape, depth < 4 ? 5 : 2), count = seeded_random(&shape, 5);
    uint32_t turn = kind == 2 ? 0 : seeded_random(&writer->spelling, 5);

    add_space(writer);
    if (kind == 0)
        buf_printf(&writer->text, "%u%s", 1 + seeded_random(&shape, 1000000), endings[turn % 4]);
    if (kind == 1)
        add_string(writer, shape, 's');
    if (kind < 2)
        return;
    buf_add_char(&writer->text, kind == 2 ? '[' : '{');
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (i + turn) % count, inner = (shape * 31 + index * 2654435761U) | 1;
        buf_add_str(&writer->text, i ? "," : "");
        if (kind > 2) {
            add_string(writer, inner, (char)('a' + index));
            buf_add_char(&writer->text, ':');
        }
        add_value(writer, inner, depth + 1);
    }
    buf_add_char(&writer->text, kind == 2 ? ']' : '}');
}

static char *canonical(const char *text)
{
    scoped_json cJSON *value = json_parse_builtin(text);
    return json_text(value, JSON_SORTED);
}

static char *canonical_of(uint32_t shape, uint32_t spelling)
{
    struct writer writer = { spelling };
    add_value(&writer, shape, 0);
    scoped_free char *text = buf_take(&writer.text);
    return canonical(text);
}

TEST(spelling_never_shows_and_the_form_is_a_fixed_point)
{
    uint32_t seed = 7;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t shape = 1 + seeded_random(&seed, INT32_MAX);
        scoped_free char *first = canonical_of(shape, 1 + seeded_random(&seed, INT32_MAX));
        scoped_free char *second = canonical_of(shape, 1 + seeded_random(&seed, INT32_MAX));
        scoped_free char *again = canonical(first);
        assert_string_equal(first, second);
        assert_string_equal(first, again);
    }
}

TEST(a_changed_digit_or_letter_always_shows)
{
    uint32_t seed = 11;
    int changed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        scoped_free char *first = canonical_of(1 + seeded_random(&seed, INT32_MAX), 1);
        scoped_free char *edited = xstrdup(first);
        char *at = strpbrk(edited + seeded_random(&seed, (uint32_t)strlen(edited)), "1s");
        if (!at)
            continue;
        ++*at;
        changed++;
        scoped_free char *second = canonical(edited);
        assert_string_not_equal(first, second);
    }
    assert_true(changed > ROUNDS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_never_shows_and_the_form_is_a_fixed_point),
        cmocka_unit_test(a_changed_digit_or_letter_always_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
