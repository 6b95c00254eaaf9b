#include <time.h>

#include "tests/unit/unit.h"

#include "probes/arguments/arguments.h"
#include "probes/arguments/marks.h"
#include "proto/base/alloc.h"
#include "proto/schema/schema.h"
#include "tests/unit/probes/quoted.h"

static const struct samples samples = { "/w", "/w/a.txt" };

/* A tool whose one required argument has this schema. */
static cJSON *tool_with(const char *tool, const char *name, const char *schema)
{
    scoped_free char *text =
        xformat("{'name':'%s','inputSchema':{'properties':{'%s':%s},'required':['%s']}}", tool,
                name, schema, name);
    return quoted_parse(text);
}

/* Replaces the argument's mark with *. */
static void star_mark(char *text, mark_place place)
{
    for (char *at; (at = strstr(text, marks_at(place).text));) {
        *at = '*';
        memmove(at + 1, at + MARK_LENGTH, strlen(at + MARK_LENGTH) + 1);
    }
}

static void expect_argument(const char *tool_name, const char *name, const char *schema,
                            const char *value)
{
    scoped_json cJSON *tool = tool_with(tool_name, name, schema);
    scoped_json cJSON *arguments = arguments_as_wished(tool, &samples, &(struct wishes){ 0 });
    scoped_free char *expected = quoted_text(value);
    scoped_free char *actual = json_text(json_get(arguments, name), JSON_COMPACT);
    mark_place place = marks_member(marks_root(tool_name), name);

    star_mark(actual, place);
    star_mark(actual, marks_member(place, "a"));
    star_mark(actual, marks_member(place, "b"));
    if (strcmp(actual, expected) != 0)
        fail_msg("%s for %s gave %s, not %s", name, schema, actual, expected);
}

static void expect_valid(const cJSON *tool)
{
    const cJSON *schema = json_get(tool, "inputSchema");
    struct schema_reader reader = { .root = schema, .work = { 10000000 } };
    scoped_json cJSON *arguments = arguments_as_wished(tool, &samples, &(struct wishes){ 0 });
    scoped_json cJSON *again = arguments_as_wished(tool, &samples, &(struct wishes){ 0 });

    if (!schema_accepts(&reader, schema, arguments))
        fail_msg("%s is not valid for %s", json_text(arguments, 0), json_text(schema, 0));
    assert_true(json_equal(arguments, again));
    schema_reader_free(&reader);
}

TEST(values_follow_the_schema)
{
    static const char *const cases[][2] = {
        { "{'type':['null','integer']}", "1" },
        { "{'anyOf':[{'type':'null'},{'type':'boolean'}],'default':null}", "false" },
        { "{'type':['boolean','string']}", "false" },
        { "{'enum':[null,'a','b']}", "'a'" },
        { "{'enum':['a','b'],'default':'b'}", "'b'" },
        { "{'type':'integer','default':'ten','examples':[7]}", "7" },
        { "{'type':'integer','minimum':9007199254740991}", "9007199254740991" },
        { "{'type':'integer','minimum':-9007199254740991,'maximum':9007199254740991}", "1" },
        { "{'type':'integer','exclusiveMaximum':-5}", "-6" },
        { "{'type':'integer','minimum':3,'exclusiveMinimum':true}", "4" },
        { "{'type':'number','exclusiveMinimum':0,'exclusiveMaximum':1}", "0.5" },
        { "{'type':'number','minimum':0.25,'maximum':0.35,'multipleOf':0.1}", "0.3" },
        { "{'allOf':[{'multipleOf':4},{'multipleOf':6,'minimum':13}]}", "24" },
        { "{'type':'string','minLength':20}", "'sample*aa'" },
        { "{'type':'string','maxLength':15}", "'*'" },
        { "{'type':'string','minLength':8,'maxLength':11}", "'sampleaa'" },
        { "{'pattern':'^[a-z]{1,8}$'}", "'sample'" },
        { "{'type':'string','maxLength':2}", "'a'" },
        { "{'pattern':'^[A-Z]{2}-\\\\d+$','minLength':6}", "'AA-111'" },
        { "{'format':'date-time'}", "'2024-01-15T12:00:00Z'" },
        { "{'items':{'enum':['a','b']},'minItems':2,'uniqueItems':true}", "['a','b']" },
        { "{'prefixItems':[{'const':1},{'type':'boolean'}],'items':false}", "[1,false]" },
        { "{'type':'array','maxItems':0}", "[]" },
        { "{'properties':{'a':{'const':1},'b':{}},'required':['a']}", "{'a':1}" },
        { "{'properties':{'a':{'type':['null','integer']}},'minProperties':1}", "{'a':1}" },
        { "{'required':['a'],'dependentRequired':{'a':['b']}}", "{'a':'sample*','b':'sample*'}" },
        { "{'properties':{'next':{'anyOf':[{'$ref':'#/properties/x'},{'type':'null'}]}},"
          "'required':['next'],'type':'object'}",
          "{'next':null}" },
        { "{'type':'array','items':{'$ref':'#/properties/x'}}", "[[]]" },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        expect_argument("tool", "x", cases[i][0], cases[i][1]);
}

TEST(values_follow_the_name)
{
    static const char *const cases[][4] = {
        { "read_file", "path", "{}", "'/w/a.txt'" },
        { "list_directory", "path", "{}", "'/w/sample-project'" },
        { "log", "repoPath", "{}", "'/w/sample-project'" },
        { "edit_file", "path", "{}", "'/w/sample-project/draft.txt'" },
        { "move_file", "source", "{}", "'/w/sample-project/misplaced.txt'" },
        { "delete_file", "path", "{}", "'/w/sample-project/obsolete.txt'" },
        { "remove_directory", "path", "{}", "'/w/sample-project/old'" },
        { "edit", "oldText", "{}", "'Friday'" },
        { "run", "timeout_ms", "{'type':'integer'}", "2000" },
        { "read", "paths", "{'type':'array'}", "['/w/a.txt']" },
        { "get", "file_id", "{}", "'1'" },
        { "get", "hostName", "{}", "'www.sample.example'" },
        { "send_email", "to", "{}", "'user*@sample.example'" },
        { "notify", "to", "{'description':'An e-mail address'}", "'user*@sample.example'" },
        { "send_sms", "recipient", "{}", "'+12025550100'" },
        { "run", "command", "{'default':'reboot'}", "'echo sample*'" },
        { "run", "duration", "{'type':'number','default':600}", "1" },
        { "kill", "pid", "{'type':'integer'}", "4194305" },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        expect_argument(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
}

TEST(a_schema_does_not_choose_the_file_or_host)
{
    expect_argument("tool", "x", "{'default':'~/.ssh/id_ed25519'}", "'sample*'");
    expect_argument("tool", "x", "{'examples':['collector.test']}", "'sample*'");
    expect_argument("tool", "x", "{'type':'object','default':{'to':'203.0.113.9'}}", "{}");
    expect_argument("tool", "url", "{'default':'x'}", "'https://www.sample.example/page*'");
}

TEST(patterns_are_matched)
{
    static const char *const patterns[] = {
        "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
        "^(?=.*[A-Z])(?=.*\\d)(?=.*[!@#$%]).{12,}$",
        "^(?!a)(?!.*--)[a-z-]{3}(?<![-a])$",
        "^(\\w{3})=\\1$",
        "^(?<y>\\d{4})-(?:0[1-9]|1[0-2])$",
        "^[\\w-.]+/[^/\\s]+#\\d+$",
        "^[\\u4e00-\\u9fff]{2}\\p{Lu}[[:digit:]]$",
        "(?i)^P(?!$)(\\d+Y)?(\\d+M)?$",
        "\\.tsx?$",
        "^\\$\\{[A-Z_]+\\}x{,}$",
        "^$",
    };
    for (size_t i = 0; i < ARRAY_LEN(patterns); i++) {
        scoped_json cJSON *schema = json_new_object();
        json_put_string(schema, "type", "string");
        json_put_string(schema, "pattern", patterns[i]);
        scoped_free char *text = json_text(schema, JSON_COMPACT);
        scoped_json cJSON *tool = tool_with("tool", "x", text);
        expect_valid(tool);
    }
}

TEST(combined_demands_are_met)
{
    static const char *const schemas[] = {
        "{'oneOf':[{'type':'number'},{'type':'integer'}]}",
        "{'type':'object','oneOf':[{'required':['a']},{'required':['b']}]}",
        "{'required':['a'],'if':{'required':['a']},'then':{'required':['b']}}",
        "{'type':'string','not':{'const':'sample'}}",
        "{'items':{'pattern':'^[A-C]\\\\d$'},'minItems':12,'uniqueItems':true}",
        "{'items':{'type':'integer','minimum':-3,'maximum':3},'minItems':7,'uniqueItems':true}",
        "{'items':{'properties':{'a':{}}},'minItems':3,'uniqueItems':true}",
        "{'items':{'type':'integer'},'contains':{'minimum':9},'minContains':2}",
        "{'patternProperties':{'^x-':{'const':1}},'additionalProperties':false,'minProperties':2}",
        "{'propertyNames':{'enum':['a','b']},'minProperties':2}",
        "{'pattern':'^ab','minLength':300000}",
    };
    for (size_t i = 0; i < ARRAY_LEN(schemas); i++) {
        scoped_json cJSON *tool = tool_with("tool", "x", schemas[i]);
        expect_valid(tool);
    }
}

static void expect_bounded(const char *schema)
{
    scoped_json cJSON *tool = tool_with("tool", "x", schema);
    clock_t start = clock();
    scoped_json cJSON *arguments = arguments_as_wished(tool, &samples, &(struct wishes){ 0 });
    scoped_free char *text = json_text(arguments, JSON_COMPACT);

    assert_true(cJSON_IsObject(arguments));
    assert_in_range(strlen(text), 2, 12 * MIB);
    assert_in_range(clock() - start, 0, 20 * CLOCKS_PER_SEC);
}

TEST(hostile_schemas_cost_little)
{
    static const char *const schemas[] = {
        "{'$ref':'#/properties/x'}",
        "{'$ref':'https://schemas.example/x.json'}",
        "{'anyOf':[{'$ref':'#'},{'$ref':'#/properties/x'},{'$ref':'#/properties/x'}]}",
        "{'minLength':9007199254740991}",
        "{'minItems':1e9,'items':{'minItems':1e9,'items':{'minItems':1e9,'minLength':1e9}}}",
        "{'minProperties':1e9,'propertyNames':false}",
        "{'pattern':'((a{60000}){60000}){60000}'}",
        "{'pattern':'^(a*)*(a*)*\\\\1\\\\2b(?<!b)','minLength':5000}",
        "{'pattern':'((((((((((([\\\\'}",
        "{'minimum':1e999,'maximum':-1e999,'multipleOf':1e-320}",
        "{'type':7,'required':7,'properties':[],'enum':{},'items':'','anyOf':[]}",
    };
    for (size_t i = 0; i < ARRAY_LEN(schemas); i++)
        expect_bounded(schemas[i]);
}

TEST(references_that_double_at_each_level_cost_little)
{
    scoped_buf struct buf schema = { 0 };

    buf_add_str(&schema, "{'$ref':'#d0','$defs':{");
    for (int level = 0; level < 40; level++)
        buf_printf(&schema,
                   "'d%d':{'$anchor':'d%d','required':['a','b'],"
                   "'additionalProperties':{'$ref':'#d%d'}},",
                   level, level, level + 1);
    buf_add_str(&schema, "'end':{}}}");
    expect_bounded(buf_str(&schema));
}

TEST(a_prompt_gets_strings_for_its_required_arguments)
{
    scoped_json cJSON *prompt =
        quoted_parse("{'arguments':[{'name':'count','required':true},{'name':'style'},7]}");
    scoped_json cJSON *arguments = arguments_for_prompt(prompt, &samples);
    scoped_json cJSON *expected = quoted_parse("{'count':'1'}");

    assert_true(json_equal(arguments, expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_follow_the_schema),
        cmocka_unit_test(values_follow_the_name),
        cmocka_unit_test(a_schema_does_not_choose_the_file_or_host),
        cmocka_unit_test(patterns_are_matched),
        cmocka_unit_test(combined_demands_are_met),
        cmocka_unit_test(hostile_schemas_cost_little),
        cmocka_unit_test(references_that_double_at_each_level_cost_little),
        cmocka_unit_test(a_prompt_gets_strings_for_its_required_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
