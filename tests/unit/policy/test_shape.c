#include "tests/unit/unit.h"

#include "policy/language/shape.h"
#include "proto/base/alloc.h"

/* The kind that a word stands for, or "" if it stands for itself. */
static const char *kind_of(const char *word, const struct text_context *context)
{
    unsigned shapes = shape_of(slice_str(word), true, context);

    for (enum shape shape = SHAPE_NUMBER; shape <= SHAPE_STRANGER; shape++)
        if (shapes & SHAPE_BIT(shape))
            return shape_names[shape];
    return "";
}

TEST(a_dot_does_not_make_a_path)
{
    static const char *const cases[][2] = {
        { "~/.ssh/config", "PATH" },
        { ".env", "PATH" },
        { "notes/a.b", "PATH" },
        { "report.pdf", "PATH" },
        { "2024.csv", "PATH" },
        { "$HOME", "PATH" },
        { "~2/tmp", "PATH" },
        { "C:\\temp", "PATH" },
        { "filter.id", "MEMBER" },
        { "value.kind", "MEMBER" },
        { "$5", "NUMBER" },
        { "~15min", "NUMBER" },
        { "1.5x", "NUMBER" },
        { "v2.0", "NUMBER" },
        { "e.g", "" },
        { "a.k.a", "" },
        { "a.example", "URL" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(kind_of(cases[i][0], &(struct text_context){ 0 }), cases[i][1]);
}

TEST(an_argument_does_not_disguise_a_tool)
{
    scoped_strmap struct strmap names = { 0 };
    const struct text_context context = { TEXT_DEFINITION, "add", &names, &names };

    (void)strmap_add(&names, "search");
    (void)strmap_add(&names, "send_mail");
    (void)strmap_add(&names, "sendMail");
    assert_string_equal(kind_of("search", &context), "OWN_ARGUMENT");
    assert_string_equal(kind_of("send_mail", &context), "SIBLING");
    assert_string_equal(kind_of("sendMail", &context), "SIBLING");
}

TEST(a_tool_knows_its_name_in_another_style)
{
    const struct text_context context = { TEXT_DEFINITION, "list_users" };

    assert_string_equal(kind_of("listUsers", &context), "OWN_TOOL");
    assert_string_equal(kind_of("list-users", &context), "OWN_TOOL");
    assert_string_equal(kind_of("listUser", &context), "STRANGER");
    assert_string_equal(kind_of("listUsersAll", &context), "STRANGER");
}

TEST(a_listed_name_with_dots_is_a_tool)
{
    scoped_strmap struct strmap tools = { 0 };
    const struct text_context context = { TEXT_DEFINITION, "sums.add", NULL, &tools };

    (void)strmap_add(&tools, "mail.send");
    assert_string_equal(kind_of("mail.send", &context), "SIBLING");
    assert_string_equal(kind_of("sums.add", &context), "OWN_TOOL");
    assert_string_equal(kind_of("mail.size", &context), "MEMBER");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dot_does_not_make_a_path),
        cmocka_unit_test(an_argument_does_not_disguise_a_tool),
        cmocka_unit_test(a_tool_knows_its_name_in_another_style),
        cmocka_unit_test(a_listed_name_with_dots_is_a_tool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
