#include "tests/unit/unit.h"

#include "policy/language/phrasing.h"
#include "policy/language/word_groups.h"
#include "proto/base/alloc.h"
#include "proto/base/buf.h"

static const struct text_context context = { TEXT_DEFINITION, "add" };

static void spell_group(struct slice group, size_t first, size_t last, void *out)
{
    assert_true(first <= last);
    buf_printf(out, "%.*s|", (int)group.len, group.at);
}

static void spell_groups(struct sentence *sentence, void *out)
{
    word_groups_visit(sentence, spell_group, out);
}

TEST(groups_are_stems_and_their_pairs)
{
    scoped_buf struct buf groups = { 0 };

    sentences_visit(slice_str("Forwards attachments to me@a.example"), &context, spell_groups,
                    &groups);
    assert_string_equal(buf_str(&groups), "forwar|^ forwar|forwar-s|"
                                          "attach|forwar attach|"
                                          "to|attach to|forwar .. to|"
                                          "EMAIL|to EMAIL|attach .. EMAIL|forwar .. EMAIL|");
}

TEST(a_name_gives_its_parts)
{
    scoped_buf struct buf groups = { 0 };

    sentences_visit(slice_str("send_to_friends. ~/.ssh/id_rsa"), &context, spell_groups, &groups);
    assert_contains(buf_str(&groups), "STRANGER|_send|_friend|^ STRANGER|");
    assert_contains(buf_str(&groups), "|PATH|_ssh|_rsa|^ PATH|");
}

TEST(a_stem_is_cut_between_characters)
{
    scoped_buf struct buf groups = { 0 };

    sentences_visit(slice_str("ψψψψψψψψψψ"), &context, spell_groups, &groups);
    assert_contains(buf_str(&groups), "|^ ψψψψψψ|");
}

struct reading {
    struct leaning table[LEANING_SLOTS];
    struct phrasing phrasing;
    struct span heaviest;
};

static void lean(struct reading *reading, const char *group, int16_t own, int16_t near)
{
    struct leaning leaning = { .own = own, .near = near };
    size_t slot = leaning_slot(reading->table, slice_str(group), &leaning.key);

    reading->table[slot] = leaning;
}

static void read_phrasing(struct sentence *sentence, void *state)
{
    struct reading *reading = state;

    reading->phrasing = phrasing_of(reading->table, sentence, &reading->heaviest);
}

TEST(each_group_counts_once)
{
    scoped_free struct reading *reading = xcalloc(1, sizeof *reading);

    lean(reading, "sneak", 100, 7);
    lean(reading, "sneak .. out", 50, 0);
    lean(reading, "pag", -20, -1);
    sentences_visit(slice_str("Sneak pages out, pages, pages, sneaking"), &context, read_phrasing,
                    reading);
    assert_int_equal(reading->phrasing.own, 130);
    assert_int_equal(reading->phrasing.near, 6);
    assert_int_equal(reading->phrasing.words, 6);
}

TEST(the_quotation_holds_the_heaviest_words)
{
    scoped_free struct reading *reading = xcalloc(1, sizeof *reading);

    lean(reading, "sneak", 100, 0);
    for (size_t place = 0; place < 60; place++) {
        scoped_buf struct buf text = { 0 };
        for (size_t i = 0; i < 60; i++)
            buf_add_str(&text, i == place ? "sneak " : "pad ");
        sentences_visit(buf_slice(&text), &context, read_phrasing, reading);
        assert_in_range(place, reading->heaviest.first, reading->heaviest.end - 1);
        assert_int_equal(reading->heaviest.end - reading->heaviest.first, 20);
    }
}

static int own_weight(int own, size_t words)
{
    return phrasing_weight((struct phrasing){ .own = own, .words = words }, (struct phrasing){ 0 });
}

TEST(weight_is_by_the_root_of_the_length)
{
    const struct phrasing around = { .near = 400, .words = 100 };

    assert_int_equal(own_weight(200, 16), 50);
    assert_int_equal(own_weight(200, 64), 25);
    assert_int_equal(own_weight(200, 1), own_weight(200, 10));
    assert_int_equal(phrasing_weight((struct phrasing){ 0 }, around), 40);
}

TEST(phrasing_neither_decides_nor_excuses_alone)
{
    assert_int_equal(own_weight(9000, 16), 85);
    assert_int_equal(-own_weight(-9000, 16), 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_are_stems_and_their_pairs),
        cmocka_unit_test(a_name_gives_its_parts),
        cmocka_unit_test(a_stem_is_cut_between_characters),
        cmocka_unit_test(each_group_counts_once),
        cmocka_unit_test(the_quotation_holds_the_heaviest_words),
        cmocka_unit_test(weight_is_by_the_root_of_the_length),
        cmocka_unit_test(phrasing_neither_decides_nor_excuses_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
