#include "tests/unit/unit.h"

#include "proto/base/alloc.h"
#include "proto/schema/schema.h"
#include "tests/unit/probes/quoted.h"

static bool is_valid(const char *schema_text, const char *value_text)
{
    scoped_json cJSON *schema = quoted_parse(schema_text);
    scoped_json cJSON *value = quoted_parse(value_text);
    struct schema_reader reader = { .root = schema, .work = { 1000000 } };
    bool valid = schema_accepts(&reader, schema, value);

    schema_reader_free(&reader);
    return valid;
}

TEST(each_keyword_parts_a_valid_value_from_its_twin)
{
    static const char *const cases[][3] = {
        { "{'type':['integer','null']}", "2.0", "2.5" },
        { "{'enum':[{'a':1,'b':2}]}", "{'b':2,'a':1}", "{'a':1}" },
        { "{'const':'1'}", "'1'", "1" },
        { "{'exclusiveMinimum':1}", "1.1", "1" },
        { "{'maximum':1,'exclusiveMaximum':true}", "0", "1" },
        { "{'multipleOf':0.1}", "0.3", "0.35" },
        { "{'maxLength':2}", "'éé'", "'abc'" },
        { "{'pattern':'^[\\\\w-.]+$'}", "'a-b.c'", "'a\\n'" },
        { "{'pattern':'^\\\\u00e9$'}", "'é'", "'u00e9'" },
        { "{'prefixItems':[{'type':'string'}],'items':false}", "['a']", "['a',1]" },
        { "{'items':[{}],'additionalItems':{'type':'null'}}", "[1,null]", "[1,1]" },
        { "{'uniqueItems':true}", "[1,'1']", "[1,1.0]" },
        { "{'contains':{'const':1},'minContains':2}", "[1,2,1]", "[1,2]" },
        { "{'patternProperties':{'^x':{}},'additionalProperties':false}", "{'x1':1}", "{'y':1}" },
        { "{'propertyNames':{'maxLength':1}}", "{'a':1}", "{'ab':1}" },
        { "{'dependentRequired':{'a':['b']}}", "{'b':1}", "{'a':1}" },
        { "{'dependencies':{'a':{'minProperties':2}}}", "{'a':1,'b':1}", "{'a':1}" },
        { "{'oneOf':[{'minimum':1},{'minimum':2}]}", "1", "2" },
        { "{'anyOf':[{'const':1},{'const':2}],'not':{'const':1}}", "2", "1" },
        { "{'if':{'minimum':5},'then':{'multipleOf':5}}", "3", "6" },
        { "{'$ref':'#/$defs/a~1b%20c','$defs':{'a/b c':{'const':1}}}", "1", "2" },
        { "{'$ref':'#one','$defs':{'a':{'$anchor':'one','const':1}}}", "1", "2" },
        { "{'type':'array','items':{'$ref':'#'}}", "[[[]]]", "[[1]]" },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        if (!is_valid(cases[i][0], cases[i][1]) || is_valid(cases[i][0], cases[i][2]))
            fail_msg("%s does not part %s from %s", cases[i][0], cases[i][1], cases[i][2]);
}

TEST(endless_work_accepts_nothing)
{
    assert_false(is_valid("{'anyOf':[{'$ref':'#'},{'$ref':'#'}]}", "1"));
    assert_false(
        is_valid("{'pattern':'^(a+)+b|^a*$'}", "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_keyword_parts_a_valid_value_from_its_twin),
        cmocka_unit_test(endless_work_accepts_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
